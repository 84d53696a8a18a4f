# `weights` and `groups`, each a column's name or one value for each row; and `unlabeled.label`.

row_arguments <- c("weights", "groups", "unlabeled.label", "guesses", "classes")

# The attribute `marker` is `unlabeled.label`, and `guidance` has `guesses` and `classes`.
row_values_in <- function(...) {
  given <- list(...)
  marker <- read_option(given[["unlabeled.label"]], "unlabeled.label")
  if (length(marker) > 1) fail("`unlabeled.label` must be one value.")
  values <- Filter(Negate(is.null), given[intersect(c("weights", "groups"), names(given))])
  guidance <- read_guidance(given[["guesses"]], given[["classes"]])
  structure(values, marker = marker, guidance = guidance)
}

# With the marker's cells missing. Among text, a CSV file may have 0 as "0" or as "0.0".
unmarked <- function(cells, marker) {
  if (is.null(marker) || is.null(cells)) return(cells)
  if (is.data.frame(cells)) return(map_columns(cells, unmarked, list(marker)))
  fold <- if (is.character(cells)) tolower else identity
  is_marker <- function(values) fold(trimws(values)) %in% paste0(fold(trimws(marker)), c("", ".0"))
  if (is.factor(cells)) return(factor(cells, levels(cells)[!is_marker(levels(cells))]))
  replace(cells, if (is.numeric(cells)) cells %in% marker else is_marker(cells), NA)
}

# As unmarked(), for the response of a fit, where a marker that no row has is likely a slip.
unmark_at_fit <- function(cells, marker) {
  left <- unmarked(cells, marker)
  can_match <- length(marker) && !is.na(marker) && !is_blank(marker, NULL) && length(cells)
  if (can_match && sum(is.na(left)) == sum(is.na(cells))) {
    values <- sort(unique(if (is.data.frame(cells)) cells[[1]] else c(cells)))
    caution(
      "`unlabeled.label` is ", quoted(marker), ", but no row of the response has that value, so ",
      "it marks no row as unlabeled; its values are ", quoted(as.character(values)), "."
    )
  }
  left
}

# The marker goes before the formula's functions see it, as far as it is in `data`.
response_cells <- function(response, data, home, marker, unmark = unmarked) {
  columns <- if (!is.null(marker)) intersect(all.vars(response), names(data))
  if (!length(columns)) return(unmark(eval(response, data, home), marker))
  eval(response, replace(as.list(data), columns, unmark(data[columns], marker)), home)
}

is_column_name <- function(value) is.character(value) && length(value) == 1

named_columns <- function(given) unlist(Filter(is_column_name, given), use.names = FALSE)

# The formula whose `.` does not stand for these columns.
without_in_dot <- function(formula, columns) {
  if (!length(columns)) return(formula)
  rest <- without_columns(quote(.), columns)
  right <- formula[[length(formula)]]
  formula[[length(formula)]] <- do.call(substitute, list(right, list(. = call("(", rest))))
  formula
}

without_columns <- function(terms, columns) {
  Reduce(function(left, name) call("-", left, as.name(name)), columns, terms)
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
