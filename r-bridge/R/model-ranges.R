# A warning for new rows that lie beyond the range of a number that the fit has `seen`. There a
# kernel fades and a rank stops. s4vm_formula/_fitting/seen.py has the same rule.

fewest_rows_beyond <- 5
least_share_beyond <- 0.1
chance_beyond <- 1e-6  # that rows from the same source would lie beyond the range so often

# `x` has unscaled rows.
caution_if_beyond_range <- function(model, x) {
  seen <- model[["seen"]]
  if (!length(seen$columns)) return()
  x <- x[is_complete(x), seen$columns + 1, drop = FALSE]
  counts <- count_beyond(x, seen$low, seen$high)
  # The chance that, of the old and new rows together, so many of the outermost are all new.
  log_chance <- lchoose(nrow(x), counts) - lchoose(seen$n.rows + nrow(x), counts)
  are_many <- counts >= max(fewest_rows_beyond, least_share_beyond * nrow(x))
  telling <- which(are_many & log_chance < log(chance_beyond))
  if (!length(telling)) return()
  names <- column_names(no_rows(model))[seen$columns[telling[order(-counts[telling])]] + 1]
  caution(
    with_commas(max(counts[telling])), " of ", with_commas(nrow(x)), " rows lie beyond the range ",
    "that the model has seen in ", quoted(names[1]),
    if (length(names) > 1) c(", and many in ", quoted(names[-1])),
    ", so their answers may be wrong however sure they look. Leave such a column out, or fit again",
    if (!is.null(model$levels)) " with these rows as `unlabeled`", "."
  )
}

# For each column, the rows that are not between its `low` and its `high`.
count_beyond <- function(x, low, high) {
  is_beyond <- function(cells, column) cells < low[column] | cells > high[column]
  columns <- seq_len(ncol(x))
  if (!is_sparse(x)) return(vapply(columns, function(j) sum(is_beyond(x[, j], j)), 1))
  n_stored <- diff(x@p)
  stored <- rep(columns, n_stored)
  tabulate(stored[is_beyond(x@x, stored)], ncol(x)) + (nrow(x) - n_stored) * is_beyond(0, columns)
}
