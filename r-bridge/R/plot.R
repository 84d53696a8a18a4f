# nolint start: object_name_linter. These are e1071's argument names.

#' Plot a classifier
#'
#' Draws the predicted classes over two predictors, with the rows of `data` on top. Labeled
#' rows are large, and those that are support vectors are crosses. Unlabeled rows are small dots in
#' the colour of their predicted class, ringed where the plain SVM predicts another. The dashed
#' lines are the plain SVM's boundaries.
#'
#' The regions are one slice through the model, so a row may lie in a region of another colour.
#'
#' @param x A classifier from [s4vm()].
#' @param data The rows to draw, as a data frame.
#' @param formula `vertical ~ horizontal`. It may be left out if the model has two predictors.
#' @param fill Whether to colour the regions.
#' @param grid The number of steps along each axis.
#' @param slice Values for the other predictors, as a named list. By default each is held at its
#'   median or its commonest value in `data`.
#' @param symbolPalette A colour for each class.
#' @param svSymbol,dataSymbol The symbols of labeled rows that are and are not support vectors.
#' @param ... Graphical parameters such as `main` and `xlim`. `col` or `color.palette` colours the
#'   regions.
#' @return The model, invisibly.
#' @examples
#' few <- iris
#' few$Species[-c(1:3, 51:53, 101:103)] <- NA
#' model <- s4vm(Species ~ ., data = few)
#' plot(model, few, Petal.Width ~ Petal.Length)
#' @export
plot.s4vm <- function(x, data, formula = NULL, fill = TRUE, grid = 150, slice = list(),
                      symbolPalette = NULL, svSymbol = 4, dataSymbol = 19, ...) {
  # nolint end
  x <- upgraded(x)
  if (is.null(x$levels)) fail("Only a classifier can be plotted, not ", type_of(x), ".")
  if (missing(data)) fail("Give the rows to draw: plot(model, data, vertical ~ horizontal).")
  data <- as_table(data)
  table <- predictors_of(x, data)
  axes <- choose_axes(formula, table)
  colours <- if (is.null(symbolPalette)) class_colours(length(x$levels)) else symbolPalette
  colours <- rep_len(colours, length(x$levels))

  margins <- graphics::par(mai = graphics::par("mai") + c(0, 0, 0, legend_width(x$levels)))
  on.exit(graphics::par(margins))
  plane <- new_plane(table, axes, slice, grid, list(...))
  draw_regions(x, plane, if (fill) region_colours(colours, list(...)), list(...))
  marks <- mark_rows(x, table, labels_of(x, data))
  draw_rows(Map(positions_of, table[axes], plane$axes, 1:2), marks, colours, svSymbol, dataSymbol)
  draw_legend(x, marks, colours, svSymbol, dataSymbol)
  invisible(x)
}

predictors_of <- function(model, data) {
  if (!is.null(model$terms)) return(conform_table(data, model$prototype, "data"))
  x <- as.matrix(new_matrix(model, data, "data"))
  setNames(as.data.frame(x), column_names(x))
}

# NA for every row if `data` does not have the response.
labels_of <- function(model, data) {
  response <- if (length(model$terms) == 3) model$terms[[2]]
  has_response <- !is.null(response) && all(all.vars(response) %in% names(data))
  labels <- if (has_response) eval(response, data, environment(model$terms))
  factor(if (has_response) labels else rep(NA, nrow(data)), model$levels)
}

# The names of the horizontal and the vertical column.
choose_axes <- function(formula, table) {
  axes <- rev(if (is.null(formula)) names(table) else all.vars(formula))
  if (length(axes) != 2 || !all(axes %in% names(table))) {
    fail(
      "Name two predictors, as in plot(model, data, vertical ~ horizontal). The model has ",
      quoted(names(table)), "."
    )
  }
  axes
}

mark_rows <- function(model, table, labels) {
  x <- new_matrix(model, table, "data")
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
  as_keys(scale_rows(model, x)) %in% as_keys(if (model$sparse) from_csr(model$SV) else model$SV)
}
