#' Train with caret
#'
#' A model list for the `method` argument of `caret::train()`. It tunes `cost` and `gamma`. Give
#' `train()` the labeled rows as `x` and `y`, and the others as `unlabeled`; that and any other
#' argument of [s4vm()] is passed on to each fit.
#'
#' Leave caret's `preProcess` out: it would not reach the unlabeled rows, and [s4vm()] scales.
#'
#' @return A list in caret's format for custom models.
#' @examplesIf requireNamespace("caret", quietly = TRUE)
#' labeled <- c(1:5, 51:55, 101:105)
#' caret::train(
#'   iris[labeled, 1:4], iris$Species[labeled],
#'   unlabeled = iris[-labeled, 1:4], n.starts = 10, method = caret_s4vm(),
#'   tuneGrid = data.frame(cost = c(1, 10), gamma = 0.25),
#'   trControl = caret::trainControl("cv", number = 3)
#' )
#' @export
caret_s4vm <- function() {
  list(
    label = "Safe Semi-Supervised Support Vector Machine",
    library = "s4vm",
    type = c("Classification", "Regression"),
    parameters = data.frame(
      parameter = c("cost", "gamma"), class = "numeric", label = c("Cost", "Gamma")
    ),
    grid = caret_grid,
    fit = caret_fit,
    predict = caret_predict,
    prob = caret_probabilities,
    levels = function(x) x$levels,
    sort = function(x) x[order(x$cost, x$gamma), ]
  )
}

caret_grid <- function(x, y, len = 3, search = "grid") {
  if (search == "grid") {
    steps <- seq_len(len) - 1
    return(expand.grid(cost = 4^steps, gamma = 4^(steps - (len - 1) %/% 2) / ncol(x)))
  }
  data.frame(cost = 2^stats::runif(len, -2, 8), gamma = 2^stats::runif(len, -4, 3) / ncol(x))
}

# nolint start: object_name_linter. caret names these arguments.
caret_fit <- function(x, y, wts, param, lev, last, classProbs, ...) {
  if (!is.null(wts)) fail("s4vm has no case weights; use `class.weights`.")
  s4vm(x, y, cost = param$cost, gamma = param$gamma, probability = classProbs, ...)
}

caret_predict <- function(modelFit, newdata, submodels = NULL) predict(modelFit, newdata)

caret_probabilities <- function(modelFit, newdata, submodels = NULL) {
  known <- attr(predict(modelFit, newdata, probability = TRUE), "probabilities")
  shares <- matrix(0, nrow(known), length(modelFit$levels), dimnames = list(NULL, modelFit$levels))
  shares[, colnames(known)] <- known
  as.data.frame(shares)
}
# nolint end
