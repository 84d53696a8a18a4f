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

# The names that a program may use, in order. An entry that ends in "()" has arguments.
surface <- function() {
  registered <- getNamespaceInfo("s4vm", "S3methods")
  registered <- registered[is.na(registered[, 4]), , drop = FALSE]
  # A saved caret model, parsnip fit or mlr3 learner holds code that calls these.
  held <- c("as_caret_rows", "caret_coding", "shares_by_level", "mlr3_train", "mlr3_predict")
  functions <- Filter(is.function, mget(
    sort(c(getNamespaceExports("s4vm"), unlist(registered[, 3]), held)), asNamespace("s4vm")
  ))
  arguments <- lapply(functions, function(f) as.character(names(formals(f))))

  rows <- cbind(bands(), wet = gl(2, 1, 80))
  model <- s4vm(band ~ ., rows, cross = 2, probability = TRUE, na.action = "impute", n.starts = 5)
  regression <- s4vm(iris[1:3], iris[[4]], cross = 2, probability = TRUE)
  tuned <- tune.s4vm(band ~ ., rows, cost = 1, n.starts = 5, validation.x = rows,
                     tunecontrol = tune.control(sampling = "fix", fix = 1)) |> suppressWarnings()
  result <- evaluate(Species ~ ., iris, n.labeled = 6, repeats = 2, n.starts = 5, n.jobs = 1)
  used <- importance(model, rows)
  checked <- cbind(audit.rows(model, rows, 5), label = "low")
  objects <- list(
    model = model, summary = summary(model), regression = regression, tuned = tuned,
    evaluation = result, importance = used, audit = audit(model, rows, checked)
  )
  parts <- c(
    model = unclass(model)[c("baseline", "separators", "safety", "out.of.fold", "by.class")],
    evaluation = result[c("table", "draws")],
    list(
      model.by.class.table = model$by.class$table, tuned.performances = tuned$performances,
      importance.table = used$table, PAPER = PAPER, caret = caret_s4vm(),
      next.labels = next.labels(model, rows[1:78, ], unlabeled = rows[79:80, ]),
      suspect.labels = suspect.labels(model, rows), label.table = label.table(model, rows),
      predicted = attributes(predict(model, rows, decision.values = TRUE, probability = TRUE))
    )
  )
  c(
    list(exports = sort(getNamespaceExports("s4vm"), method = "radix")),
    list(methods = sort(paste(registered[, 1], registered[, 2], sep = "."), method = "radix")),
    setNames(arguments, paste0(names(arguments), "()")),
    lapply(c(objects, parts), names),
    class = lapply(objects, class)
  )
}
