test_that("a warning has a class for its kind, whether R or Python gives it", {
  few <- iris
  few$Species[-c(1:5, 51:55, 101:105)] <- NA
  expect_warning(s4vm(Species ~ ., cbind(few, same = 1)), class = "s4vm_data_warning")
  expect_warning(s4vm(Species ~ ., iris, predictor = "committee"), class = "s4vm_fit_warning")
  far <- transform(iris, Petal.Width = 100 * Petal.Width)
  expect_warning(predict(s4vm(Species ~ ., few), far), class = "s4vm_drift_warning")
})
