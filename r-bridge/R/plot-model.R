# nolint start: object_name_linter. These are e1071's argument names.

#' Plot a classifier
#'
#' Draws the predicted classes over a plane, with the rows of `data` on top. Labeled rows are
#' large, and those that are support vectors are crosses. Unlabeled rows are small dots in the
#' colour of their predicted class, or triangles where the plain SVM predicts another. The dashed
#' lines are the plain SVM's boundaries.
#'
#' The regions are one slice through the model, so a row may lie in a region of another colour.
#'
#' @param x A classifier from [s4vm()].
#' @param data The rows to draw. By default, the support vectors.
#' @param formula `vertical ~ horizontal`. By default the axes are the two predictors or, if there
#'   are more, the first two principal components of the rows, scaled as in the model.
#' @param fill Whether to colour the regions.
#' @param grid The number of steps along each axis.
#' @param slice Values for the predictors that `formula` leaves out, as a named list. By default
#'   each is held at its median or its commonest value in `data`, and a text is empty.
#' @param symbolPalette A colour for each class.
#' @param svSymbol,dataSymbol The symbols of labeled rows that are and are not support vectors.
#' @param ... Graphical parameters such as `main` and `xlim`. `col` or `color.palette` colours the
#'   regions.
#' @return The model, invisibly.
#' @examplesIf interactive() || s4vm_ready()
#' few <- iris
#' few$Species[-c(1:3, 51:53, 101:103)] <- NA
#' model <- s4vm(Species ~ ., data = few)
#' plot(model)
#' plot(model, few)
#' plot(model, few, Petal.Width ~ Petal.Length)
#' @export
plot.s4vm <- function(x, data, formula = NULL, fill = TRUE, grid = 150, slice = list(),
                      symbolPalette = NULL, svSymbol = 4, dataSymbol = 19, ...) {
  # nolint end
  x <- upgraded(x)
  if (is.null(x$levels)) fail("Only a classifier can be plotted, not ", type_of(x), ".")
  if (!missing(data) && inherits(data, "formula")) {
    formula <- data
    data <- NULL
  }
  rows <- if (missing(data) || is.null(data)) support_rows(x) else given_rows(x, data)
  plane <- choose_plane(rows, formula, slice, affordable_size(grid, x), list(...))
  colours <- if (is.null(symbolPalette)) class_colours(length(x$levels)) else symbolPalette
  colours <- rep_len(colours, length(x$levels))

  margins <- graphics::par(mai = graphics::par("mai") + c(0, 0, 0, legend_width(x$levels)))
  on.exit(graphics::par(margins))
  draw_regions(x, plane, if (fill) region_colours(colours, list(...)), list(...))
  draw_rows(plane$points, rows$marks, colours, svSymbol, dataSymbol)
  draw_legend(x, rows$marks, colours, svSymbol, dataSymbol)
  invisible(x)
}

# The rows to draw: a `table`, the `model` that reads it, its design matrix `x`, and their `marks`.
given_rows <- function(model, data) {
  x <- new_matrix(model, data, "data")
  table <- if (is.null(model$terms)) as_columns(x) else filled_table(model, data)
  marks <- mark_rows(model, x, labels_of(model, data, nrow(x)))
  list(model = model, table = table, x = x, marks = marks)
}

# A model keeps them only as they were coded, so their columns are those of the design matrix.
support_rows <- function(model) {
  if (has_guessing(model)) fail("A model from guesses has no support vectors to draw; pass `data`.")
  model[c("terms", "fills")] <- NULL
  x <- unscale_rows(model, support_vectors(model))
  marks <- data.frame(
    class = rep(model$labels, model$nSV), labeled = TRUE, supports = TRUE, changed = FALSE
  )
  list(model = model, table = as_columns(x), x = x, marks = marks)
}

as_columns <- function(x) setNames(as.data.frame(unname(as.matrix(x))), column_names(x))

# NA for every row if `data` does not have the response.
labels_of <- function(model, data, n_rows) {
  labels <- response_in(model, data)
  if (is.null(labels)) labels <- rep(NA, n_rows)
  factor(as.character(read_column(labels, "y", model$levels)), model$levels)
}

choose_plane <- function(rows, formula, slice, size, given) {
  table <- rows$table
  is_wide <- sum(vapply(table, NCOL, 1)) > 2 || any(vapply(table, is_texts, TRUE))
  if (is.null(formula) && !length(slice) && is_wide) {
    return(component_plane(rows$model, rows$x, size, given))
  }
  if (is.null(formula) && length(table) == 1 && ncol(rows$x) == 2 && is.matrix(table[[1]])) {
    rows$model$terms <- rows$model$fills <- NULL
    table <- as_columns(rows$x)
  }
  axes <- rev(if (is.null(formula)) names(table) else all.vars(formula))
  if (length(axes) != 2 || !all(axes %in% names(Filter(Negate(is.matrix), table)))) {
    fail(
      "Name two predictors, as in plot(model, data, vertical ~ horizontal). The rows have ",
      quoted(names(table)), "."
    )
  }
  for (name in names(Filter(is_texts, table[axes]))) {
    fail("The text ", quoted(name), " cannot be an axis. Name two other predictors, or none.")
  }
  column_plane(rows$model, table, axes, slice, size, given)
}

mark_rows <- function(model, x, labels) {
  predicted <- predict_matrix(model, x)
  plain <- if (is.null(model$baseline)) predicted else predict_matrix(model$baseline, x)
  labeled <- !is.na(labels)
  data.frame(
    class = ifelse(labeled, as.integer(labels), as.integer(predicted)),
    labeled = labeled,
    supports = labeled & is_support_vector(model, x),
    changed = !labeled & !is.na(predicted) & predicted != plain,
    row.names = NULL
  )
}

# By value, since `data` need not be the rows of the fit, nor in their order.
is_support_vector <- function(model, x) {
  as_keys <- function(rows) apply(round(as.matrix(rows), 8), 1, toString)
  as_keys(scale_rows(model, x)) %in% as_keys(support_vectors(model))
}
