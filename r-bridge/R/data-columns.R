# One column as people have it: with blanks, a class of its own, or another type or unit than the
# model saw.

# Without these packages' methods, their columns would be read by their storage.
method_homes <- c(haven_labelled = "haven", integer64 = "bit64")

# Afterwards the storage says what the methods say, and a blank is NA. The text "NA" is a blank
# unless it is among the `known` levels: the column's own, or for new rows the model's.
read_column <- function(column, name, known = levels(column)) {
  if (inherits(column, "POSIXlt")) column <- as.POSIXct(column)
  if (!is.object(column) || is.factor(column) || !is.atomic(column)) {
    return(without_blanks(column, known))
  }
  values <- values_of(column, name)
  cells <- unclass(column)
  if (isS4(column) || inherits(column, "integer64") || any(values != cells, na.rm = TRUE)) {
    return(structure(values, dim = dim(column), dimnames = dimnames(column)))
  }
  # The class stays, for the functions of a formula.
  with_cells(column, without_blanks(replace(cells, is.na(values), NA), known))
}

values_of <- function(column, name) {
  refuse <- function(...) fail("Column ", quoted(name), " has the class ", ...)
  for (class in intersect(names(method_homes), class(column))) {
    if (!requireNamespace(method_homes[[class]], quietly = TRUE)) {
      refuse(quoted(class), "; run install.packages(\"", method_homes[[class]], "\") to read it.")
    }
  }
  values <- tryCatch(
    if (is.character(column)) as.character(column) else as.double(column),
    error = function(error) {
      refuse(quoted(class(column)[1]), ", which as.numeric() cannot read; convert it first.")
    }
  )
  replace(values, as.vector(is.na(column)), NA)
}

with_cells <- function(column, cells) `attributes<-`(cells, attributes(column))

# `cells`, of any length, with the class and the unit of `like`.
shaped_like <- function(like, cells) with_cells(like[rep(NA_integer_, length(cells))], cells)

is_blank <- function(text, known) {
  grepl("^\\s*(NA)?\\s*$", text, useBytes = TRUE) & !text %in% intersect("NA", known)
}

# A level that is NA, as from addNA(), is a category like any other.
with_levels <- function(column, levels, ordered = is.ordered(column)) {
  factor(as.character(column), levels, exclude = NULL, ordered = ordered)
}

without_blanks <- function(column, known) {
  if (is.character(column)) column[is_blank(column, known)] <- NA
  if (!is.factor(column)) return(column)
  blank <- is_blank(levels(column), known)
  if (!any(blank)) return(column)
  cells <- without_blanks(as.character(column), known)
  with_levels(cells, levels(column)[!blank], is.ordered(column))
}

conform_column <- function(column, like, name, argument, rows = seq_along(column)) {
  if (is_texts(like)) return(as_texts(column, name))
  if (!is.list(like)) column <- read_vectors(column, name, rows)
  column <- read_column(column, name, levels(like))
  if (is.matrix(like) && !is.character(like)) return(conform_matrix(column, like, name, argument))
  if (is.factor(like)) {
    return(with_levels(column, union(levels(like), levels(factor(column))), is.ordered(like)))
  }
  if (is.character(like)) return(as.character(column))
  if (is.null(dim(like)) && all(is.na(column))) return(like[rep(NA_integer_, length(column))])
  conform_numbers(column, like, name, argument)
}

conform_matrix <- function(column, like, name, argument) {
  is_empty <- is.null(dim(column)) && all(is.na(column))
  if (is_empty) return(like[rep(NA_integer_, length(column)), , drop = FALSE])
  align_columns(column, like, paste0(argument, "$", name))
}

conform_numbers <- function(column, like, name, argument) {
  if (is.numeric(like) && is.logical(column)) return(column + 0)
  if (is.logical(like) && is.numeric(column) && all(column %in% c(0, 1, NA))) return(column == 1)
  if (is_instant(like) && is_instant(column)) return(as_instant_like(column, like))
  if (is_duration(like) && is_duration(column)) {
    return(shaped_like(like, in_units(column, units(like))))
  }
  if (kind_of(column) != kind_of(like)) {
    fail(
      "Column ", quoted(name), " must hold ", kind_of(like), ", but in `", argument, "` it holds ",
      kind_of(column), " such as ", quoted(telling_cell(column)), "."
    )
  }
  units <- Filter(length, list(attr(like, "units"), attr(column, "units")))
  if (length(unique(units)) > 1) {
    fail("Column ", quoted(name), " has other units in `", argument, "`; convert it first.")
  }
  column
}

is_instant <- function(column) inherits(column, c("Date", "POSIXct"))

is_duration <- function(column) inherits(column, "difftime")

is_time <- function(column) is_instant(column) || is_duration(column)

# A date is its midnight in UTC, as in as.POSIXct().
as_instant_like <- function(column, like) {
  seconds_in <- function(times) if (inherits(times, "Date")) 86400 else 1
  shaped_like(like, as.numeric(column) * seconds_in(column) / seconds_in(like))
}

# As a plain difftime, because hms refuses to change its units.
in_units <- function(duration, units) {
  as.numeric(.difftime(as.numeric(duration), units(duration)), units = units)
}

is_categorical <- function(column) is.factor(column) || is.character(column) || is.logical(column)

kind_of <- function(column) {
  if (is.numeric(column)) return("numbers")
  if (is.character(column) || is.factor(column)) "text" else paste(class(column)[1], "values")
}

# The cell that kept a column from being read as numbers, if there is one.
telling_cell <- function(column) {
  cells <- as.character(column[!is.na(column)])
  c(cells[is.na(suppressWarnings(as.numeric(cells)))], cells)[1]
}
