#' Which rows to label next, and which labels to check
#'
#' `next.labels()` chooses a batch of unlabeled rows whose labels would teach the model most, so
#' near-duplicates are not asked twice, and wild rows not at all. `suspect.labels()` ranks the
#' labeled rows by how strongly the other rows suggest another class. Both follow the model's
#' `metric` and `class.weights`, and give the same answer every time.
#'
#' A model does not hold its rows, so pass them as they were passed to [s4vm()].
#'
#' @param model A classifier from [s4vm()], or a fit of tidymodels, caret or mlr3 that holds one.
#' @param data The labeled and unlabeled rows: a data frame with the response, or the matrix `x`.
#' @param n How many rows to return.
#' @param y The labels, if `data` does not have them.
#' @param unlabeled,weights As in [s4vm()].
#' @return A data frame with the rows' own names, best or most doubtful first.
#' \item{row}{The row's position in its table.}
#' \item{from}{That table, `"data"` or `"unlabeled"`; only from `next.labels()` with `unlabeled`.}
#' \item{label}{The class that the model predicts, or for `suspect.labels()` the given one.}
#' \item{suggested}{For `suspect.labels()`, the class that the other rows suggest.}
#' \item{score}{The share of the doubt about the unlabeled rows that the label would remove. For
#'   `suspect.labels()`, positive if the classes differ, and about 1 if the other rows are sure.}
#' @examples
#' few <- iris
#' few$Species[-c(1:5, 51:55, 101:105)] <- NA
#' few$Species[2] <- "virginica"
#' model <- s4vm(Species ~ ., data = few)
#' next.labels(model, few, n = 3)
#' suspect.labels(model, few, n = 2)
#' @export next.labels
next.labels <- function(model, data, n = 10, y = NULL, unlabeled = NULL, weights = NULL) {
  asked <- ask_advice("next_labels", model, data, n, y, unlabeled, weights)
  rows <- asked$problem
  advice_table(
    asked, from = if (!is.null(unlabeled)) ifelse(rows$in_data, "data", "unlabeled"),
    label = predict_matrix(engine_model(model), rows$x)
  )
}

#' @rdname next.labels
#' @export suspect.labels
suspect.labels <- function(model, data, n = 5, y = NULL, unlabeled = NULL, weights = NULL) {
  asked <- ask_advice("suspect_labels", model, data, n, y, unlabeled, weights)
  suggested <- from_codes(asked$suggested, model$levels)
  advice_table(asked, label = asked$problem$y, suggested = suggested)
}

advice_table <- function(asked, ...) {
  columns <- Filter(length, lapply(list(row = asked$row, ..., score = asked$score), unname))
  data.frame(columns, row.names = make.unique(rownames(asked$problem$x)))
}

# Python's answer, with the `problem` of the rows that it chose, and each `row` in its own table.
ask_advice <- function(task, model, data, n, y, unlabeled, weights) {
  model <- model_with_rows(model, !missing(data))
  x <- new_matrix(model, data, "data")
  n_data <- nrow(x)
  y <- responses_of(model, data, y, n_data)
  if (!is.null(model$levels) && all(is.na(y))) {
    fail("No row of `data` has a label. If it has no column for the response, pass them as `y`.")
  }
  if (!is.null(unlabeled)) x <- rbind(x, new_matrix(model, unlabeled, "unlabeled"))
  # Python says why there is no advice without classes.
  problem <- new_problem(x, if (!is.null(model$levels)) y, n_data, model$scaled, NULL, model)
  values <- read_row_values(row_values_in(weights = weights), data, unlabeled)
  problem <- apply_row_values(with_row_values(problem, values))
  asked <- ask_python(
    task, dataset = as_dataset(problem), options = settings_of(model), n = read_option(n, "n")
  )
  rows <- which(is_complete(x))[asked$rows + 1]
  asked[c("problem", "row")] <- list(take_rows(problem, rows), rows - n_data * (rows > n_data))
  asked
}

model_with_rows <- function(model, has_rows) {
  model <- engine_model(model)
  if (!has_rows) fail("A model does not hold its rows: pass them as `data`.")
  model
}

# The first format has no `settings`, and gets the defaults.
settings_of <- function(model) {
  c(model$settings, list(
    type = type_of(model), kernel = if (model$kernel == 0) "linear" else "radial"
  ))
}

# The response of each row as the model knows it: `y`, that in `data`, or else NA.
responses_of <- function(model, data, y, n_rows) {
  if (is.null(y)) y <- response_in(model, data)
  if (is.null(y) || type_of(model) == "one-classification") y <- rep(NA, n_rows)
  y <- drop(read_column(if (is.data.frame(y)) as.matrix(y) else y, "y", model$levels))
  if (length(y) != n_rows) {
    fail("The response has ", length(y), " values, but there are ", n_rows, " rows.")
  }
  if (is.null(model$levels)) {
    if (is_categorical(y) && !all(is.na(y))) fail(type_of(model), " needs a numeric response.")
    return(as.numeric(y))
  }
  labels <- factor(as.character(y), model$levels)
  unknown <- unique(y[is.na(labels) & !is.na(y)])
  if (length(unknown)) {
    fail(
      "The response has the class ", quoted(unknown), ", which the model does not know; it has ",
      quoted(model$levels), ". Correct it, or fit the model again."
    )
  }
  labels
}

response_in <- function(model, data) {
  if (!is.null(model$raw)) return(model$raw$y(as_table(data)))
  response <- if (length(model$terms) == 3) model$terms[[2]]
  home <- environment(model$terms)
  in_data <- all.vars(response) %in% names(data)
  # The `cut` of `y > cut` may be found outside, but not the training rows of `df$y`.
  is_constant <- function(name) exists(name, home) && !is.list(get(name, home))
  if (any(in_data) && all(vapply(all.vars(response)[!in_data], is_constant, TRUE))) {
    eval(response, data, home)
  }
}
