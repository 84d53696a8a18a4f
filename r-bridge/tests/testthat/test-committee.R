rows <- few_labels()
model <- s4vm(Species ~ ., rows, random.state = 1)

test_that("the committee's classes, probabilities and decision values agree", {
  rows$Sepal.Width[20] <- NA
  predicted <- predict(model, rows, decision.values = TRUE, probability = TRUE)
  shares <- attr(predicted, "probabilities")
  expect_identical(colnames(shares)[max.col(shares, "first")], as.character(predicted))
  expect_false(anyNA(predicted))
  values <- attr(predicted, "decision.values")
  expect_identical(colnames(values), colnames(decisions(model$baseline, rows)))
  expect_equal(values[, "virginica/setosa"], log(shares[, "virginica"] / shares[, "setosa"]))
  expect_equal(predict(model, rows, type = "prob"), shares[, model$levels])
  expect_equal(predict(model, rows[30, ], type = "prob")[1, ], shares[30, model$levels])
  expect_length(predict(model, rows[0, ], decision.values = TRUE, probability = TRUE), 0)
})

test_that("the committee follows the inferred labels, and the model's SVM is the plain one", {
  labels <- model$transduction
  followed <- function(fit) mean(predict(fit, rows[-(1:12), ]) == labels)
  expect_gt(followed(model), followed(model$baseline))
  expect_same_fit(model, model$baseline)
  expect_identical(fitted(model), predict(model, rows[1:12, ]))
})

test_that("`predictor` goes through cross, tuning and the advice, and is checked", {
  crossed <- s4vm(Species ~ ., rows, predictor = "committee", cross = 3, random.state = 1)
  expect_identical(predict(crossed, rows), predict(model, rows))
  tuned <- tune.s4vm(
    Species ~ ., data = rows, ranges = list(predictor = c("committee", "svm")),
    tunecontrol = tune.control(cross = 3)
  )
  expect_false(anyNA(tuned$performances$error))
  expect_identical(label.table(model, rows)$label[-(1:12)], unname(model$transduction))
  expect_match(rownames(importance(model, mixed())$table)[1], "Petal")
  expect_error(s4vm(Species ~ ., rows, predictor = "forest"), "`predictor` must be")
  expect_warning(s4vm(Species ~ ., iris, predictor = "committee"), "`predictor` is ignored")
})

test_that("a saved committee predicts with no Python", {
  file <- withr::local_tempfile(fileext = ".rds")
  saveRDS(list(model, rows, predict(model, rows, type = "prob")), file)
  output <- output_of(bquote({
    saved <- readRDS(.(file))
    same <- all.equal(predict(saved[[1]], saved[[2]], type = "prob"), saved[[3]])
    cat("same:", same, "reticulate:", isNamespaceLoaded("reticulate"))
  }))
  expect_match(output, "same: TRUE reticulate: FALSE")
})

test_that("rows beyond the range that the model has seen get a warning by column", {
  rows$day <- as.Date("2025-01-01") + seq_len(90) %% 30
  dated <- s4vm(Species ~ . + day, rows, na.action = na.omit)
  later <- transform(rows, day = day + 60)
  expect_warning(predict(dated, later), "90 of 90 rows .* in 'day', so.*the unit is the same")
  later$Sepal.Width[1:40] <- 9
  later$wet[90] <- NA
  expect_warning(predict(dated, later, type = "prob"), "89 of 89 .*'day', and many in 'Sepal.Width'")
  expect_no_warning(predict(dated, rows))
  expect_no_warning(predict(dated, later[1, ]))

  x <- Matrix::Matrix(as.matrix(iris[1:3]), sparse = TRUE)
  regression <- s4vm(x, iris$Petal.Width)
  x[1:50, 2] <- 0
  expect_warning(predict(regression, x), "50 of 150 .*'Sepal.Width'.*fit again\\.$")
})

test_that("over 100 classes get e1071's decision values, under every kernel", {
  x <- matrix(rnorm(606), 202)
  y <- factor(rep(101:1, 2))
  for (kernel in svm_kernels) {
    many <- s4vm(x, y, kernel = kernel, coef0 = 0.5, fitted = FALSE)
    expect_equal(decisions(many, x[1:3, ]), decisions(`class<-`(many, "svm"), x[1:3, ]),
                 ignore_attr = "dimnames")
  }
  expect_identical(colnames(decisions(many, x[1, ]))[c(1, 5050)], c("101/100", "2/1"))
})

test_that("300 classes learn from unlabeled rows, and 301 are refused", {
  centers <- matrix(rnorm(3010, sd = 20), 301)
  classes <- rep(1:301, 3)
  x <- centers[classes, ] + rnorm(9030)
  y <- factor(replace(classes, -(1:602), NA))
  expect_error(s4vm(x, y), "300")
  kept <- classes <= 300
  many <- s4vm(x[kept, ], droplevels(y[kept]), predictor = "committee")
  expect_gt(mean(predict(many, centers[1:300, ]) == 1:300), 0.95)
  expect_lt(object.size(many), 3e7)
})

test_that("the vote by matrix products is e1071's", {
  x <- matrix(rnorm(900), 300)
  y <- factor(sample(5, 300, replace = TRUE), c(3, 1, 5, 2, 4)) # noise, so that votes are tied
  for (kernel in svm_kernels) {
    for (rows in list(x, Matrix::Matrix(x * (x > 0), sparse = TRUE))) {
      model <- s4vm(rows[1:100, ], y[1:100], kernel = kernel, scale = FALSE)
      voted <- model$labels[s4vm:::voted_classes(model, rows)]
      expect_identical(voted, as.integer(predict(model, rows)))
    }
  }
})
