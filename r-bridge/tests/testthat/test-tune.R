three_folds <- tune.control(cross = 3)

test_that("with no unlabeled rows, tune.s4vm() is tune.svm()", {
  tuned <- function(tuner) {
    set.seed(1)
    tuner(Species ~ ., data = iris, gamma = c(0.01, 1), cost = 1:2, tunecontrol = three_folds)
  }
  ours <- tuned(tune.s4vm)
  fields <- c("best.parameters", "best.performance", "performances", "train.ind")
  expect_equal(ours[fields], tuned(tune.svm)[fields])
  expect_s3_class(ours, "tune")
  expect_output(print(summary(ours)), "Parameter tuning of .s4vm.")
  expect_output(print(ours$best.model), "best.s4vm(x = Species ~ .", fixed = TRUE)
  expect_equal(tuned(best.s4vm)$coefs, ours$best.model$coefs)
})

test_that("only complete labeled rows are scored, and the best model has all the rows", {
  rows <- few_labels(keep = 1:13)
  rows$wet[13] <- NA
  tuned <- tune.s4vm(
    Species ~ ., data = rows, ranges = list(kernel = c("linear", "radial")), n.starts = 5,
    class.weights = c(setosa = 2, virginica = 1), tunecontrol = three_folds
  )
  expect_equal(unname(lengths(tuned$train.ind)), c(8, 8, 8), ignore_attr = TRUE)
  expect_equal(nrow(tuned$performances), 2)
  expect_length(tuned$best.model$transduction, 77)
  expect_error(tune.s4vm(band ~ ., data = bands()), "10 folds but only 4 labeled rows")
})

test_that("validation rows are scored by a fit that had the unlabeled rows", {
  truth <- transform(bands(), band = rep(c("low", "high"), each = 40))
  tuned <- tune.s4vm(
    band ~ ., data = bands(), validation.x = truth, kernel = "linear", cost = 100,
    cost.unlabeled = 1, balance = 0.1, n.separators = 1, random.state = 1,
    tunecontrol = tune.control(sampling = "fix", fix = 1)
  )
  expect_equal(tuned$best.performance, 0)
})

test_that("e1071::tune() takes s4vm, with ranges of text and with `unlabeled`", {
  ranges <- list(kernel = c("linear", "radial"))
  few <- iris[c(1:5, 51:55, 101:105), ]
  by_formula <- tune(
    s4vm, Species ~ ., data = few, unlabeled = iris, n.starts = 5, ranges = ranges,
    tunecontrol = three_folds
  )
  by_matrix <- tune(
    s4vm, few[1:4], few$Species, unlabeled = iris, n.starts = 5, ranges = ranges,
    tunecontrol = three_folds
  )
  expect_length(by_formula$best.model$transduction, 150)
  expect_length(by_matrix$best.model$transduction, 150)
})

test_that("caret trains it, with unlabeled rows and class probabilities", {
  withr::local_envvar(TZ = "UTC")  # or loading caret asks the system, which may complain
  labeled <- c(1:6, 51:56, 101:106)
  set.seed(1)
  trained <- caret::train(
    iris[labeled, 1:4], iris$Species[labeled], unlabeled = iris[-labeled, 1:4], n.starts = 5,
    method = caret_s4vm(), tuneLength = 1,
    trControl = caret::trainControl("cv", number = 2, classProbs = TRUE)
  )
  expect_length(trained$finalModel$transduction, 132)
  expect_gt(mean(predict(trained, iris) == iris$Species), 0.7)
  expect_named(predict(trained, iris, type = "prob"), levels(iris$Species))
  expect_equal(nrow(caret_s4vm()$grid(iris[1:4], len = 3)), 9)
})

test_that("evaluate() reports the gain over draws, fixed by set.seed()", {
  evaluated <- function() {
    set.seed(1)
    evaluate(Species ~ ., iris, n.labeled = c(6, 12), repeats = 3, n.starts = 5, n.jobs = 1)
  }
  result <- evaluated()
  expect_equal(result$table$n.labeled, c(6, 12))
  expect_equal(result$table$svm, c(tapply(result$draws$svm, result$draws$n.labeled, mean)),
               ignore_attr = TRUE)
  expect_identical(evaluated(), result)
  expect_output(print(result), "n.labeled.*p.value.*With 6")
  expect_error(evaluate(iris[1:4], iris$Species, n.labeled = 2), "`n.labeled` must be .* from 3")
  withr::local_pdf(NULL)
  plot(result, xlim = c(0, 100), xaxs = "i")
  expect_equal(par("usr")[1:2], c(0, 100))
})
