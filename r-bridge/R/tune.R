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
  grid <- c(Filter(length, grid), ranges)
  by_class <- intersect(names(grid), c("class.weights", "class.prior"))
  grid[by_class] <- lapply(grid[by_class], as_candidates)
  fixed <- read_options(...)
  problem <- read_problem(x, y, data, unlabeled, na.action)
  if (is.null(problem$y)) fail("Tuning needs a response to score.")
  if (inherits(x, "formula") && !is.null(validation.x)) {
    validation.y <- eval(x[[2]], as_table(validation.x, "validation.x"), environment(x))
  }
  validation.y <- read_column(validation.y, "validation.y")
  type <- choose_type(fixed[["type"]], problem$y)
  if (is_classification(type)) problem$y <- typed_response(problem$y, type)
  if (is.factor(problem$y) && length(validation.y)) {
    validation.y <- factor(validation.y, levels(problem$y))
  }
  problem <- apply_na_action(problem, na.action)
  call <- as_call_to("best.s4vm", match.call())
  trainer <- new_trainer(problem, fixed, na.action, call)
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

# Values by class are one candidate. The names of a list of them would be pasted to the classes.
as_candidates <- function(values) {
  is_number <- function(value) is.numeric(value) && length(value) == 1 && is.null(names(value))
  if (is.character(values)) return(values)
  if (!is.null(names(values)) && all(vapply(values, is_number, TRUE))) return(list(unlist(values)))
  if (is.list(values)) unname(values) else list(values)
}

# e1071::tune() drops the responses of incomplete rows, and so cannot pair them with predictions.
refuse_gaps_under_tune <- function(formula, data) {
  tuning <- frame_of_caller(e1071::tune)
  if (is.null(tuning) || !identical(tuning$train.x, formula) || !is.null(tuning$validation.x)) {
    return()
  }
  if (anyNA(stats::model.frame(formula, data, na.action = na.pass))) {
    fail(
      "e1071::tune() cannot score data with a missing response or predictor. Use tune.s4vm(), ",
      "which takes the same formula, `data`, `ranges` and `tunecontrol`."
    )
  }
}

# The variables of the latest call to `f` that is still running, or NULL.
frame_of_caller <- function(f) {
  number <- Position(function(i) identical(sys.function(i), f), seq_len(sys.nframe()), right = TRUE)
  if (!is.na(number)) sys.frame(number)
}

# e1071::tune() cannot pass over unlabeled or incomplete rows. So it resamples the numbers of the
# rows that can be scored, and these functions turn the numbers back into rows.
new_trainer <- function(problem, fixed, na.action, call) {
  rows <- which(is_fitted(problem))
  fit <- function(x, y, ...) {
    options <- function() do.call(read_options, c(list(...), fixed))
    if (identical(c(x), rows)) return(fit_problem(problem, options(), na.action, call))
    fold <- take_rows(problem, c(x, which(is.na(problem$y))))
    suppressWarnings(
      fit_problem(fold, replace(options(), "fitted", FALSE), na.omit, call),
      classes = "s4vm_warning"
    )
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
