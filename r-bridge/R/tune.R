#' Tune by grid search
#'
#' Works as [e1071::tune.svm()] does. Only labeled rows are held out and scored, and every fit
#' has all the unlabeled rows. With few labels the errors are rough, so keep the grid small.
#'
#' [e1071::tune()] itself takes `s4vm` too, if the unlabeled rows are passed in `unlabeled` and
#' `data` has no missing values.
#'
#' @param x A formula, or the rows as in [s4vm()].
#' @param y The response, if `x` is not a formula.
#' @param data A data frame, if `x` is a formula.
#' @param degree,gamma,coef0,cost,nu,epsilon The values to try.
#' @param class.weights Weights as in [s4vm()], or a list of those to try.
#' @param ... Arguments of [s4vm()] that are the same in every fit. For `best.s4vm()`, any
#'   argument of `tune.s4vm()`.
#' @param ranges The values to try for other arguments of [s4vm()], such as
#'   `list(kernel = c("linear", "radial"), risk.aversion = c(1, 3))`.
#' @param unlabeled,na.action As in [s4vm()].
#' @param validation.x,validation.y Rows to score on, with `tune.control(sampling = "fix")`.
#' @param tunecontrol How to resample, from [e1071::tune.control()]. The default is 10 folds.
#' @return `tune.s4vm()` returns an [e1071::tune()] object, with its `best.parameters`,
#'   `best.model` and `performances`, and its `print()`, `summary()` and `plot()`. `best.s4vm()`
#'   returns just the best model.
#' @examples
#' few <- iris
#' few$Species[-c(1:5, 51:55, 101:105)] <- NA
#' set.seed(1)
#' tuned <- tune.s4vm(Species ~ ., data = few, cost = c(1, 10), n.starts = 10,
#'                    tunecontrol = tune.control(cross = 3))
#' summary(tuned)
#' @export tune.s4vm
tune.s4vm <- function(x, y = NULL, data = NULL, degree = NULL, gamma = NULL, coef0 = NULL,
                      cost = NULL, nu = NULL, class.weights = NULL, epsilon = NULL, ...,
                      ranges = NULL, unlabeled = NULL, na.action = na.omit, validation.x = NULL,
                      validation.y = NULL, tunecontrol = tune.control()) {
  grid <- mget(c("degree", "gamma", "coef0", "cost", "nu", "class.weights", "epsilon"))
  if (!is.list(class.weights) && length(class.weights)) grid$class.weights <- list(class.weights)
  grid <- c(Filter(length, grid), ranges)
  problem <- read_problem(x, y, data, unlabeled)
  if (is.null(problem$y)) fail("Tuning needs a response to score.")
  if (inherits(x, "formula") && !is.null(validation.x)) {
    validation.y <- eval(x[[2]], as_table(validation.x, "validation.x"), environment(x))
  }
  type <- choose_type(read_options(...)[["type"]], problem$y)
  if (is_classification(type)) problem$y <- typed_response(problem$y, type)
  if (is.factor(problem$y) && length(validation.y)) {
    validation.y <- factor(validation.y, levels(problem$y))
  }
  problem <- apply_na_action(problem, match.fun(na.action))
  call <- as_call_to("best.s4vm", match.call())
  trainer <- new_trainer(problem, list(...), na.action, call)
  refuse_too_many_folds(tunecontrol, length(trainer$rows))
  result <- e1071::tune(
    trainer$fit, cbind(.row = trainer$rows), problem$y[trainer$rows],
    validation.x = validation.x, validation.y = validation.y,
    ranges = if (length(grid)) grid, predict.func = trainer$predict, tunecontrol = tunecontrol
  )
  result$method <- "s4vm"
  if (!is.null(result$best.model)) result$best.model$call <- call
  result
}

#' @rdname tune.s4vm
#' @export
best.s4vm <- function(x, tunecontrol = tune.control(), ...) {
  tunecontrol$best.model <- TRUE
  model <- tune.s4vm(x, ..., tunecontrol = tunecontrol)$best.model
  model$call <- model$baseline$call <- match.call()
  model
}

# e1071::tune() cannot pass over unlabeled or incomplete rows. So it resamples the numbers of the
# rows that can be scored, and these functions turn the numbers back into rows.
new_trainer <- function(problem, fixed, na.action, call) {
  rows <- which(is_fitted(problem))
  fit <- function(x, y, ...) {
    options <- do.call(read_options, c(list(...), fixed))
    if (identical(c(x), rows)) return(fit_problem(problem, options, na.action, call))
    fold <- take_rows(problem, c(x, which(is.na(problem$y))))
    options$fitted <- FALSE
    suppressWarnings(fit_problem(fold, options, na.omit, call), classes = "s4vm_warning")
  }
  predict_rows <- function(model, x) {
    if (!identical(colnames(x), ".row")) return(predict(model, x))
    predict_matrix(model, problem$x[c(x), , drop = FALSE])
  }
  list(rows = rows, fit = fit, predict = predict_rows)
}

refuse_too_many_folds <- function(tunecontrol, n_labeled) {
  if (tunecontrol$sampling == "cross" && tunecontrol$cross > n_labeled) {
    fail(
      "There are ", tunecontrol$cross, " folds but only ", n_labeled, " labeled rows with every ",
      "predictor; pass tunecontrol = tune.control(cross = ", n_labeled, ") or fewer."
    )
  }
}
