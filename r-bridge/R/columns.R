# Columns as people have them: with blanks, and with other types or levels than the model saw.

as_table <- function(data, argument = "data") {
  if (is.function(data)) fail("`", argument, "` must be a data frame, not a function.")
  if (is.data.frame(data)) as.data.frame(data) else as.data.frame(data, optional = is.list(data))
}

is_blank <- function(text) grepl("^\\s*(NA)?\\s*$", text, useBytes = TRUE)

# A level that is NA, as from addNA(), is a category like any other.
with_levels <- function(column, levels, ordered = is.ordered(column)) {
  factor(as.character(column), levels, exclude = NULL, ordered = ordered)
}

without_blanks <- function(column) {
  if (is.character(column)) column[is_blank(column)] <- NA
  blank <- is_blank(levels(column))
  if (!any(blank)) return(column)
  with_levels(without_blanks(as.character(column)), levels(column)[!blank], is.ordered(column))
}

# Some columns of `table`, in the types of the columns in `prototype`.
conform_table <- function(table, prototype, argument) {
  absent <- setdiff(names(prototype), names(table))
  if (length(absent)) fail("`", argument, "` lacks the column ", quoted(absent), ".")
  refuse_duplicate_names(names(table), names(prototype))
  table <- table[names(prototype)]
  table[] <- Map(conform_column, table, prototype, names(prototype), argument)
  table
}

refuse_duplicate_names <- function(names, used = names) {
  twice <- intersect(names[duplicated(names)], used)
  if (length(twice)) fail("More than one column is named ", quoted(twice), ".")
}

conform_column <- function(column, like, name, argument) {
  column <- without_blanks(column)
  if (is.factor(like)) {
    levels <- union(levels(like), levels(factor(column)))
    return(with_levels(column, levels, is.ordered(like)))
  }
  if (is.character(like)) return(as.character(column))
  if (is.null(dim(like)) && all(is.na(column))) return(like[rep(NA_integer_, length(column))])
  if (is.numeric(like) && is.logical(column)) return(column + 0)
  if (is.logical(like) && is.numeric(column) && all(column %in% c(0, 1, NA))) return(column == 1)
  if (kind_of(column) != kind_of(like)) {
    fail(
      "Column ", quoted(name), " must hold ", kind_of(like), ", but in `", argument, "` it holds ",
      kind_of(column), " such as ", quoted(telling_cell(column)), "."
    )
  }
  column
}

kind_of <- function(column) {
  if (is.numeric(column)) return("numbers")
  if (is.character(column) || is.factor(column)) "text" else paste(class(column)[1], "values")
}

# The cell that kept a column from being read as numbers, if there is one.
telling_cell <- function(column) {
  cells <- as.character(column[!is.na(column)])
  c(cells[is.na(suppressWarnings(as.numeric(cells)))], cells)[1]
}

stack_tables <- function(top, bottom) {
  bottom <- conform_table(bottom, top, "unlabeled")
  for (name in names(Filter(is.ordered, top))) {
    new <- setdiff(levels(bottom[[name]]), levels(top[[name]]))
    if (length(new)) {
      fail(
        "Ordered column ", quoted(name), " has the level ", quoted(new), " only in `unlabeled`; ",
        "add it to the levels in `data`, so that its place in the order is known."
      )
    }
  }
  stacked <- rbind(top, bottom, make.row.names = FALSE)
  stacked[] <- Map(with_contrasts_of, stacked, top)
  stacked
}

with_contrasts_of <- function(column, original) {
  if (nlevels(column) != nlevels(original)) return(column)
  `attr<-`(column, "contrasts", attr(original, "contrasts"))
}

with_known_levels <- function(column, levels, name) {
  unseen <- setdiff(as.character(column[!is.na(column)]), levels)
  if (length(unseen)) {
    fail(
      "Column ", quoted(name), " has the level ", quoted(unseen), ", which the model has not ",
      "seen; it knows ", quoted(levels), "."
    )
  }
  with_levels(column, levels)
}
