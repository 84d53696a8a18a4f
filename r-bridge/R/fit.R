fit_problem <- function(problem, options, na.action, call) {
  if (is.null(options[["type"]]) && is.numeric(problem$y)) caution_if_numbered_classes(problem$y)
  options$type <- choose_type(options[["type"]], problem$y)
  problem$y <- typed_response(problem$y, options$type)
  problem <- apply_na_action(problem, match.fun(na.action))
  dataset <- as_dataset(problem, options$type)
  if (draws_at_random(dataset, options)) options <- with_seed(options)
  fit <- ask_python("fit", dataset = dataset, options = options)

  complete <- setNames(is_complete(problem$x), rownames(problem$x))
  model <- new_s4vm(fit, c(problem$blueprint, list(
    call = call,
    levels = levels(problem$y),
    columns = colnames(problem$x),
    rows = names(complete)[complete],
    unlabeled = complete[is.na(problem$y)],
    n.incomplete = sum(!complete) - sum(!complete[is.na(problem$y)]),
    na.action = omitted_rows(problem, match.fun(na.action))
  )))
  if (isFALSE(options[["fitted"]])) return(model)
  with_fitted(model, take_rows(problem, is_fitted(problem)))
}

# Otherwise R's generator is left alone, so that a script goes on as it would after svm().
draws_at_random <- function(dataset, options) {
  anyNA(dataset$y) || isTRUE(options[["cross"]] > 0) || isTRUE(options[["probability"]])
}

# `na.action` may refuse missing predictors or fill them in. Rows that still lack one are left out.
apply_na_action <- function(problem, na.action) {
  gaps <- which(column_sums(is.na(problem$x)) > 0)
  if (!length(gaps)) return(problem)
  cells <- as.matrix(problem$x[, gaps, drop = FALSE])
  acted <- tryCatch(na.action(cells), error = function(error) {
    fail(
      "Column ", quoted(column_names(problem$x)[gaps]), " has missing values, which `na.action` ",
      "refused: ", conditionMessage(error), "."
    )
  })
  if (identical(dim(acted), dim(cells))) problem$x[, gaps] <- acted
  problem
}

is_fitted <- function(problem) {
  is_complete(problem$x) & (if (is.null(problem$y)) TRUE else !is.na(problem$y))
}

# The rows of the data that have no fitted value, as na.omit() and na.exclude() record them.
omitted_rows <- function(problem, na.action) {
  omitted <- which(setNames(problem$in_data & !is_fitted(problem), rownames(problem$x)))
  how <- if (identical(na.action, stats::na.exclude)) "exclude" else "omit"
  if (length(omitted)) structure(omitted, class = how)
}

with_fitted <- function(model, labeled) {
  if (!is.null(model$baseline)) model$baseline <- with_fitted(model$baseline, labeled)
  predicted <- predict_matrix(model, labeled$x, decision.values = TRUE)
  model$decision.values <- attr(predicted, "decision.values")
  attr(predicted, "decision.values") <- NULL
  model$fitted <- stats::napredict(model$na.action, predicted)
  if (is.numeric(labeled$y)) model$residuals <- labeled$y - predicted
  model
}
