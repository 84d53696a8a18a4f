#' Why does a row get its label?
#'
#' Takes out a word, a variable or a guess, predicts the row again, and reports how far the
#' probability of its label falls. It also finds the labeled rows that are most like the row.
#' This needs Python.
#'
#' It explains [predict()][predict.s4vm], for rows of the fit and for new ones. It shows what the
#' model relies on, and not what causes a class.
#'
#' * A **word** is deleted wherever it stands in the row's texts, in any case.
#' * A **variable** gets the values of 20 rows of the fit in turn, and the probabilities are
#'   averaged. It is not made `NA`, which would be filled from the other variables. A factor, a
#'   vector or a whole text counts once, and a term of several variables, such as `a:b`, counts as
#'   one of its own. In a fit of tidymodels, caret or mlr3, the variables are those that reach the
#'   model, after any steps.
#' * A **guess** is left blank.
#'
#' Only what speaks for the label is listed, and effects do not add up. A model with no
#' probabilities uses the label's margin instead: its decision value against the closest rival.
#'
#' Of more than 24 words or variables, groups are taken out first and the strongest are searched,
#' which can overlook one. One call takes up to 1,000 rows and 1,000,000 characters of text.
#'
#' \pkg{dplyr} and \pkg{generics} have a function of this name too. They may be attached in any
#' order.
#'
#' @param model A classifier from [s4vm()], or a fit of tidymodels, caret or mlr3 that holds one.
#' @param rows The rows to explain, in the form that `model` was fitted to.
#' @param n The most reasons of each kind for a row, up to 20.
#' @param data The rows of the fit. Without them, the support vectors stand in: they give the
#'   other values of a variable, and are the only labeled rows that can be named. A model
#'   from guesses has none.
#' @param y The labels of `data`, if it does not have them.
#' @param unseen As in [predict()][predict.s4vm].
#' @param x A result of `explain()`.
#' @param ... Not used.
#' @return A data frame of class `s4vm_explanation`, with a line for each reason. It prints as
#'   sentences about the first five rows, and in an HTML report of \pkg{knitr} marks the words in
#'   their texts. Any part of it, or `as.data.frame()`, prints as a table. A row that gets no label
#'   has no line.
#' \item{row}{The position of the explained row in `rows`.}
#' \item{kind}{`"word"`, `"variable"`, `"guess"` or `"labeled row"`.}
#' \item{name}{The word, the variable, the column of guesses, or the labeled row's name.}
#' \item{effect}{How far the probability of the row's label falls without it. For a labeled row, how
#'   alike the two are: 1 for a copy, and near 0 if they are as far apart as two rows usually are.}
#' \item{label}{The label that `predict()` gives the row. For a labeled row, its own label.}
#' @seealso [importance()] and [keywords()], which describe the whole model.
#' @examplesIf interactive() || s4vm_ready()
#' few <- iris
#' few$Species[-c(1:5, 51:55, 101:105)] <- NA
#' model <- s4vm(Species ~ ., data = few)
#' why <- explain(model, few[c(10, 60), ], data = few)
#' why
#' why[why$kind == "variable", ]
#' @export
explain <- function(model, ...) UseMethod("explain")

#' @export
explain.default <- function(model, ...) {
  if (!missing(model) && inherits(model, fit_classes)) return(explain.s4vm(model, ...))
  call_masked("explain", c(if (!missing(model)) list(model), list(...)))
}

#' @rdname explain
#' @export
explain.s4vm <- function(model, rows, n = 3, data = NULL, y = NULL, unseen = "error", ...) {
  if (...length()) fail("explain() takes only `model`, `rows`, `n`, `data`, `y` and `unseen`.")
  if (missing(rows)) fail("A model does not hold its rows: pass those to explain as `rows`.")
  model <- engine_model(model)
  require_classes(model, "explain")
  check_unseen(unseen)
  known <- known_rows(model, data, y)
  if (!is.null(model[["raw"]])) rows <- prepared_rows(model$raw, rows, "rows")
  model$raw <- NULL
  n <- read_option(n, "n")
  table <- if (!is.null(model$terms)) model_table(model, rows, "rows")
  texts <- lapply(table[names(model[["texts"]])], function(cells) {
    replace(unclass(cells), is.na(cells), "")
  })
  ask_python("explainable", n = n, n_rows = NROW(rows), n_characters = sum(nchar(unlist(texts))))

  x <- new_matrix(model, rows, "rows", unseen)
  refuse_infinite(x)
  caution_if_beyond_range(model, x)
  has_label <- is_complete(x)
  complete <- x[has_label, , drop = FALSE]
  texts <- lapply(texts, `[`, has_label)
  result <- ask_python(
    "explain", svm = describe_svm(model), known = known, n = n,
    columns = list(sources = sources_of(model, x), variables = model[["variables"]]),
    rows = list(
      x = as_cells(complete), texts = texts, has.label = has_label,
      keys = as.character(if (is.null(rownames(x))) seq_len(nrow(x)) else rownames(x)),
      found = strongest_words(model, table[has_label, , drop = FALSE], complete, texts, n, unseen)
    )
  )
  reasons <- list2DF(result$table)
  reasons$row <- as.integer(reasons$row) + 1L
  reasons$label <- from_codes(reasons$label, model$levels)
  structure(
    reasons, class = c("s4vm_explanation", "data.frame"),
    wording = c(result$wording, list(of = reasons))
  )
}

# The rows of the fit. Python has the support vectors, but not their names.
known_rows <- function(model, data, y) {
  if (is.null(data)) {
    keys <- if (is.null(rownames(model$SV))) model$index else rownames(model$SV)
    return(list(
      x = NULL, levels = model$levels, keys = as.character(keys),
      is.inferred = keys %in% setdiff(names(model$transduction), names(model[["fitted"]]))
    ))
  }
  given <- read_advised("explain", model, data, y, NULL, NULL)
  dataset <- as_dataset(given$problem)
  keys <- if (length(dataset$rows)) dataset$rows else given$complete
  c(dataset[c("x", "y", "levels")], list(keys = as.character(keys), is.inferred = is.na(dataset$y)))
}

# For each column, the one variable that it is made of, or else its term, such as a:b.
sources_of <- function(model, x) {
  if (is.null(attr(x, "sources")) || is.null(model$terms)) return(column_names(x))
  labels <- unique(attr(x, "sources"))
  read <- c(names(model$prototype), model[["guesses"]]$names)
  names <- vapply(labels, function(label) {
    variables <- intersect(all.vars(str2lang(label)), read)
    if (length(variables) == 1) variables else label
  }, "")
  unname(names[match(attr(x, "sources"), labels)])
}

# Python says which texts to try, and R predicts the rows of `table` with them, until it is done.
strongest_words <- function(model, table, x, texts, n, unseen) {
  codes <- as_numeric_codes(predict_matrix(model, x))
  support <- support_for(model, x, codes)
  answers <- list()
  repeat {
    asked <- ask_python("explain_words", texts = texts, support = support, answers = answers, n = n)
    if (is.null(asked$rows)) return(asked$found)
    rewritten <- table[asked$rows + 1, , drop = FALSE]
    rewritten[names(asked$texts)] <- asked$texts
    answers[[as.character(length(answers))]] <- support_for(
      model, new_matrix(model, rewritten, unseen = unseen), codes[asked$rows + 1]
    )
  }
}

# The probability of each row's label or, if the model has none, the label's margin.
support_for <- function(model, x, codes) {
  if (!nrow(x)) return(numeric())
  if (!has_probabilities(model)) return(margins_of(model, x, codes))
  shares <- shares_by_level(predict_matrix(model, x, probability = TRUE), model$levels)
  shares[cbind(seq_along(codes), codes + 1)]
}

# NULL for a table that was filtered or edited, of which the sentences may be untrue.
wording_of <- function(x) {
  wording <- attr(x, "wording")
  if (identical(c(x), c(wording$of))) wording
}

#' @rdname explain
#' @export
print.s4vm_explanation <- function(x, ...) {
  if (is.null(wording_of(x))) return(NextMethod())
  writeLines(wording_of(x)$text)
  invisible(x)
}

register_explanation <- function() {
  registerS3method("knit_print", "s4vm_explanation", function(x, ...) {
    if (is.null(wording_of(x))) return(knitr::knit_print(as.data.frame(x), ...))
    if (knitr::is_html_output()) knitr::raw_html(wording_of(x)$html) else knitr::normal_print(x)
  }, envir = asNamespace("knitr"))
}
