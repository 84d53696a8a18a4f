# A list column with a vector in each cell, which is how embeddings arrive, becomes a matrix column.

read_vectors <- function(column, name, rows) {
  if (!is.list(column) || inherits(column, "POSIXlt")) return(column)
  if (inherits(column, c("data.frame", "vctrs_rcrd"))) refuse_lists(setNames(list(column), name))
  cells <- unclass(column)
  filled <- which(!is.na(cells) & !vapply(cells, is.null, TRUE))
  if (!length(filled)) return(rep(NA_real_, length(cells)))
  widths <- lengths(cells[filled])
  is_vector <- function(cell) holds_numbers(cell) && length(dim(drop(cell))) < 2
  if (!any(widths) || !all(vapply(cells[filled], is_vector, TRUE))) {
    refuse_lists(setNames(list(column), name))
  }
  for (odd in which(widths != widths[1])) {
    fail(
      "Column ", quoted(name), " has ", widths[odd], ngettext(widths[odd], " value", " values"),
      " in row ", rows[filled[odd]], ", but ", widths[1], " in row ", rows[filled[1]],
      "; give its vectors one length."
    )
  }
  x <- matrix(NA_real_, length(cells), widths[1])
  x[filled, ] <- matrix(unlist(cells[filled], use.names = FALSE), ncol = widths[1], byrow = TRUE)
  if (ncol(x) == 1) x[, 1] else x
}
