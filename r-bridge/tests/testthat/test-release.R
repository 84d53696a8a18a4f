# What the first release promised. Adding passes; removing or reordering fails.

words <- function(...) strsplit(paste(...), " ")[[1]]

expect_keeps <- function(actual, released) {
  expect_identical(intersect(actual, released), released)
}

released_formals <- list(
  best.s4vm = words("x tunecontrol ..."),
  caret_s4vm = character(),
  evaluate = words("x y data n.labeled repeats ... unlabeled"),
  install_s4vm = words("source python"),
  s4vm = words("x ..."),
  tune.s4vm = words(
    "x y data degree gamma coef0 cost nu class.weights epsilon ... ranges unlabeled na.action",
    "validation.x validation.y tunecontrol"
  )
)

released_methods <- list(
  "coef s4vm" = words("object ..."),
  "fitted s4vm" = words("object ..."),
  "plot s4vm" = words("x data formula fill grid slice symbolPalette svSymbol dataSymbol ..."),
  "plot s4vm_evaluation" = words("x ..."),
  "predict s4vm" = words("object newdata decision.values probability ... na.action"),
  "print s4vm" = words("x ..."),
  "print s4vm_evaluation" = words("x ..."),
  "print summary.s4vm" = words("x ..."),
  "s4vm default" = words(
    "x y scale type kernel degree gamma coef0 cost nu class.weights cachesize tolerance epsilon",
    "shrinking cross probability fitted ... unlabeled subset na.action"
  ),
  "s4vm formula" = words("formula data ... unlabeled subset na.action"),
  "summary s4vm" = words("object ..."),
  "summary s4vm_evaluation" = words("object ...")
)

# Arguments before the dots may be given by position, so a new one cannot come among them.
expect_keeps_formals <- function(f, released) {
  actual <- as.character(names(formals(f)))
  expect_keeps(actual, released)
  positional <- seq_len(match("...", c(released, "...")) - 1)
  expect_identical(actual[positional], released[positional])
}

test_that("the exports and methods keep their arguments, in order", {
  expect_identical(
    setdiff(c(names(released_formals), "PAPER"), getNamespaceExports("s4vm")), character()
  )
  for (name in names(released_formals)) {
    expect_keeps_formals(getExportedValue("s4vm", name), released_formals[[name]])
  }
  registered <- getNamespaceInfo("s4vm", "S3methods")
  registered <- setNames(registered[, 3], paste(registered[, 1], registered[, 2]))
  for (name in names(released_methods)) {
    expect_keeps_formals(getFromNamespace(registered[[name]], "s4vm"), released_methods[[name]])
  }
})

test_that("the arguments that pass through the dots are still taken", {
  expect_s3_class(exact = TRUE, class = c("s4vm", "svm.formula", "svm"), s4vm(
    band ~ ., bands(), cost.unlabeled = 1, balance = 0.1, class.prior = c(low = 0.5, high = 0.5),
    risk.aversion = 2, search = "sampling", n.starts = 5, n.separators = 2, search.rows = 50,
    random.state = 1, n.jobs = 1, progress = FALSE
  ))
})

test_that("a model keeps its fields, in order", {
  shared <- words(
    "call levels columns n.incomplete na.action type kernel cost degree gamma coef0 nu epsilon",
    "scaled x.scale y.scale SV index rho coefs compprob"
  )
  model <- fit_bands(band ~ ., cbind(bands(), wet = gl(2, 1, 80)), cross = 2, probability = TRUE)
  fields <- c(words("terms xlevels contrasts prototype"), shared, words(
    "probA probB accuracies tot.accuracy nclasses labels nSV sigma tot.nSV sparse transduction",
    "baseline separators safety explanation decision.values fitted"
  ))
  expect_keeps(names(model), fields)
  expect_keeps(names(summary(model)), fields)
  expect_keeps(names(model$baseline), setdiff(fields, c("baseline", "separators")))
  expect_keeps(names(model$separators), words("labels objective weight"))
  expect_keeps(names(model$safety), words("n.changed worst.case.gain fell.back reason"))

  regression <- s4vm(iris[1:3], iris[[4]], cross = 2, probability = TRUE)
  expect_s3_class(regression, c("s4vm", "svm"), exact = TRUE)
  expect_keeps(names(regression), c(shared, words(
    "sigma MSE tot.MSE scorrcoeff nclasses labels nSV probA probB tot.nSV sparse transduction",
    "baseline safety explanation decision.values fitted residuals"
  )))
  predicted <- predict(model, cbind(bands(), wet = "1"), decision.values = TRUE, probability = TRUE)
  expect_keeps(names(attributes(predicted)), words("decision.values probabilities"))
})

test_that("the other results keep their fields, in order", {
  tuned <- tune.s4vm(Species ~ ., data = iris, cost = 1:2, tunecontrol = tune.control(cross = 2))
  expect_s3_class(tuned, "tune")
  expect_keeps(names(tuned), words(
    "best.parameters best.performance method nparcomb train.ind sampling performances best.model"
  ))
  expect_keeps(names(tuned$performances), words("cost error dispersion"))

  result <- evaluate(Species ~ ., iris, n.labeled = 6, repeats = 2, n.starts = 5, n.jobs = 1)
  expect_s3_class(result, "s4vm_evaluation")
  expect_keeps(names(result), words("table draws verdict report"))
  expect_keeps(
    names(result$table), words("n.labeled svm s4vm gain low high p.value wins ties losses effect")
  )
  expect_keeps(names(result$draws), words("n.labeled draw svm s4vm"))

  expect_keeps(names(PAPER), words("cost cost.unlabeled balance scale gamma"))
  expect_keeps(
    names(caret_s4vm()), words("label library type parameters grid fit predict prob levels sort")
  )
})

for (name in c("formula", "sparse", "regression")) {
  test_that(paste("a", name, "model of the first release opens whole"), {
    model <- readRDS(test_path("format-1", paste0(name, ".rds")))
    gives <- readRDS(test_path("format-1", paste0(name, "-gives.rds")))
    expect_gt(length(unique(gives$answers$predicted)), 1)
    expect_equal(answers_of(model, gives$rows), gives$answers)
    expect_output(print(model), paste("Number of Support Vectors: ", model$tot.nSV))
    expect_output(print(summary(model)), "Unlabeled rows:")
  })
}
