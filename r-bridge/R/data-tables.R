# Tables as people have them, and new rows in the form of the rows that a model saw.

as_table <- function(data, argument = "data") {
  if (is.function(data)) fail("`", argument, "` must be a data frame, not a function.")
  if (is.environment(data)) data <- Filter(is.atomic, as.list(data, sorted = TRUE))
  if (is.data.frame(data)) return(as.data.frame(data))
  # A row for every cell, or results would not line up with the raster.
  if (inherits(data, "SpatRaster")) return(as.data.frame(data, na.rm = FALSE))
  if (!is.list(data) || inherits(data, "POSIXlt")) return(as.data.frame(data))
  # A matrix in a list stays one variable.
  kept_whole <- function(item) if (is.matrix(item)) I(item) else item
  as.data.frame(lapply(data, kept_whole), optional = TRUE)
}

new_table <- function(columns, row_names) {
  structure(as.list(columns), class = "data.frame", row.names = row_names)
}

# The table whose columns are `f(column, ...)`. Unlike `[<-`, this never splits a matrix column.
map_columns <- function(table, f, ...) {
  new_table(map_all(f, table, ...), attr(table, "row.names"))
}

# Some columns of `rows`, in the types of the columns in `prototype`.
conform_table <- function(rows, prototype, argument) {
  table <- as_table(name_bare_rows(rows, prototype), argument)
  absent <- setdiff(names(prototype), names(table))
  found <- setdiff(names(prototype), absent)
  row_names <- attr(table, "row.names")
  together(
    if (length(absent)) fail("`", argument, "` lacks the column ", quoted(absent), "."),
    refuse_duplicate_names(names(table), found),
    columns <- map_all(
      conform_column, table[found], prototype[found], found, argument, list(row_names)
    )
  )
  new_table(columns, row_names)
}

# Rows may come without the variables' names: as the only variable, or as one column for each.
name_bare_rows <- function(rows, prototype) {
  is_bare <- !is.null(rows) && (is.atomic(rows) || is.data.frame(rows))
  given <- if (is.null(dim(rows))) names(rows) else colnames(rows)
  if (!is_bare) return(rows)
  if (any(given %in% names(prototype))) return(if (is.null(dim(rows))) as.list(rows) else rows)
  is_sole <- length(prototype) == 1
  if (is_sole && is.matrix(prototype[[1]])) return(as_matrix_variable(rows, prototype))
  if (is_sole && is.null(dim(rows))) return(setNames(list(rows), names(prototype)))
  if (is.null(given) && identical(ncol(rows), length(prototype))) colnames(rows) <- names(prototype)
  rows
}

as_matrix_variable <- function(rows, prototype) {
  like <- prototype[[1]]
  if (is.data.frame(rows) && !any(names(rows) %in% colnames(like))) return(rows)
  rows <- align_columns(rows, like, names(prototype))
  new_table(setNames(list(rows), names(prototype)), make.unique(as.character(rownames(rows))))
}

refuse_duplicate_names <- function(names, used = names) {
  twice <- intersect(names[duplicated(names)], used)
  if (length(twice)) fail("More than one column is named ", quoted(twice), ".")
}

# `bottom` has been conformed to `top`.
stack_tables <- function(top, bottom) {
  new_table(map_all(stack_columns, top, bottom, names(top)), seq_len(nrow(top) + nrow(bottom)))
}

stack_columns <- function(top, bottom, name) {
  if (length(dim(top)) == 2) return(rbind(top, bottom))
  stacked <- shaped_like(top, c(unclass(top), unclass(bottom)))
  new <- setdiff(levels(bottom), levels(top))
  if (!length(new)) return(stacked)
  if (is.ordered(top)) {
    fail(
      "Ordered column ", quoted(name), " has the level ", quoted(new), " only in `unlabeled`; ",
      "add it to the levels in `data`, so that its place in the order is known."
    )
  }
  structure(stacked, levels = levels(bottom), contrasts = NULL)
}
