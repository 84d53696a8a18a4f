# A problem is the data of a fit, however they were given: the rows `x`, the response `y` (NULL,
# numbers or a factor, and NA where unlabeled), which rows are `in_data` rather than from
# `unlabeled`, which columns are `scalable`, the `sources` by which the user knows them, and the
# `blueprint` for new rows. It may have the `values` of `weights` and `groups` for each row, the
# `cells` of texts to tune on, and a `note` on how the response was read.

new_problem <- function(x, y, n_data, scalable, sources, blueprint) {
  if (!is.null(y) && length(y) != n_data) {
    fail("The response has ", length(y), " values, but there are ", n_data, " rows.")
  }
  rows <- seq_len(nrow(x))
  list(
    x = x, y = y[rows], in_data = rows <= n_data, scalable = scalable, sources = sources,
    blueprint = blueprint, note = attr(y, "note")
  )
}

# For the functions that take `(formula, data)` and `(x, y)` alike.
read_problem <- function(x, y, data, unlabeled, na.action, given, sentences = list()) {
  if (!inherits(x, "formula")) {
    return(matrix_problem(x, y, unlabeled, na.action, NULL, given, sentences))
  }
  if (is.null(data)) data <- y
  formula_problem(x, data, unlabeled, na.action, given = given, sentences = sentences)
}

# With the response as `type` reads it, and only the labels that count.
settle_problem <- function(problem, type, na.action) {
  if (is.numeric(problem$y) && is_classification(type)) {
    check_numbered(problem$y, response_name(problem), are_classes = TRUE)
  }
  problem["y"] <- list(typed_response(problem$y, type))
  apply_row_values(apply_na_action(problem, na.action))
}

take_rows <- function(problem, rows) {
  if (identical(rows, rep(TRUE, nrow(problem$x)))) return(problem)
  problem$x <- problem$x[rows, , drop = FALSE]
  problem$y <- problem$y[rows]
  problem$in_data <- problem$in_data[rows]
  problem$values <- lapply(problem$values, `[`, rows)
  problem$cells <- lapply(problem$cells, `[`, rows)
  problem
}

# The numbers of the rows of the data that are in `subset`, and then of all the others.
chosen_rows <- function(subset, row_names, n_data) {
  rows <- setNames(seq_along(row_names), row_names)
  if (is.null(subset)) return(unname(rows))
  if (is.logical(subset)) subset[is.na(subset)] <- FALSE
  chosen <- rows[rows <= n_data][subset]
  if (anyNA(chosen)) fail("`subset` asks for rows that the data do not have.")
  unname(c(chosen, rows[rows > n_data]))
}

response_name <- function(problem) {
  terms <- problem$blueprint$terms
  if (length(terms) == 3) deparse1(terms[[2]]) else "y"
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
as_dataset <- function(problem) {
  complete <- take_rows(problem, is_complete(problem$x))
  y <- complete$y
  if (!nrow(complete$x) || (!is.null(y) && all(is.na(y)) && !is_guided(problem$blueprint))) {
    fail(
      "No labeled row is left: each lacks a predictor, or is not in `subset`.",
      advice_on_gaps(problem$blueprint)
    )
  }
  refuse_infinite(complete$x)
  list(
    x = as_cells(complete$x),
    y = if (is.null(y)) rep(1, nrow(complete$x)) else as_numeric_codes(y),
    scalable = problem$scalable,
    variables = problem$blueprint[["variables"]],
    descriptions = problem$blueprint[["descriptions"]],
    columns = column_names(problem$x),
    levels = as.character(levels(y)),
    rows = as_row_names(complete$x),
    weights = complete$values$weights,
    groups = complete$values$groups,
    texts = texts_to_tune(problem$blueprint, complete$cells)
  )
}

# Python counts classes from 0.
as_numeric_codes <- function(y) as.numeric(y) - is.factor(y)

from_codes <- function(codes, levels) {
  if (length(levels)) factor(levels[codes + 1], levels) else codes
}

# Numbers travel far faster than text.
as_row_names <- function(x) {
  numbers <- strtoi(rownames(x), 10)
  if (!anyNA(numbers) && identical(as.character(numbers), rownames(x))) numbers else rownames(x)
}
