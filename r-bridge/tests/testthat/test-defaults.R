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

test_that("a text with no unlabeled rows gets the cost that suits it, by every way in", {
  mail <- tickets(30, 30)[c("body", "topic")]
  expect_equal(s4vm(topic ~ text(body), mail)$cost, 10)
  expect_equal(s4vm(mail["body"], mail$topic)$cost, 10)
  expect_equal(s4vm(mail["body"], mail$topic, cost = 1)$cost, 1)
  spec <- parsnip::svm_rbf("classification", "s4vm")
  expect_equal(parsnip::fit(spec, topic ~ ., mail)$fit$cost, 10)
  learner <- mlr3::lrn("classif.s4vm")$train(mlr3::as_task_classif(mail, "topic"))
  expect_equal(learner$model$cost, 10)
})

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

# Thirty rows of noise, each labeled three times alike, and thirty that have no label.
noise <- withr::with_seed(1, data.frame(matrix(rnorm(600), 60), y = gl(2, 1, 60)))
thrice <- rbind(noise[rep(1:30, 3), ], transform(noise[31:60, ], y = NA))

test_that("cross, tuning and evaluate() never score a row on a fit that saw its copy", {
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

test_that("resample_labeled() keeps copies together, but not rows that are equal by chance", {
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

test_that("new rows in another unit get a warning that says so, even within the range", {
  sales <- withr::with_seed(1, data.frame(price = exp(rnorm(400, 7)), age = rnorm(400, 40)))
  priced <- s4vm(sales, sales$price > 1000)
  in_unit <- function(factor) predict(priced, transform(sales, price = price * factor))
  expect_warning(in_unit(0.25), "In 'price', .* about 0.25 times .* unit")
  expect_warning(in_unit(100), "In 'price', .* unit")
  expect_no_warning(in_unit(1.2))
  expect_no_warning(predict(priced, sales[1, ]))
})

test_that("parsnip's mode says that whole numbers beside unlabeled rows are a regression", {
  rows <- transform(mtcars, gear = replace(gear, 1:8, NA))
  fitted <- parsnip::fit(parsnip::svm_rbf("regression", "s4vm"), gear ~ wt + hp, rows)
  expect_identical(type_of(fitted$fit), "eps-regression")
  expect_error(s4vm(gear ~ wt + hp, rows), "type")
})
