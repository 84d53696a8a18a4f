test_that("a model carries its format, and one without is upgraded from the first", {
  model <- s4vm(Species ~ ., iris)
  expect_identical(c(model$format.version, model$baseline$format.version), c(4L, 4L))
  first <- readRDS(test_path("format-1", "formula.rds"))
  expect_null(first$format.version)
  expect_identical(upgraded(first)$baseline$format.version, 4L)
  classes <- attr(upgraded(first)$terms, "dataClasses")
  expect_identical(classes, c(Species = "factor", attr(first$terms, "dataClasses")))
  expect_identical(upgraded(upgraded(first)), upgraded(first))
})

test_that("a model from a later version is refused by every method", {
  model <- s4vm(Species ~ ., iris)
  model$format.version <- 5L
  for (method in list(predict, fitted, print, summary, coef, plot)) {
    expect_error(method(model), "has format 5.*up to 4. Install a newer", class = "s4vm_error")
  }
})
