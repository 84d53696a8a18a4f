# 30 patients with five near-identical rows each, and a class that no column tells.
patients <- withr::with_seed(1, data.frame(
  matrix(rnorm(120), 30)[rep(1:30, each = 5), ] + rnorm(600, sd = 0.01),
  id = rep(paste0("p", 1:30), each = 5), y = rep(sample(gl(2, 15)), each = 5)
))
churn <- withr::with_seed(2, data.frame(
  a = rnorm(200) + rep(c(0, 2), c(172, 28)), b = rnorm(200),
  y = factor(rep(c("no", "yes"), c(172, 28)))
))

test_that("the committee's weights are named, heaviest first", {
  weights <- quick_s4vm(Species ~ ., few_labels(), gamma = "scale")$search.kernel
  expect_equal(sum(weights), 1)
  expect_false(is.unsorted(-weights) || is.null(names(weights)))
  expect_null(quick_s4vm(Species ~ ., few_labels(), search.kernel = "same")$search.kernel)
})

test_that("a wild row is named as R names it", {
  rows <- few_labels()[1:5]
  rows$Sepal.Width[40] <- 9999
  rows$Sepal.Width[20] <- NA
  fit <- function(...) quick_s4vm(..., na.action = na.omit)
  expect_warning(model <- fit(Species ~ ., rows), "label: '114'")
  expect_match(unlist(model$findings), all = FALSE, "label: '114'")
  expect_warning(fit(unname(as.matrix(rows[1:4])), rows$Species), "label: '40'")
  expect_warning(fit(Species ~ ., `rownames<-`(rows, paste0("r", 1:90))), "label: 'r40'")
})

test_that("a code for missing is left out or named, and rounding is no spread", {
  rows <- few_labels()[1:5]
  coded <- function(n) within(rows, Sepal.Width[tail(which(is.na(Species)), n)] <- -999)
  expect_warning(quick_s4vm(Species ~ ., coded(18)), "18 unlabeled rows took no part")
  expect_warning(quick_s4vm(Species ~ ., coded(40)), "-999 is in 40 rows.*make it missing")
  rows$level <- c(0.3, 0.1 + 0.2)
  expect_warning(model <- quick_s4vm(Species ~ ., rows), "Constant columns.*'level'")
  expect_equal(model$scaled, c(TRUE, TRUE, TRUE, TRUE, FALSE))
})

test_that("balanced weights are svm()'s with the same numbers, and the report is by class", {
  model <- s4vm(y ~ ., churn, metric = "balanced_accuracy", cross = 4, probability = TRUE,
                random.state = 1)
  expected <- svm(y ~ ., churn, class.weights = 100 / table(churn$y))
  expect_equal(decisions(model, churn), decisions(expected, churn), tolerance = 0.01)
  expect_same_fit(s4vm(y ~ ., churn, class.weights = "balanced"), model)
  held <- model$out.of.fold
  expect_named(held, c("fold", "true", "predicted", "probability.no", "probability.yes"))
  expect_equal(list(held$true, sort(unique(held$fold))), list(churn$y, 1:4))
  recall <- c(tapply(held$true == held$predicted, held$true, mean))
  expect_equal(model$by.class$table$recall, unname(recall))
  expect_equal(model$tot.accuracy, 100 * mean(recall))
  expect_output(print(summary(model)), "Total Balanced Accuracy.*yes +28.*\"no\" would score 50")
  expect_type(s4vm(churn[1:2], cross = 2)$out.of.fold$predicted, "logical")
})

test_that("no group is split, and a named column is no predictor", {
  fit <- function(...) s4vm(..., cross = 5, cost = 100, gamma = 2, random.state = 1)
  expect_gt(fit(y ~ . - id, patients)$tot.accuracy, 95)
  model <- fit(y ~ ., patients, groups = "id")
  expect_lt(model$tot.accuracy, 70)
  expect_true(all(tapply(model$out.of.fold$fold, patients$id, sd) == 0))
  expect_length(predict(model, patients[1:4]), 150)
  long <- 2^53 - as.integer(factor(patients$id))
  expect_equal(fit(patients[1:4], patients$y, groups = long)$out.of.fold, model$out.of.fold)
  expect_equal(fit(patients[1:5], patients$y, groups = "id")$out.of.fold, model$out.of.fold)

  tuned <- tune.s4vm(y ~ ., data = patients, cost = 100, groups = "id", random.state = 1) |>
    suppressWarnings()
  expect_gt(tuned$best.performance, 0.3)
  for (rows in tuned$train.ind) expect_true(all(table(patients$id[rows]) == 5))
  result <- evaluate(y ~ ., patients, n.labeled = 75, repeats = 2, groups = "id", cost = 100,
                     random.state = 1)
  expect_lt(result$table$svm, 70)
})

test_that("a weight is so many copies of a row, and 0 drops the label", {
  rows <- transform(churn, w = rep(1:2, 100))
  fit <- function(...) s4vm(..., scale = FALSE, tolerance = 1e-6)
  copies <- svm(y ~ ., churn[rep(1:200, rows$w), ], scale = FALSE, tolerance = 1e-6)
  for (model in list(fit(y ~ ., rows, weights = "w"), fit(churn[1:2], churn$y, weights = rows$w))) {
    expect_equal(decisions(model, churn), decisions(copies, churn), tolerance = 1e-3)
  }
  kept <- 11:200
  expect_same_fit(fit(y ~ ., churn, weights = rows$w, subset = kept),
                  fit(y ~ ., rows[kept, ], weights = "w"))
  dropped <- quick_s4vm(Species ~ ., mixed(), weights = rep(1:0, c(12, 78)))
  expect_same_fit(dropped, quick_s4vm(Species ~ ., few_labels()))
  expect_length(dropped$transduction, 78)
  expect_same_fit(dropped, quick_s4vm(
    Species ~ ., cbind(mixed()[1:12, ], w = 1), unlabeled = mixed()[-(1:12), ], weights = "w"
  ))
})

test_that("weights and groups that cannot be used are refused, with R's row names", {
  fit <- function(...) s4vm(Species ~ ., mixed(), ...)
  expect_error(fit(weights = c(-1, rep(1, 89))), "row 101 has -1")
  expect_error(fit(weights = c(NA, rep(1, 89))), "row 101 has none")
  expect_error(fit(weights = 1:3), "each of the 90 rows, not 3")
  expect_error(fit(weights = "soil"), "must be numbers")
  expect_error(fit(groups = "ward"), "'ward', which is not in the data")
  expect_error(fit(groups = c("", rep("a", 89))), "lacks row 101")
  expect_error(tune.s4vm(y ~ ., data = churn, ranges = list(weights = 1)), "cannot be tuned")
})

test_that("tuning scores the pooled held-out rows, as `cross` gives them", {
  rows <- churn[seq(1, 200, 4), ]
  held <- s4vm(y ~ ., rows, metric = "balanced_accuracy", cross = 50)$out.of.fold
  counts <- table(held$true, held$predicted)
  error <- function(error.fun) {
    tuned <- tune.s4vm(y ~ ., data = rows, metric = "balanced_accuracy",
                       tunecontrol = tune.control(cross = 50, error.fun = error.fun))
    tuned$best.performance
  }
  withr::local_options(warn = -1)
  expect_equal(error(NULL), 1 - mean(diag(counts) / rowSums(counts)))
  expect_equal(error("f1"), 1 - 2 * counts[2, 2] / (sum(counts[2, ]) + sum(counts[, 2])))
  expect_equal(error(function(true, predicted) sum(true == "yes" & predicted == "no")),
               counts[2, 1] / 50)
  expect_error(error("recall"), "`error.fun` must be a function")
})

test_that("a winner that is no better than a constant gets advice that works", {
  tuned <- function(...) {
    set.seed(1)
    tune.s4vm(y ~ ., data = churn, cost = 0.02, ..., tunecontrol = tune.control(cross = 3))
  }
  expect_warning(tuned(), 'always answering "no".*`metric` to "balanced_accuracy"')
  expect_lt(expect_silent(tuned(metric = "balanced_accuracy"))$best.performance, 0.45)
})

test_that("caret's case weights are `weights`", {
  withr::local_envvar(TZ = "UTC")
  weights <- rep(c(1, 5), 100)
  trained <- caret::train(
    churn[1:2], churn$y, weights = weights, method = caret_s4vm(),
    tuneGrid = data.frame(cost = 1, gamma = 0.5), trControl = caret::trainControl("none")
  )
  expect_same_fit(trained$finalModel, s4vm(churn[1:2], churn$y, weights = weights))
})
