test_that("unlabeled rows move the boundary into the gap, and the model says so", {
  model <- fit_bands(band ~ ., bands())
  truth <- rep(c("low", "high"), each = 40)
  unlabeled <- is.na(bands()$band)
  expect_equal(as.character(model$transduction), truth[unlabeled])
  expect_equal(as.character(predict(model, bands())), truth)
  expect_named(fitted(model), rownames(bands())[!unlabeled])
  expect_named(model$transduction, rownames(bands())[unlabeled])

  n_wrong <- sum(predict(model$baseline, bands()) != truth)
  expect_gt(n_wrong, 5)
  expect_equal(sum(model$baseline$transduction != model$transduction), n_wrong)
  expect_equal(
    model$safety[1:3], list(n.changed = n_wrong, worst.case.gain = n_wrong, fell.back = FALSE)
  )
  expect_equal(model$separators$labels[[1]], unname(model$transduction))
  expect_equal(model$SV, scale(bands()[1:2])[model$index, ], ignore_attr = TRUE)
  expect_output(print(model), paste("Unlabeled rows: 76, of which", n_wrong))
  expect_no_match(capture_output(print(model)), "New rows")
  fallen <- replace(model, "safety", list(replace(model$safety, "fell.back", TRUE)))
  expect_output(print(fallen), "New rows get the plain SVM's answer")
  expect_output(print(summary(model)), paste("Of 76 unlabeled rows,", n_wrong))
})

test_that("missing responses, blank ones and `unlabeled` all mean the same", {
  rows <- bands()[order(is.na(bands()$band)), ]
  expected <- fit_bands(band ~ ., rows)
  apart <- fit_bands(band ~ ., rows[1:30, ], unlabeled = transform(rows[31:80, 2:1], band = "low"))
  expect_same_fit(apart, expected)
  expect_equal(apart$transduction, expected$transduction)
  expect_same_fit(fit_bands(rows[1:4, 1:2], rows$band[1:4], unlabeled = rows[-(1:4), ]), expected)

  blank <- transform(rows, band = ifelse(is.na(band), c("", " "), as.character(band)))
  expect_equal(decisions(fit_bands(band ~ ., blank), rows), decisions(expected, rows))
  expect_equal(fit_bands(factor(band) ~ ., blank)$levels, c("high", "low"))
})

test_that("an unlabeled row that lacks a predictor gets a label, or else keeps its place", {
  rows <- bands()
  rows$along[2] <- NA
  expect_equal(as.character(fit_bands(band ~ ., rows)$transduction[1:3]), rep("low", 3))
  model <- fit_bands(band ~ ., rows, na.action = na.omit)
  expect_equal(as.character(model$transduction[1:3]), c("low", NA, "low"))
  expect_equal(as.character(model$separators$labels[1:3, 1]), c("low", NA, "low"))
})

test_that("set.seed() fixes the result", {
  objectives <- function(seed) {
    set.seed(seed)
    s4vm(Species ~ ., few_labels(), n.starts = 10)$separators$objective
  }
  expect_identical(objectives(1), objectives(1))
  expect_false(identical(objectives(1), objectives(2)))
})

test_that("tibbles and sparse matrices give the same model as their plain forms", {
  expect_same_fit(fit_bands(band ~ ., tibble::as_tibble(bands())), fit_bands(band ~ ., bands()))

  x <- as.matrix(bands()[1:2])
  x[c(3, 80), ] <- 0
  sparse <- Matrix::Matrix(x, sparse = TRUE)
  expected <- decisions(fit_bands(x, bands()$band, scale = FALSE), x)
  model <- fit_bands(sparse, bands()$band)
  expect_s4_class(model$SV, "matrix.csr")
  for (rows in list(x, sparse, SparseM::as.matrix.csr(x))) {
    expect_equal(decisions(model, rows), expected, tolerance = 1e-3)
  }
  expect_equal(c(decisions(model, sparse[3, , drop = FALSE])), -model$rho)
  expect_equal(c(cbind(1, x) %*% coef(model)), c(expected), tolerance = 1e-3)

  ranged <- fit_bands(sparse[1:76, ], bands()$band[1:76], unlabeled = x[77:80, ], scale = "range")
  expect_equal(unname(predict(ranged, x)[-c(5, 6, 75, 76)]), unname(ranged$transduction))
})

test_that("a numeric response beside unlabeled rows follows its type", {
  numbered <- transform(bands(), band = 10 * as.integer(band))
  warnings <- capture_warnings(model <- s4vm(band ~ ., numbered, type = "eps-regression"))
  expect_match(warnings, "labeled rows alone", all = FALSE)
  expect_equal(model$transduction, predict(model, numbered)[is.na(numbered$band)])
  expect_equal(levels(fit_bands(band ~ ., numbered, type = "C")$transduction), c("10", "20"))
})

test_that("one-classification refuses to take unlabeled rows for inliers", {
  expect_error(s4vm(iris[1:50, 1:4], unlabeled = iris), "label a few negatives")
  expect_error(s4vm(band ~ ., bands(), type = "one"), "label a few negatives")
  expect_silent(s4vm(iris[1:50, 1:4]))
})

test_that("PAPER and update() work, and a table in the call is not printed", {
  model <- do.call(s4vm, c(list(band ~ ., data = bands(), n.starts = 5), PAPER))
  expect_equal(range(model$x.scale[[1]] + model$x.scale[[2]]), range(sapply(bands()[1:2], max)))
  expect_output(print(model), "data = `<data.frame>`", fixed = TRUE)
  expect_equal(update(model, data = bands(), cost = 7)$cost, 7)
})
