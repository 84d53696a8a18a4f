withr::local_package("mlr3")
lgr::get_logger("mlr3")$set_threshold("warn")

labeled <- mixed()[37:54, ]
others <- mixed()[-(37:54), ]
task <- as_task_classif(labeled, target = "Species")

test_that("the learner passes mlr3's own tests", {
  withr::local_package("checkmate")
  helpers <- new.env(parent = globalenv())  # where data.table takes its own syntax
  for (file in dir(system.file("testthat", package = "mlr3"), "^helper", full.names = TRUE)) {
    sys.source(file, helpers)
  }
  learner <- lrn("classif.s4vm")
  helpers$expect_learner(learner, task)
  set.seed(1)
  result <- helpers$run_autotest(learner)
  expect_true(result, info = result$error)
  apart <- c("x", "y", "epsilon", "cross", "probability", "fitted", "subset", own_options)
  result <- helpers$run_paramtest(learner, s4vm.default, apart, "train")
  expect_true(result, info = result$error)
})

test_that("the learner is s4vm() with the unlabeled rows", {
  learner <- lrn(
    "classif.s4vm", unlabeled = others, cost = 5, n.starts = 10, random.state = 1,
    predict_type = "prob", unseen = "ignore"
  )$train(task)
  features <- task$feature_names
  expected <- quick_s4vm(
    labeled[features], labeled$Species, unlabeled = others, cost = 5, probability = TRUE,
    na.action = "impute"
  )
  expect_same_fit(learner$model, expected)
  expect_length(learner$model$transduction, 72)
  rows <- transform(others, site = "east")
  shares <- attr(predict(expected, rows, probability = TRUE, unseen = "ignore"), "probabilities")
  expect_equal(learner$predict_newdata(rows)$prob, `rownames<-`(shares[, task$class_names], NULL))
})

test_that("mlr3tuning tunes it", {
  learner <- lrn(
    "classif.s4vm", unlabeled = others, n.starts = 5, gamma = paradox::to_tune(c(0.1, 100))
  )
  set.seed(1)
  tuned <- mlr3tuning::tune(mlr3tuning::tnr("grid_search"), task, learner, rsmp("cv", folds = 2))
  expect_equal(tuned$archive$n_evals, 2)
  expect_equal(tuned$result_learner_param_vals$gamma, 0.1)
})

test_that("a pipeline, which would not transform the unlabeled rows, is refused", {
  piped <- function(...) {
    as_learner(mlr3pipelines::`%>>%`(mlr3pipelines::po("pca"), lrn("classif.s4vm", ...)))
  }
  expect_error(piped(unlabeled = others)$train(task), "would not transform the rows in `unlabeled`")
  expect_s3_class(piped()$train(task)$base_learner()$model, "s4vm")
})

test_that("a task's weights are `weights`", {
  weighted <- as_task_classif(cbind(labeled, w = 1:18 / 9), target = "Species")
  weighted$set_col_roles("w", "weights_learner")
  expected <- s4vm(labeled[task$feature_names], labeled$Species, weights = 1:18 / 9)
  expect_same_fit(lrn("classif.s4vm")$train(weighted)$model, expected)
})
