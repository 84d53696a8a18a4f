# A problem is the data of a fit, however they were given: the rows `x`, the response `y` (NULL,
# numbers or a factor, and NA where unlabeled), which rows are `in_data` rather than from
# `unlabeled`, which columns are `scalable`, and the `blueprint` of a formula.

new_problem <- function(x, y, n_data, scalable, blueprint) {
  in_data <- seq_len(nrow(x)) <= n_data
  with_response(list(x = x, in_data = in_data, scalable = scalable, blueprint = blueprint), y)
}

with_response <- function(problem, y) {
  n_data <- sum(problem$in_data)
  if (!is.null(y) && length(y) != n_data) {
    fail("The response has ", length(y), " values, but there are ", n_data, " rows.")
  }
  problem$y <- y[seq_along(problem$in_data)]
  problem
}

# For the functions that take `(formula, data)` and `(x, y)` alike.
read_problem <- function(x, y, data, unlabeled) {
  if (!inherits(x, "formula")) return(matrix_problem(x, y, unlabeled))
  formula_problem(x, if (is.null(data)) y else data, unlabeled)
}

take_rows <- function(problem, rows) {
  problem$x <- problem$x[rows, , drop = FALSE]
  problem$y <- problem$y[rows]
  problem$in_data <- problem$in_data[rows]
  problem
}

subset_problem <- function(problem, subset) {
  if (is.null(subset)) return(problem)
  rows <- setNames(seq_along(problem$in_data), rownames(problem$x))
  if (is.logical(subset)) subset[is.na(subset)] <- FALSE
  chosen <- rows[problem$in_data][subset]
  if (anyNA(chosen)) fail("`subset` asks for rows that the data do not have.")
  take_rows(problem, c(chosen, rows[!problem$in_data]))
}

# The response as `type` reads it.
typed_response <- function(y, type) {
  if (!is_classification(type) && !is_regression(type)) return(NULL)
  if (is.null(y)) fail(type, " needs a response.")
  if (is_regression(type) && is.factor(y)) fail(type, " needs a numeric response.")
  if (is_regression(type) || is.factor(y)) return(y)
  if (any(y %% 1 != 0, na.rm = TRUE)) fail(type, " needs a factor or whole numbers as response.")
  factor(y, exclude = c(NA, NaN))
}

# The complete rows, as Python's Dataset.
as_dataset <- function(problem, type) {
  complete <- take_rows(problem, is_complete(problem$x))
  y <- typed_response(problem$y, type)[is_complete(problem$x)]
  if (!nrow(complete$x) || (!is.null(y) && all(is.na(y)))) {
    fail("No labeled row is left: each lacks a predictor, or is not in `subset`.")
  }
  refuse_infinite(complete$x)
  list(
    x = as_cells(complete$x),
    y = if (is.null(y)) rep(1, nrow(complete$x)) else as.numeric(y) - is.factor(y),
    scalable = problem$scalable,
    columns = column_names(problem$x),
    levels = as.character(levels(y))
  )
}
