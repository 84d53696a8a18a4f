test_that("a model carries its format, and one without is upgraded from the first", {
  model <- s4vm(Species ~ ., iris)
  expect_identical(c(model$format.version, model$baseline$format.version), c(5L, 5L))
  first <- readRDS(test_path("format-1", "formula.rds"))
  expect_null(first$format.version)
  expect_identical(upgraded(first)$baseline$format.version, 5L)
  classes <- attr(upgraded(first)$terms, "dataClasses")
  expect_identical(classes, c(Species = "factor", attr(first$terms, "dataClasses")))
  expect_identical(upgraded(upgraded(first)), upgraded(first))
})

test_that("a model from a later version is refused by every method", {
  model <- s4vm(Species ~ ., iris)
  model$format.version <- 6L
  for (method in list(predict, fitted, print, summary, coef, plot)) {
    expect_error(method(model), "has format 6.*up to 5. Install a newer", class = "s4vm_error")
  }
})

test_that("the variables that a fit is told of stay in the model, for advice to send again", {
  problem <- list(
    x = unname(as.matrix(iris[1:4])), y = as.integer(iris$Species) - 1, scalable = rep(TRUE, 4),
    columns = names(iris)[1:4], levels = levels(iris$Species), weights = NULL, groups = NULL,
    rows = 1:150
  )
  told <- list(
    kind = c("vector", "vector"), start = c(0, 2), stop = c(2, 4), n.sentence.columns = c(0, 0),
    n.score.columns = c(0, 0)
  )
  about <- list(levels = problem$levels, columns = problem$columns, unlabeled = logical())
  fit_to <- function(dataset) {
    new_s4vm(ask_python("fit", dataset = dataset, options = list(type = "C-classification")), about)
  }
  expect_identical(fit_to(c(problem, list(variables = told)))[["variables"]], told)
  expect_null(fit_to(problem)[["variables"]])
})

test_that("an older model that Python saved without its rows is known to lack the plain SVM", {
  model <- s4vm(Species ~ ., iris)
  model$format.version <- 3L
  expect_true(has_baseline(upgraded(model)))
  model$safety$reason <- "This model was saved with `rows=False`, which keeps only the rows."
  expect_false(has_baseline(upgraded(model)))
})
