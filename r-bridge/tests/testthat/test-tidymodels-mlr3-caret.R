# The modelling packages keep the defaults of s4vm(), and what it leaves out of a saved model.

test_that("caret, parsnip and mlr3 give the labels of s4vm()", {
  # mlr3 sorts the columns.
  rows <- few_labels(iris[c(3, 4, 1, 2, 5)], c(1:3, 51:53, 101:103))
  known <- !is.na(rows$Species)
  rows <- rbind(rows[known, ], rows[!known, ])
  direct <- s4vm(Species ~ ., rows, random.state = 1, predictor = "committee")
  expected <- unname(predict(direct, iris))
  spec <- parsnip::set_engine(parsnip::svm_rbf("classification"), "s4vm", random.state = 1)
  expect_identical(predict(parsnip::fit(spec, Species ~ ., rows), iris)$.pred_class, expected)
  learner <- mlr3::lrn("classif.s4vm", unlabeled = rows[-(1:9), ], random.state = 1)
  learner$train(mlr3::as_task_classif(rows[1:9, ], "Species"))
  expect_identical(learner$predict_newdata(iris)$response, expected)
  trained <- caret::train(
    rows[1:9, 1:4], rows$Species[1:9], unlabeled = rows[-(1:9), 1:4], random.state = 1,
    method = caret_s4vm(), tuneGrid = data.frame(cost = 1, gamma = 0.25),
    trControl = caret::trainControl("none")
  )
  expect_identical(predict(trained, iris), expected)
})

test_that("a text gets the cost that s4vm() gives it", {
  mail <- tickets(30, 30)[c("body", "topic")]
  spec <- parsnip::svm_rbf("classification", "s4vm")
  expect_equal(parsnip::fit(spec, topic ~ ., mail)$fit$cost, 10)
  learner <- mlr3::lrn("classif.s4vm")$train(mlr3::as_task_classif(mail, "topic"))
  expect_equal(learner$model$cost, 10)
})

test_that("parsnip's mode says that whole numbers beside unlabeled rows are a regression", {
  rows <- transform(mtcars, gear = replace(gear, 1:8, NA))
  spec <- parsnip::svm_rbf("regression", "s4vm")
  expect_warning(fitted <- parsnip::fit(spec, gear ~ wt + hp, rows), "labeled rows alone")
  expect_identical(type_of(fitted$fit), "eps-regression")
  expect_error(s4vm(gear ~ wt + hp, rows), "type")
})

test_that("resample_labeled() keeps copies together, but not rows that are equal by chance", {
  thrice <- labeled_thrice()
  sizes <- function(rows, key) c(table(rows[[key]][!is.na(rows$y)]))
  for (split in resample_labeled(thrice, "y", v = 3)$splits) {
    expect_setequal(sizes(rsample::assessment(split), "X1"), 3)
    expect_equal(nrow(rsample::analysis(split)), 90)
  }
  parts <- resample_labeled(thrice, "y", rsample::initial_validation_split, unlabeled = FALSE)
  parts <- list(rsample::training(parts), rsample::validation(parts), rsample::testing(parts))
  expect_equal(unname(unlist(lapply(parts, sizes, "X1"))), rep(3, 30))

  mail <- with(tickets(40, 40), data.frame(y = topic, body, labeler = rep(1:2, each = 40)))
  held_out <- rsample::assessment(resample_labeled(mail, "y", v = 2)$splits[[1]])
  expect_setequal(sizes(held_out, "body"), 2)

  survey <- data.frame(a = gl(2, 1, 40), b = gl(2, 2, 40), y = gl(2, 20))
  expect_equal(nrow(resample_labeled(survey, "y", v = 10)), 10)
})

test_that("the model inside a fit of caret, parsnip or mlr3 holds no variable of the caller", {
  password <- secret()
  rows <- cbind(iris, note = secret())
  quiet <- caret::trainControl("none", returnData = FALSE)
  train <- function(...) {
    caret::train(
      ..., method = caret_s4vm(), tuneGrid = data.frame(cost = 1, gamma = 1), trControl = quiet
    )
  }
  trained <- train(Species ~ Petal.Width + Sepal.Width, iris, unlabeled = rows[1:9, ], n.starts = 5)
  expect_false(holds_secret(trained$finalModel))
  expect_false(holds_secret(trained$modelInfo))

  squared <- function(x) x^2
  spec <- parsnip::svm_rbf("classification", engine = "s4vm")
  expect_false(holds_secret(parsnip::fit(spec, Species ~ squared(Petal.Width), rows)$fit))

  mail <- tickets(45)[c("topic", "body")]
  learner <- mlr3::lrn(
    "classif.s4vm", unlabeled = cbind(mail[-(1:9), ], note = secret()), text.columns = "body",
    text.model = function(texts) cbind(1, nchar(texts))
  )
  expect_false(holds_secret(learner$train(mlr3::as_task_classif(mail[1:9, ], "topic"))$model))
})
