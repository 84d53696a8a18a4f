fit_problem <- function(problem, options, na.action, call) {
  options$type <- choose_type(options[["type"]], problem$y)
  if (identical(options$type, "one-classification")) refuse_assumed_inliers(problem)
  fit_settled(settle_problem(problem, options$type, na.action), options, na.action, call)
}

fit_settled <- function(problem, options, na.action, call) {
  dataset <- as_dataset(problem)
  caution_if_labels_are_lost(problem)
  if (draws_at_random(dataset, options)) options <- with_seed(options)
  fit <- ask_python("fit", dataset = dataset, options = options)
  problem <- with_tuned_texts(problem, fit, names(dataset$texts$texts))
  fit$findings$to.check <- c(as.list(problem$note), fit$findings$to.check)

  complete <- setNames(is_complete(problem$x), rownames(problem$x))
  blueprint <- without_caller(problem$blueprint, problem$data_names, sum(problem$in_data))
  model <- new_s4vm(fit, c(blueprint, list(
    call = call,
    levels = levels(problem$y),
    columns = colnames(problem$x),
    rows = names(complete)[complete],
    unlabeled = complete[is.na(problem$y)],
    n.incomplete = sum(!complete) - sum(!complete[is.na(problem$y)]),
    na.action = omitted_rows(problem, na.action)
  )))
  if (isFALSE(options[["fitted"]])) return(model)
  with_fitted(model, take_rows(problem, is_fitted(problem)))
}

# Otherwise R's generator is left alone, so that a script goes on as it would after svm().
draws_at_random <- function(dataset, options) {
  anyNA(dataset$y) || isTRUE(options[["cross"]] > 0) || isTRUE(options[["probability"]])
}

# One-classification has no response, so it counts every row as labeled.
is_labeled <- function(problem) if (is.null(problem$y)) TRUE else !is.na(problem$y)

is_fitted <- function(problem) is_complete(problem$x) & is_labeled(problem)

refuse_assumed_inliers <- function(problem) {
  if (all(problem$in_data) && !anyNA(problem$y)) return()
  fail(
    "One-classification would take the unlabeled rows for inliers too. Leave them out of the fit ",
    "and predict() them, or label a few negatives and use type = \"C-classification\"."
  )
}

with_fitted <- function(model, labeled) {
  if (!is.null(model$baseline)) model$baseline <- with_fitted(model$baseline, labeled)
  # With 300 classes they would take 360 kB for each row. With no unlabeled rows, svm() has them.
  keeps_values <- !has_many_classes(model) || !length(model$transduction)
  predicted <- predict_matrix(model, labeled$x, decision.values = keeps_values)
  model$decision.values <- attr(predicted, "decision.values")
  attr(predicted, "decision.values") <- NULL
  model$fitted <- stats::napredict(model$na.action, predicted)
  if (is.numeric(labeled$y)) model$residuals <- labeled$y - predicted
  model
}
