# The rows that label.table() and the audit speak of: those of the fit, or those of `newdata`.
#
# Either way they are a list of
#   model, x, y   the model, the rows' matrix, and their given labels
#   inferred      the positions of the rows that the model labels
#   in_data       a flag for each row: FALSE if it is one of `unlabeled`
# and of functions for what takes time:
#   labels()      the class codes of the inferred rows
#   infer()       those with their certainty, as new_inferred() makes it
#   unfamiliar()  their scores
#   asked()       the places among them of the first rows of next.labels()

read_labeled <- function(asked, model, data, y, unlabeled, weights, newdata, unseen) {
  needs_data <- is.null(newdata) || !missing(data)
  given <- if (needs_data) {
    read_advised(asked, model, data, y, unlabeled, weights, has_newdata = !is.null(newdata))
  }
  if (is.null(newdata)) {
    if (asked == "audit.rows") refuse_if_unlabeled_are_lost(given$problem, asked)
    return(fitted_rows(given))
  }
  model <- engine_model(model)
  require_classes(model, asked)
  predicted_rows(model, given, newdata, unseen)
}

fitted_rows <- function(given) {
  model <- given$model
  is_inferred <- !is.na(model$transduction)
  codes_of <- function(fit) as_numeric_codes(fit$transduction[is_inferred])
  labels <- function() {
    if (has_fitted_rows(given)) return(codes_of(model))
    fail(
      "These are not the rows that the model was fitted to. Pass the same `data`, `unlabeled` and ",
      "`weights`, after any `subset` and with no label added since. Other rows go in `newdata`."
    )
  }
  infer <- function() {
    codes <- labels()
    certainty <- model[["certainty"]][is_inferred]
    if (is.null(certainty)) certainty <- ask_about("certainty", given, labels = codes)$certainty
    x <- given$problem$x[given$inferred, , drop = FALSE]
    new_inferred(model, x, codes, codes_of(baseline_of(model)), certainty)
  }
  list(
    model = model, x = given$problem$x, y = given$problem$y, inferred = given$inferred,
    in_data = given$problem$in_data, labels = labels, infer = infer,
    unfamiliar = function() ask_about("unfamiliar", given)$score,
    asked = function() ask_about("asked", given)$places
  )
}

# `given` has the rows of the fit, or is NULL.
predicted_rows <- function(model, given, newdata, unseen) {
  check_unseen(unseen)
  x <- advising_on_unseen(new_matrix(model, newdata, unseen = unseen), how_to_pass_unseen())
  refuse_infinite(x)
  caution_if_beyond_range(model, x)
  is_inferred <- is_complete(x)
  complete <- x[is_inferred, , drop = FALSE]
  codes_of <- function(fit) as_numeric_codes(predict_matrix(fit, complete))
  ask <- function(task, ...) ask_about(task, given, new = as_cells(complete), ...)[[1]]
  infer <- function() {
    codes <- codes_of(model)
    plain <- if (has_baseline(model)) codes_of(baseline_of(model))
    if (has_probabilities(model)) {
      shares <- shares_by_level(predict_matrix(model, complete, probability = TRUE), model$levels)
      new_inferred(model, complete, codes, plain, shares[cbind(seq_along(codes), codes + 1)])
    } else if (!is.null(given) && !has_guessing(model)) {
      new_inferred(model, complete, codes, plain, ask("certainty", labels = codes))
    } else {
      new_inferred(model, complete, codes, plain, margins_of(model, complete, codes), TRUE)
    }
  }
  list(
    model = model, x = x, y = factor(rep(NA, nrow(x)), model$levels),
    inferred = unname(which(is_inferred)), in_data = rep(TRUE, nrow(x)),
    labels = function() codes_of(model), infer = infer,
    unfamiliar = function() if (is.null(given)) NA_real_ else ask("unfamiliar"),
    asked = function() numeric()
  )
}

# What Python's audit needs to know of the labels of the rows `x`. `plain` has the baseline's codes,
# or is NULL. `certainty` is each label's probability, or else its margin.
new_inferred <- function(model, x, labels, plain, certainty, is_margin = is_unmeasured(model)) {
  list(
    labels = labels, plain = plain, certainty = certainty, is.margin = is_margin,
    is.guessed = are_guessed(model, x), levels = model$levels, metric = model$settings$metric
  )
}

# A model that Python saved with `rows=False` has lost the plain SVM.
has_baseline <- function(model) has_guessing(model) || !isTRUE(model[["without.rows"]])

# For each row, the decision value for its label against the closest rival.
margins_of <- function(model, x, codes) {
  values <- attr(predict_matrix(model, x, decision.values = TRUE), "decision.values")
  pairs <- utils::combn(model$labels - 1, 2)
  side <- outer(codes, pairs[1, ], "==") - outer(codes, pairs[2, ], "==")
  do.call(pmin, unname(as.data.frame(replace(side * values, side == 0, Inf))))
}
