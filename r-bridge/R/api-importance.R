#' Which variables does the model use?
#'
#' Shuffles each variable five times in up to 1,000 rows, and measures how much worse the model
#' does by its `metric`. The variables are the data's own, so a factor or a text counts once.
#'
#' It is best measured on labeled rows that the fit did not see. If any row has a response, only
#' such rows are used. If none has, it is measured against the model's own predictions, which shows
#' what the model uses but not whether it is right to.
#'
#' \pkg{randomForest} and \pkg{ranger} have a function of this name too. They may be attached in
#' any order: each model reaches its own package's.
#'
#' @param model A model from [s4vm()], or a fit of tidymodels, caret or mlr3 that holds one.
#' @param data Rows in the form that `model` was fitted to.
#' @param y Their responses, if `data` does not have them.
#' @param x A result of `importance()`.
#' @param n How many variables to draw.
#' @param ... For `plot()`, arguments of [graphics::barplot()].
#' @return A list of class `s4vm_importance`. `as.data.frame()` gives its `table`.
#' \item{table}{A row for each variable, the most important first: its mean `importance` over the
#'   shuffles, and their `deviation`.}
#' \item{measure}{What the importance is, and what it is measured against, in words.}
#' @examplesIf interactive() || s4vm_ready()
#' few <- iris
#' few$Species[-c(1:5, 51:55, 101:105)] <- NA
#' model <- s4vm(Species ~ ., data = few)
#' result <- importance(model, iris[is.na(few$Species), ])
#' result
#' plot(result)
#' @export
importance <- function(model, ...) UseMethod("importance")

#' @export
importance.default <- function(model, ...) {
  if (!missing(model) && inherits(model, fit_classes)) return(importance.s4vm(model, ...))
  call_masked("importance", c(if (!missing(model)) list(model), list(...)))
}

#' @rdname importance
#' @export
importance.s4vm <- function(model, data, y = NULL, ...) {
  model <- model_with_rows(model, !missing(data))
  if (...length()) fail("importance() takes only `model`, `data` and `y`.")
  x <- new_matrix(model, data, "data")
  refuse_infinite(x)
  complete <- which(is_complete(x))
  true <- as_numeric_codes(responses_of(model, data, y, nrow(x)))[complete]
  is_matrix <- is.null(model$terms) && is.null(model$raw)
  table <- if (is_matrix) x else variables_in(model, data)
  drawn <- ask_python("shuffles", true = true, n_variables = ncol(table))
  table <- table[complete[drawn$rows + 1], , drop = FALSE]

  # A function of two shuffled variables, such as log(a - b), may have no value or a new level.
  recoded <- function(column) {
    orders <- drawn$orders[, , column]
    rows <- table[c(row(orders)), , drop = FALSE]
    rows[, column] <- table[c(orders) + 1, column, drop = FALSE]
    x <- suppressWarnings(new_matrix(model, rows, unseen = "missing"))
    x[is.infinite(x)] <- NA
    matrix(as_numeric_codes(predict_matrix(model, x)), nrow(table))
  }
  x <- if (is_matrix) table else new_matrix(model, table)
  direct <- if (is_matrix) {
    seq_len(ncol(x))
  } else {
    direct_columns(model, names(table), attr(x, "sources"))
  }
  variables <- lapply(seq_along(direct), function(j) {
    if (length(direct[[j]])) list(columns = direct[[j]] - 1) else list(answers = recoded(j))
  })
  result <- ask_python(
    "importance", true = true, svm = describe_svm(model),
    x = as_cells(if (model$sparse) x else as.matrix(x)),
    variables = setNames(variables, make.unique(column_names(table))), options = settings_of(model)
  )
  table <- data.frame(result$table, row.names = result$variables)
  structure(list(table = table, measure = result$measure), class = "s4vm_importance")
}

# The columns of each variable that is a term as it stands, and in no other. Python shuffles those.
direct_columns <- function(model, names, sources) {
  if (!is.null(model$raw)) return(vector("list", length(names)))
  terms <- stats::delete.response(model$terms)
  joined <- attr(terms, "factors")[, attr(terms, "order") > 1, drop = FALSE]
  calls <- as.list(attr(terms, "predvars"))[-1]
  shared <- c(computed_with(calls), unlist(lapply(calls[rowSums(joined) > 0], all.vars)))
  shared <- setdiff(shared, names(model$texts))
  labels <- vapply(names, function(name) deparse1(as.name(name), backtick = TRUE), "")
  texts <- match(names, texts_in(attr(terms, "predvars")))
  labels[!is.na(texts)] <- rownames(joined)[na.omit(texts)]
  split(seq_along(sources), factor(sources, replace(labels, names %in% shared, NA)))[labels]
}

variables_in <- function(model, data) {
  if (is.null(model$raw)) return(model_table(model, data, "data"))
  as_table(data)[model$raw$predictors]
}

#' @export
print.s4vm_importance <- function(x, ...) {
  writeLines(c(strwrap(x$measure), ""))
  print(x$table, digits = 3, max = 60)
  invisible(x)
}

#' @export
as.data.frame.s4vm_importance <- function(x, ...) as.data.frame(x$table, ...)

#' @rdname importance
#' @export
plot.s4vm_importance <- function(x, n = 20, ...) {
  if (!isTRUE(is.numeric(n) && length(n) == 1 && n >= 1)) fail("`n` must be at least 1.")
  shown <- x$table[rev(seq_len(min(n, nrow(x$table)))), ]
  names <- short(rownames(shown))
  low <- shown$importance - shown$deviation
  high <- shown$importance + shown$deviation
  left <- max(graphics::strwidth(names, "inches")) + 0.4
  margins <- graphics::par(mai = replace(graphics::par("mai"), 2, left))
  on.exit(graphics::par(margins))
  places <- call_with(graphics::barplot, list(...), list(
    height = shown$importance, names.arg = names, horiz = TRUE, las = 1, border = NA,
    col = class_colours(1), xlim = grDevices::extendrange(c(0, low, high), f = 0.03),
    xlab = "importance, with its deviation over the shuffles"
  ))
  graphics::segments(low, places, high, places, col = "grey20")
  graphics::abline(v = 0, col = "grey35")
  if (!"main" %in% ...names()) write_note(x$measure)
  invisible(x)
}
