# A warning for new rows that lie beyond the range of a number that the fit has `seen`, where a
# kernel fades and a rank stops, or that seem to have it in another unit.
# s4vm_formula/_fitting/seen.py has the same rules.

fewest_rows_beyond <- 5
least_share_beyond <- 0.1
chance_beyond <- 1e-6  # that rows from the same source would lie beyond the range so often

# A column is in another unit if its values are at least so many times larger or smaller, by so many
# standard errors, while the spread of their logarithms changes by under this factor.
least_unit_factor <- 2
least_unit_errors <- 6
most_spread_factor <- 1.5
fewest_sized_rows <- 10
most_sized_rows <- 1000

# `x` has unscaled rows.
caution_if_beyond_range <- function(model, x) {
  seen <- model[["seen"]]
  if (!length(seen$columns)) return()
  x <- x[is_complete(x), seen$columns + 1, drop = FALSE]
  names <- column_names(no_rows(model))[seen$columns + 1]
  factors <- unit_factors(seen$sizes, x)
  for (column in which(!is.na(factors))) {
    return(caution(
      kind = "drift",
      "In ", quoted(names[column]), ", the new rows have about ", sprintf("%g", factors[column]),
      " times the values of the fit's. If the unit or the currency has changed, convert them, or ",
      "their answers may be wrong however sure they look."
    ))
  }
  counts <- count_beyond(x, seen$low, seen$high)
  # The chance that, of the old and new rows together, so many of the outermost are all new.
  log_chance <- lchoose(nrow(x), counts) - lchoose(seen$n.rows + nrow(x), counts)
  are_many <- counts >= max(fewest_rows_beyond, least_share_beyond * nrow(x))
  telling <- which(are_many & log_chance < log(chance_beyond))
  if (!length(telling)) return()
  names <- names[telling[order(-counts[telling])]]
  caution(
    kind = "drift",
    with_commas(max(counts[telling])), " of ", with_commas(nrow(x)), " rows lie beyond the range ",
    "that the model has seen in ", quoted(names[1]),
    if (length(names) > 1) c(", and many in ", quoted(names[-1])),
    ", so their answers may be wrong however sure they look. Check that the unit is the same. If ",
    "it is, leave such a column out, or label some of these rows and fit again."
  )
}

# For each column in which `x` looks like the seen rows times a factor, that factor, or else NA.
unit_factors <- function(old, x) {
  if (is.null(old) || is_sparse(x) || nrow(x) < fewest_sized_rows) return(NULL)
  new <- log_sizes(x[spread_over(nrow(x), most_sized_rows), , drop = FALSE])
  shift <- new[2, ] - old[2, ]
  error <- sqrt(old[3, ]^2 / pmax(old[1, ], 1) + new[3, ]^2 / pmax(new[1, ], 1))
  is_far <- abs(shift) > pmax(log(least_unit_factor), least_unit_errors * error)
  is_same_shape <- pmax(old[3, ], new[3, ]) < most_spread_factor * pmin(old[3, ], new[3, ])
  is_known <- pmin(old[1, ], new[1, ]) >= fewest_sized_rows
  ifelse(is_far & is_same_shape & is_known, signif(exp(shift), 2), NA)
}

# Three rows: the cells other than 0, and the mean and the spread of their logarithms.
log_sizes <- function(x) {
  logs <- log(abs(replace(x, x == 0, NA)))
  means <- colMeans(logs, na.rm = TRUE)
  variances <- colMeans(sweep(logs, 2, means)^2, na.rm = TRUE)
  rbind(colSums(x != 0), means, sqrt(variances))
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
