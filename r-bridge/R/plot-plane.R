# The plane of a classifier's plot: its two `axes`, the design matrix of the `grid` over them, and
# the `points` at which the rows stand.

most_grid_cells <- 2e7
most_component_rows <- 2000

# Over two columns of `table`, with the others held.
column_plane <- function(model, table, names, slice, size, given) {
  axes <- Map(new_axis, table[names], given[c("xlim", "ylim")], size)
  list(
    axes = axes,
    grid = new_matrix(model, grid_rows(table, axes, slice), "slice"),
    points = Map(positions_of, table[names], axes, 1:2)
  )
}

grid_rows <- function(table, axes, slice) {
  unknown <- setdiff(names(slice), names(table))
  if (length(unknown)) fail("`slice` names ", quoted(unknown), ", which is not a predictor.")
  moving <- expand.grid(lapply(axes, `[[`, "values"), stringsAsFactors = FALSE)
  held <- utils::modifyList(lapply(table, typical), as.list(slice))
  repeated <- function(value) {
    if (is.matrix(value)) value[rep(1, nrow(moving)), , drop = FALSE] else rep(value, nrow(moving))
  }
  new_table(replace(lapply(held, repeated), names(axes), moving), seq_len(nrow(moving)))
}

typical <- function(column) {
  if (is_texts(column)) return("")
  if (is.matrix(column)) return(rbind(setNames(column_medians(column), colnames(column))))
  known <- column[!is.na(column)]
  if (!is_categorical(known)) return(stats::median(known))
  known[which.max(tabulate(match(known, known)))]
}

# Over the first two principal components of the rows `x`, scaled as the model scales them.
component_plane <- function(model, x, size, given) {
  scaled <- without_guesses(model, scale_rows(model, x))
  complete <- which(is_complete(x))
  if (length(complete) < 2) fail("Principal components need two rows with every predictor.")
  spaced <- complete[unique(round(seq(1, length(complete), length.out = most_component_rows)))]
  components <- stats::prcomp(as.matrix(scaled[spaced, , drop = FALSE]), rank. = 2)
  offsets <- drop(components$center %*% components$rotation)
  points <- as.data.frame(sweep(as.matrix(scaled %*% components$rotation), 2, offsets))
  shares <- components$sdev[1:2]^2 / sum(components$sdev^2)
  names(points) <- sprintf("principal component %d (%.0f%%)", 1:2, 100 * shares)
  axes <- Map(new_axis, points, given[c("xlim", "ylim")], size)
  steps <- as.matrix(expand.grid(lapply(axes, `[[`, "steps")))
  grid <- t(tcrossprod(components$rotation, steps) + components$center)
  list(axes = axes, grid = unscale_rows(model, grid), points = points)
}

# A grid row is as wide as the data.
affordable_size <- function(size, model) {
  min(size, max(10, floor(sqrt(most_grid_cells / length(model$scaled)))))
}

# The `steps` along an axis, and the column's `values` there. `categories` stand at 1, 2, ...
new_axis <- function(column, limits, size) {
  if (is_categorical(column)) {
    categories <- sort(unique(column))
    steps <- 0.5 + (seq_len(size) - 0.5) * length(categories) / size
    return(list(steps = steps, values = categories[round(steps)], categories = categories))
  }
  if (is.null(limits)) limits <- grDevices::extendrange(as.numeric(column))
  steps <- seq(as.numeric(min(limits)), as.numeric(max(limits)), length.out = size)
  list(steps = steps, values = if (is_time(column)) shaped_like(column, steps) else steps)
}

# Rows of one category are spread evenly within it, without using R's random numbers.
positions_of <- function(column, axis, side) {
  if (is.null(axis$categories)) return(as.numeric(column))
  spread <- (seq_along(column) * c(0.7548777, 0.5698403)[side]) %% 1
  match(column, axis$categories) + 0.8 * (spread - 0.5)
}
