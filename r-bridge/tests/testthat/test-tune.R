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
  expect_warning(regexp = "1 labeled row is left out", tuned <- tune.s4vm(
    Species ~ ., data = rows, ranges = list(kernel = c("linear", "radial")), n.starts = 5,
    class.weights = c(setosa = 2, virginica = 1), tunecontrol = three_folds, na.action = na.omit
  ))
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
  plain <- fit_bands(band ~ ., bands())$baseline
  expect_equal(tuned$performances$baseline.error, mean(predict(plain, truth) != truth$band))
  withr::local_pdf(NULL)
  plot(tuned)
  expect_gt(par("usr")[4], tuned$performances$baseline.error)
})

test_that("a validation response may read a constant from outside the data", {
  limit <- 5
  tuned <- tune.s4vm(Petal.Length > limit ~ Petal.Width, data = iris, validation.x = iris[1:50, ],
                     tunecontrol = tune.control(sampling = "fix")) |> suppressWarnings()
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

test_that("e1071::tune() on data with gaps points to tune.s4vm()", {
  expect_error(
    tune(s4vm, Species ~ ., data = few_labels(), tunecontrol = three_folds), "Use tune.s4vm()"
  )
})

test_that("class weights are tried from a list, whether or not it has names", {
  weights <- list(even = c(setosa = 1, virginica = 1), skewed = c(setosa = 1, virginica = 0.001))
  errors <- function(...) {
    set.seed(1)
    tuned <- tune.s4vm(Species ~ ., data = iris, ..., tunecontrol = three_folds)
    expect_output(print(summary(tuned)), "3-fold")
    tuned$performances$error
  }
  expected <- c(errors(class.weights = weights$even), errors(class.weights = weights$skewed))
  expect_gt(expected[2], expected[1] + 0.2)
  expect_equal(errors(class.weights = weights), expected)
  expect_equal(errors(class.weights = unname(weights)), expected)
  expect_equal(errors(ranges = list(class.weights = weights)), expected)
  expect_equal(errors(class.weights = as.list(weights$skewed)), expected[2])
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
  expect_identical(as.data.frame(result), result$table)
  withr::local_pdf(NULL)
  plot(result)
  expect_equal(range(par("usr")[3:4], 0, result$table$low, result$table$high), par("usr")[3:4])
  plot(result, xlim = c(0, 100), xaxs = "i")
  expect_equal(par("usr")[1:2], c(0, 100))
})

test_that("the plot has a cell for each setting, and e1071's plots remain", {
  set.seed(1)
  tuned <- function(...) tune.s4vm(Species ~ ., data = iris, ..., tunecontrol = three_folds)
  grid <- tuned(cost = c(1, 10, 1000), gamma = c(0.1, 1))
  withr::local_pdf(NULL)
  plot(grid)
  expect_equal(par("usr"), c(0.5, 2.5, 0.5, 3.5))
  expect_no_error(plot(grid, transform.x = log10, transform.y = log10))
  expect_no_error(plot(grid, type = "perspective"))
  expect_no_error(plot(tuned(ranges = list(kernel = c("linear", "radial")))))
  expect_no_error(plot(tuned()))
})

test_that("a regression and a bootstrap are scored as tune.svm() scores them", {
  errors <- function(tuner) {
    set.seed(1)
    control <- tune.control(sampling = "boot", nboot = 3, sampling.aggregate = median)
    tuner(mpg ~ ., data = mtcars, cost = c(1, 4), tunecontrol = control)$performances[1:3]
  }
  expect_equal(errors(tune.s4vm), errors(tune.svm), tolerance = 0.01)
})

test_that("`random` draws some of the values of one parameter", {
  set.seed(1)
  control <- tune.control(random = 2, cross = 2)
  tuned <- tune.s4vm(Species ~ ., data = iris, cost = 2^(0:5), tunecontrol = control)
  expect_named(tuned$performances, c("cost", "error", "dispersion"))
  expect_length(intersect(tuned$performances$cost, 2^(0:5)), 2)
  expect_equal(tuned$best.parameters, data.frame(cost = tuned$best.model$cost), ignore_attr = TRUE)
})

test_that("an integer64 in an option is its number", {
  big <- bit64::as.integer64
  expect_same_fit(
    s4vm(Species ~ ., iris, gamma = big(2), class.weights = list(virginica = big(9))),
    s4vm(Species ~ ., iris, gamma = 2, class.weights = c(virginica = 9))
  )
  errors <- function(gamma) {
    set.seed(1)
    tune.s4vm(Species ~ ., data = iris, gamma = gamma, tunecontrol = three_folds)$performances$error
  }
  expect_equal(errors(big(c(1, 50))), errors(c(1, 50)))
})
