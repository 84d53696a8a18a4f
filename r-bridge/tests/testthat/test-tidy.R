test_that("tidy() counts by class, or gives a hyperplane's coefficients", {
  rows <- bands()
  linear <- fit_bands(band ~ ., rows)
  expect_equal(with(generics::tidy(linear), setNames(estimate, term)), coef(linear))

  model <- readRDS(test_path("format-2", "probabilities.rds"))
  tidied <- generics::tidy(model)
  expect_s3_class(tidied, "tbl_df")
  expect_equal(tidied$n.support[model$labels], model$nSV)
  expect_equal(setNames(tidied$n.inferred, tidied$class), c(table(model$transduction)))
  expect_equal(sum(tidied$n.changed), 8)
  expect_equal(nrow(generics::tidy(s4vm(mpg ~ ., mtcars))), 1)
})

test_that("glance() has one row, with the same columns for any model", {
  model <- readRDS(test_path("format-2", "probabilities.rds"))
  both <- rbind(generics::glance(model), generics::glance(s4vm(mpg ~ ., mtcars, kernel = "lin")))
  expect_equal(both$kernel, c("radial", "linear"))
  expect_equal(both$n.unlabeled, c(42, 0))
  expect_equal(both$n.changed, c(8, 0))
  expect_equal(both$tot.accuracy, c(model$tot.accuracy, NA))
})

test_that("augment() keeps every row, and adds its predictions", {
  model <- s4vm(Species ~ ., iris, probability = TRUE, random.state = 1)
  rows <- transform(iris[c(1, 51, 101), ], Sepal.Width = c(3, NA, 3))
  augmented <- generics::augment(model, new_data = rows)
  expect_named(augmented, c(names(iris), ".pred_class", paste0(".pred_", levels(iris$Species))))
  expect_equal(augmented$.pred_class, iris$Species[c(1, NA, 101)])
  expect_equal(augmented$.pred_setosa > 0.8, c(TRUE, NA, FALSE))
  regression <- s4vm(mpg ~ ., mtcars)
  expect_equal(generics::augment(regression, mtcars)$.pred, unname(fitted(regression)))
  expect_error(generics::augment(model), "pass them as `data`")
})
