# What a fit does when it is given nothing but its data.

glass <- mlbench_data("Glass")
few <- transform(glass, Type = replace(Type, -seq(1, 214, by = 7), NA))
model <- s4vm(Type ~ ., few, random.state = 1)

test_that("the committee answers for new rows, with probabilities", {
  chosen <- s4vm(Type ~ ., few, random.state = 1, predictor = "committee")
  expect_identical(predict(model, glass), predict(chosen, glass))
  expect_equal(unname(rowSums(predict(model, glass, type = "prob"))), rep(1, 214))
})

test_that("a row has one label", {
  expect_gt(model$safety$n.changed, 10)
  expect_lt(mean(predict(model, few[is.na(few$Type), ]) != model$transduction), 0.01)
})

test_that("a linear model keeps the coefficients by which it predicts, and has probabilities", {
  rows <- bands()
  linear <- s4vm(band ~ ., rows, kernel = "linear", scale = FALSE)
  by_hand <- cbind(1, as.matrix(rows[1:2])) %*% coef(linear)
  expect_equal(c(by_hand), c(decisions(linear, rows)))
  shares <- predict(linear, rows, type = "prob")
  expect_identical(colnames(shares)[max.col(shares)], as.character(predict(linear, rows)))
})

test_that("coef() and write.svm() refuse a model that its SVM does not describe", {
  linear <- s4vm(band ~ ., bands(), kernel = "linear", predictor = "committee")
  expect_error(coef(linear), "committee predicts.*`predictor` set to \"svm\"")
  expect_named(generics::tidy(linear), c("class", "n.support", "n.inferred", "n.changed"))
  file <- withr::local_tempfile()
  expect_error(write.svm(linear, file, file), "committee predicts.*`predictor` set to \"svm\"")
  expect_false(file.exists(file))
})

test_that("set.seed() fixes the labels", {
  labels <- function() withr::with_seed(7, s4vm(Type ~ ., few)$transduction)
  expect_identical(labels(), labels())
})

test_that("a text with no unlabeled rows gets the cost that suits it", {
  mail <- tickets(30, 30)[c("body", "topic")]
  expect_equal(s4vm(topic ~ text(body), mail)$cost, 10)
  expect_equal(s4vm(mail["body"], mail$topic)$cost, 10)
  expect_equal(s4vm(mail["body"], mail$topic, cost = 1)$cost, 1)
})

test_that("cross, tuning and evaluate() never score a row on a fit that saw its copy", {
  thrice <- labeled_thrice()
  expect_lt(quick_s4vm(y ~ ., thrice, cost = 100, cross = 3)$tot.accuracy, 75)
  tuned <- suppressWarnings(tune.s4vm(
    y ~ ., data = thrice, cost = 100, n.starts = 5, random.state = 1,
    tunecontrol = tune.control(cross = 3, best.model = FALSE)
  ))
  for (rows in tuned$train.ind) expect_setequal(table((rows - 1) %% 30), 3)
  expect_gt(tuned$best.performance, 0.25)
  scored <- evaluate(y ~ ., thrice, n.labeled = 60, repeats = 2, cost = 100, random.state = 1)
  expect_lt(scored$table$svm, 75)
})

test_that("new rows in another unit get a warning that says so, even within the range", {
  sales <- withr::with_seed(1, data.frame(price = exp(rnorm(400, 7)), age = rnorm(400, 40)))
  priced <- s4vm(sales, sales$price > 1000)
  in_unit <- function(factor) predict(priced, transform(sales, price = price * factor))
  expect_warning(in_unit(0.25), "In 'price', .* about 0.25 times .* unit")
  expect_warning(in_unit(100), "In 'price', .* unit")
  expect_no_warning(in_unit(1.2))
  expect_no_warning(predict(priced, sales[1, ]))
})
