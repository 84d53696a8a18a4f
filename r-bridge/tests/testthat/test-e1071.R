# With no unlabeled rows, s4vm() is svm().

expect_like_svm <- function(..., newdata) {
  ours <- s4vm(..., tolerance = 1e-7)
  theirs <- svm(..., tolerance = 1e-7)
  expect_equal(
    predict(ours, newdata, decision.values = TRUE),
    predict(theirs, newdata, decision.values = TRUE),
    tolerance = 1e-4
  )
  fields <- c(
    "type", "kernel", "cost", "degree", "gamma", "coef0", "nu", "epsilon", "sparse", "scaled",
    "x.scale", "y.scale", "nclasses", "labels", "nSV", "tot.nSV", "index", "SV", "rho", "coefs",
    "fitted", "decision.values", "na.action"
  )
  for (field in fields) {
    expect_equal(ours[[field]], theirs[[field]], tolerance = 1e-3, label = field)
  }
}

test_that("every kernel gives svm()'s model, with predictors of every kind", {
  for (kernel in c("linear", "poly", "radial", "sigmoid")) {
    expect_like_svm(Species ~ ., data = mixed(), kernel = kernel, newdata = mixed())
  }
})

test_that("every type gives svm()'s model", {
  expect_like_svm(Species ~ ., data = mixed(), type = "nu-c", nu = 0.3, newdata = mixed())
  expect_like_svm(Petal.Width ~ ., data = mixed(), newdata = mixed())
  expect_like_svm(Petal.Width ~ ., data = mixed(), type = "nu-r", newdata = mixed())
  novel <- s4vm(~ ., data = iris[1:50, 1:4])
  expect_equal(
    predict(novel, iris[51:150, ]), predict(svm(~ ., data = iris[1:50, 1:4]), iris[51:150, ])
  )
})

test_that("a formula may call any function, and what it learns is kept for new rows", {
  halve <- function(x) x / 2
  power <- 2
  formula <- Species ~ poly(Petal.Length, 2) + halve(Sepal.Width) * soil + I(Petal.Width^power) +
    scale(Sepal.Length):wet
  expect_like_svm(formula, data = mixed(), newdata = mixed()[c(3, 50, 70), ])
})

test_that("a factor keeps the contrasts that it was given", {
  rows <- mixed()
  contrasts(rows$size) <- contr.sum(3)
  expected <- svm(Species ~ soil + size + Petal.Width, rows)$SV
  expect_equal(s4vm(Species ~ soil + size + Petal.Width, rows)$SV, expected)
  model <- quick_s4vm(Species ~ soil + size + Petal.Width, rows[1:9, ], unlabeled = mixed())
  expect_equal(colnames(model$SV), colnames(expected))
})

test_that("scaling, class weights and missing predictors work as in svm()", {
  gappy <- mixed()
  gappy$Sepal.Width[c(2, 40)] <- NA
  expect_warning(expect_like_svm(Species ~ ., data = gappy, newdata = mixed()), "left out")
  expect_warning(padded <- fitted(s4vm(Species ~ ., gappy, na.action = na.exclude)), "left out")
  expect_equal(unname(which(is.na(padded))), c(2, 40))
  expect_like_svm(Species ~ ., data = iris, scale = c(TRUE, FALSE, TRUE, FALSE), newdata = iris)
  expect_like_svm(Species ~ ., data = iris, class.weights = c(virginica = 5), newdata = iris)
  expect_like_svm(Species ~ ., data = iris, class.w = table(iris$Species) / 9, newdata = iris)
  expect_error(s4vm(Species ~ ., gappy, na.action = na.fail), "'Sepal.Width' has missing values")
})

test_that("subset is evaluated in the data, or where it was written", {
  expect_same_fit(
    s4vm(Species ~ ., iris, subset = Sepal.Length > 5), s4vm(Species ~ ., iris[iris[[1]] > 5, ])
  )
  formula <- Species ~ .
  fit_without <- function(dropped) s4vm(formula, iris, subset = -dropped)
  expect_same_fit(fit_without(1:50), s4vm(Species ~ ., iris[-(1:50), ]))
  expect_same_fit(s4vm(iris[1:4], iris[[5]], subset = 51:150), fit_without(1:50))
  expect_error(s4vm(formula, iris, subset = 100:200), "`subset` asks for rows")
})

test_that("matrices, vectors and variables outside any data frame work as in svm()", {
  expect_like_svm(as.matrix(iris[1:4]), iris$Species, newdata = as.matrix(iris[1:4]))
  x <- seq(0.1, 5, by = 0.1)
  y <- log(x)
  expect_equal(predict(s4vm(x, y), x), predict(svm(x, y), x), tolerance = 1e-3)
  expect_equal(fitted(s4vm(y ~ x)), fitted(svm(y ~ x)), tolerance = 1e-3)
  expect_equal(residuals(s4vm(y ~ x)), y - fitted(s4vm(y ~ x)))
  expect_same_fit(s4vm(iris$Species ~ iris$Petal.Width), s4vm(Species ~ Petal.Width, iris))
})

test_that("the calls of e1071's vignette give its predictions and leave the generator alone", {
  analyse <- function(fit) {
    set.seed(7)
    glass <- mlbench_data("Glass")
    held_out <- sample(nrow(glass), 71)
    classifier <- fit(Type ~ ., data = glass[-held_out, ], cost = 100, gamma = 1)
    ozone <- mlbench_data("Ozone")[-3]
    later <- sample(nrow(ozone), 122)
    regression <- fit(V4 ~ ., data = na.omit(ozone[-later, ]), cost = 1000, gamma = 1e-4)
    list(
      predict(classifier, glass[held_out, -10]), predict(regression, na.omit(ozone[later, ])[-3])
    )
  }
  expect_equal(analyse(s4vm), analyse(svm), tolerance = 1e-3)
})

test_that("print, summary, coef and write.svm agree with svm()'s", {
  two <- droplevels(iris[51:150, ])
  ours <- s4vm(Species ~ ., two, kernel = "linear", tolerance = 1e-7)
  theirs <- svm(Species ~ ., two, kernel = "linear", tolerance = 1e-7)
  expect_equal(coef(ours), coef(theirs), tolerance = 1e-4)
  lines <- function(x) grep("^$|svm\\(|s4vm\\(", capture.output(x), value = TRUE, invert = TRUE)
  expect_equal(lines(ours), lines(theirs))
  expect_equal(setdiff(lines(summary(theirs)), lines(summary(ours))), character())
  header <- function(model) {
    files <- replicate(2, tempfile())
    write.svm(model, files[1], files[2])
    grep("^rho", readLines(files[1], 7), value = TRUE, invert = TRUE)
  }
  expect_equal(header(ours), header(theirs))
  expect_error(coef(s4vm(Species ~ ., two)), "only for a linear kernel")
})

test_that("cross and probability fill e1071's fields", {
  model <- s4vm(Species ~ ., mixed(), cross = 3, prob = TRUE)
  expect_equal(mean(model$accuracies), model$tot.accuracy)
  predicted <- predict(model, mixed(), probability = TRUE)
  shares <- attr(predicted, "probabilities")
  expect_equal(colnames(shares), c("virginica", "setosa", "versicolor"))
  expect_equal(unname(rowSums(shares)), rep(1, 90))
  expect_gt(mean(shares[cbind(rownames(shares), as.character(mixed()$Species))]), 0.7)

  regression <- s4vm(Petal.Width ~ ., iris, cross = 3, probability = TRUE)
  expect_output(print(summary(regression)), "Sigma: .*Total Mean Squared Error: 0.0")
  expect_equal(predict(regression, iris, probability = TRUE), fitted(regression))
  expect_warning(predict(s4vm(Species ~ ., iris), iris, probability = TRUE), "no probabilities")
})
