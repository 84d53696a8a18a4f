#' Tune by grid search
#'
#' Works as [e1071::tune.svm()] does. Only labeled rows are held out and scored, and every fit
#' has all the unlabeled rows. With few labels the errors are rough, so keep the grid small.
#'
#' The error follows `metric`. `error.fun` in [e1071::tune.control()] may also be
#' `"balanced_accuracy"`, `"f1"` or `"auc"`, for 1 less that score on all held-out rows together,
#' since a small fold may have no row of a rare class. With `groups`, no split separates a group.
#' With unlabeled rows or a text, none separates the copies of a row either. There is a warning if
#' the winner does no better than one constant answer.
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
#'   `best.model` and `performances`, and its `print()` and `summary()`. With unlabeled rows,
#'   `performances` also has `baseline.error`, the plain SVM's. [plot.s4vm_tune()] draws it.
#'   `best.s4vm()` returns just the best model.
#' @examplesIf interactive() || s4vm_ready()
#' few <- iris
#' few$Species[-c(1:5, 51:55, 101:105)] <- NA
#' set.seed(1)
#' tuned <- tune.s4vm(Species ~ ., data = few, cost = c(1, 10), n.starts = 10,
#'                    tunecontrol = tune.control(cross = 3))
#' summary(tuned)
#' @export tune.s4vm
tune.s4vm <- function(x, y = NULL, data = NULL, degree = NULL, gamma = NULL, coef0 = NULL,
                      cost = NULL, nu = NULL, class.weights = NULL, epsilon = NULL, ...,
                      ranges = NULL, unlabeled = NULL, na.action = "auto", validation.x = NULL,
                      validation.y = NULL, tunecontrol = tune.control()) {
  grid <- mget(c("degree", "gamma", "coef0", "cost", "nu", "class.weights", "epsilon"))
  grid <- c(Filter(length, grid), ranges)
  by_class <- intersect(names(grid), c("class.weights", "class.prior"))
  grid[by_class] <- lapply(grid[by_class], as_candidates)
  for (name in intersect(names(grid), table_arguments())) {
    fail("`", name, "` cannot be tuned: all settings are scored on the same rows.")
  }
  fixed <- read_options(...)
  problem <- read_problem(
    x, y, data, unlabeled, na.action, row_values_in(...), sentence_options(...)
  )
  asked <- as.vector(c(fixed, grid)[["type"]][[1]])
  type <- choose_type(asked, problem$y)
  if (identical(type, "one-classification")) fail("Tuning needs a response to score.")
  problem <- settle_problem(problem, type, na.action)
  validation <- if (tunecontrol$sampling != "cross") {
    read_validation(problem, validation.x, validation.y)
  }
  found <- search_grid(as_dataset(problem), grid, fixed, type, validation, tunecontrol)
  result <- found$result
  if (tunecontrol$best.model) {
    call <- as_call_to("best.s4vm", match.call())
    problem$data_names <- names(if (is.null(data)) y else data)
    result$best.model <- fit_settled(problem, found$options, na.action, call)
  }
  result
}

# The `result` without its model, and the best setting's `options`.
search_grid <- function(dataset, grid, fixed, type, validation, control) {
  n_labeled <- sum(!is.na(dataset$y))
  is_as_in_e1071 <- !anyNA(dataset$y) && !"text" %in% dataset$variables$kind
  if (!is_as_in_e1071 || !is.null(dataset$groups)) {
    dataset["groups"] <- list(ask_python("copies", dataset = dataset)$groups)
  }
  if (is.null(dataset$groups)) refuse_too_many_folds(control, n_labeled)
  planned <- if (is.null(dataset$groups)) control else replace(control, "sampling", "fix")
  plan <- plan_tuning(n_labeled, grid, planned, !is.null(validation))
  table <- plan$performances[names(plan$best.parameters)]
  settings <- lapply(seq_len(nrow(table)), function(row) {
    options <- do.call(read_options, c(lapply(table[names(grid)], `[[`, row), fixed))
    replace(options, "type", list(choose_type(c(options[["type"]], type)[1])))
  })
  if (!is.null(dataset$groups) || draws_at_random(dataset, settings[[1]])) {
    seed <- with_seed(settings[[1]])["random.state"]
    settings <- lapply(settings, function(options) utils::modifyList(seed, options))
  }
  splits <- with_splits(plan, dataset, settings[[1]], control, !is.null(validation))
  scored <- score_settings(dataset, settings, splits, validation, control)
  best <- which.min(scored$scores$error)

  # With no unlabeled rows the two are one model, and the table is tune.svm()'s.
  if (!anyNA(dataset$y)) scored$scores$baseline.error <- NULL
  result <- splits$plan
  result$best.parameters <- structure(
    table[best, , drop = FALSE], out.attrs = attr(plan$best.parameters, "out.attrs")
  )
  result$best.performance <- scored$scores$error[best]
  result$method <- "s4vm"
  result["performances"] <- list(if (control$performances) cbind(table, scored$scores))
  ask_python(
    "check_skill", best = result$best.performance, constants = scored$constants,
    options = settings[[best]]
  )
  list(result = structure(result, class = c("s4vm_tune", "tune")), options = settings[[best]])
}

#' @rdname tune.s4vm
#' @export
best.s4vm <- function(x, tunecontrol = tune.control(), ...) {
  tunecontrol$best.model <- TRUE
  model <- tune.s4vm(x, ..., tunecontrol = tunecontrol)$best.model
  model$call <- model$baseline$call <- as_call_to("best.s4vm", match.call())
  model
}

# Values by class are one candidate. The names of a list of them would be pasted to the classes.
as_candidates <- function(values) {
  is_number <- function(value) is.numeric(value) && length(value) == 1 && is.null(names(value))
  if (is.character(values)) return(values)
  if (!is.null(names(values)) && all(vapply(values, is_number, TRUE))) {
    values <- plain_cells(values, "ranges")
  }
  if (is.list(values)) unname(values) else list(values)
}

# e1071::tune() evaluates the formula itself. It drops the responses of incomplete rows, and so
# cannot pair them with predictions.
refuse_gaps_under_tune <- function(formula, data) {
  tuning <- frame_of_caller(e1071::tune)
  if (is.null(tuning) || !identical(tuning$train.x, formula)) return()
  refuse <- function(what) {
    fail(
      "e1071::tune() cannot ", what, ". Use tune.s4vm(), which takes the same formula, `data`, ",
      "`ranges` and `tunecontrol`."
    )
  }
  if (calls_text(formula)) refuse("read text() in a formula")
  if (!is.null(tuning$validation.x)) return()
  if (anyNA(stats::model.frame(formula, data, na.action = na.pass))) {
    refuse("score data with a missing response or predictor")
  }
}

# The variables of the latest call to `f` that is still running, or NULL.
frame_of_caller <- function(f) {
  number <- Position(function(i) identical(sys.function(i), f), seq_len(sys.nframe()), right = TRUE)
  if (!is.na(number)) sys.frame(number)
}

refuse_too_many_folds <- function(tunecontrol, n_labeled) {
  if (tunecontrol$sampling == "cross" && tunecontrol$cross > n_labeled) {
    fail(
      "There are ", tunecontrol$cross, " folds but only ", n_labeled, " labeled rows with every ",
      "predictor; pass tunecontrol = tune.control(cross = ", n_labeled, ") or fewer."
    )
  }
}
