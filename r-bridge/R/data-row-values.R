# `weights` and `groups`: a column's name, or one value for each row.

row_arguments <- c("weights", "groups")

row_values_in <- function(...) {
  given <- list(...)
  Filter(Negate(is.null), given[intersect(row_arguments, names(given))])
}

is_column_name <- function(value) is.character(value) && length(value) == 1

named_columns <- function(given) unlist(Filter(is_column_name, given), use.names = FALSE)

# The formula whose `.` does not stand for these columns.
without_in_dot <- function(formula, columns) {
  if (!length(columns)) return(formula)
  rest <- Reduce(function(left, name) call("-", left, as.name(name)), columns, quote(.))
  right <- formula[[length(formula)]]
  formula[[length(formula)]] <- do.call(substitute, list(right, list(. = call("(", rest))))
  formula
}

# Numbers for `weights` and text for `groups`, over the rows of the data or over all rows.
read_row_values <- function(given, data, unlabeled) {
  Map(function(value, role) {
    read <- if (role == "weights") as_weights else as_group_names
    if (!is_column_name(value)) return(read(value))
    if (!value %in% colnames(data)) {
      fail("`", role, "` names the column ", quoted(value), ", which is not in the data.")
    }
    refuse_duplicate_names(colnames(data), value)
    tables <- Filter(function(table) value %in% colnames(table), list(data, unlabeled))
    unlist(lapply(tables, function(table) read(table[, value, drop = TRUE])))
  }, given, names(given))
}

as_weights <- function(cells) {
  cells <- read_column(cells, "weights")
  if (!holds_numbers(cells) && !all(is.na(cells))) fail("`weights` must be numbers.")
  as.double(cells)
}

# Every digit counts in an identifier.
as_group_names <- function(cells) {
  if (is.list(cells)) fail("`groups` must be a column's name, or a vector with a value a row.")
  is_missing <- is.na(read_column(cells, "groups"))
  is_plain <- is.numeric(cells) && !is.object(cells)
  replace(if (is_plain) sprintf("%.17g", cells) else as.character(cells), is_missing, NA)
}

# Rows of `unlabeled` may be left without values.
with_row_values <- function(problem, values) {
  n_data <- sum(problem$in_data)
  problem$values <- Map(function(cells, role) {
    if (!length(cells) %in% c(n_data, nrow(problem$x))) {
      fail(
        "`", role, "` must be a column's name, or have a value for each of the ", n_data,
        " rows, not ", length(cells), "."
      )
    }
    if (role == "groups") cells <- match(cells, unique(cells), incomparables = NA)
    cells[seq_len(nrow(problem$x))]
  }, values, names(values))
  problem
}

# Python checks them. A weight of 0 drops the label.
apply_row_values <- function(problem) {
  if (!length(problem$values)) return(problem)
  is_read <- is_fitted(problem)
  if (is.null(problem$y) && !is.null(problem$values$weights)) {
    is_read <- is_read & (problem$in_data | !is.na(problem$values$weights))
  }
  problem$values <- Filter(length, ask_python(
    "row_values", values = problem$values, is_read = is_read, is_fitted = is_fitted(problem),
    rows = as_row_names(problem$x)
  ))
  if (!is.null(problem$y)) problem$y[which(problem$values$weights == 0)] <- NA
  problem
}
