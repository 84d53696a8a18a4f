# What a saved model gives its user, for the rows that were saved beside it.
answers_of <- function(model, rows) {
  has_shares <- model$compprob && !is.null(model$levels)
  list(
    predicted = predict(model, rows, decision.values = TRUE, probability = has_shares),
    plain = predict(model$baseline, rows, decision.values = TRUE),
    fitted = fitted(model),
    residuals = residuals(model),
    coef = if (model$kernel == 0) coef(model),
    transduction = model$transduction,
    separators = model$separators,
    safety = model$safety,
    explanation = summary(model)$explanation,
    accuracies = model$accuracies
  )
}

# The same, with what the second release added.
second_answers_of <- function(model, rows) {
  c(answers_of(model, rows), unclass(model)[c("search.kernel", "out.of.fold", "by.class", "fills")])
}
