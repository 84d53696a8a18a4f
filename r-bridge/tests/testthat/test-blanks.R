gappy <- few_labels()
gappy$Sepal.Width[c(2, 40)] <- NA
gappy$soil[c(3, 41)] <- NA
gappy$site[c(4, 42)] <- c("", NA)
gappy$wet[c(5, 43)] <- NA

impute <- function(...) quick_s4vm(..., na.action = "impute")

# Four classes that `a` and `b` tell apart in part, and a `queue` that is mostly the class.
survey <- function(seed = 1, n = 400) {
  withr::local_seed(seed)
  codes <- sample(0:3, n, TRUE, 1:4)
  queue <- ifelse(runif(n) < 0.85, codes, sample(0:3, n, TRUE))
  data.frame(
    y = letters[codes + 16], a = rnorm(n, codes %% 2, 0.6), b = rnorm(n, codes %/% 2, 0.6),
    shop = sample(c("east", "west"), n, TRUE), queue = letters[queue + 11]
  )
}

with_50_labels <- function(rows) replace(rows, "y", list(replace(rows$y, -(1:50), NA)))

test_that("with unlabeled rows every row gets a label, and without them svm() is matched", {
  model <- expect_silent(quick_s4vm(Species ~ ., gappy))
  expect_false(anyNA(c(model$transduction, predict(model, gappy))))
  expect_length(fitted(model), 12)
  expect_same_fit(quick_s4vm(gappy[-5], gappy$Species), model)
  expect_same_fit(quick_s4vm(Species ~ ., gappy[1:12, ], unlabeled = gappy[-(1:12), ]), model)
  expect_setequal(first.labels(Species ~ ., gappy[1:10, ], n = 10)$row, 1:10)
  rows <- transform(iris, Sepal.Width = replace(Sepal.Width, 2, NA))
  expect_warning(model <- s4vm(Species ~ ., rows), "1 labeled row is left out")
  expect_equal(model$rho, svm(Species ~ ., rows)$rho, tolerance = 1e-3)
})

test_that("a polynomial gets the median of all rows", {
  formula <- Species ~ poly(Sepal.Width, 2) + Petal.Width
  by_hand <- gappy
  by_hand$Sepal.Width[c(2, 40)] <- median(gappy$Sepal.Width, na.rm = TRUE)
  model <- quick_s4vm(formula, gappy)
  expect_same_fit(model, quick_s4vm(formula, by_hand))
  expect_equal(decisions(model, gappy[2:5, ]), decisions(model, by_hand[2:5, ]))
})

test_that("a number that only labeled rows have costs little more than its column", {
  rows <- transform(survey(), y = ifelse(a + b > 1.2, "p", "q"))
  rows$score <- replace(8 * (rows$y == "p") + rows$a, -(1:50), NA)
  few <- with_50_labels(rows)
  score <- function(labels) mean(labels == rows$y[-(1:50)])
  without <- score(impute(y ~ a + b, few)$transduction)
  models <- list(impute(y ~ a + b + score, few), impute(few[c("a", "b", "score")], few$y))
  expect_same_fit(models[[1]], models[[2]])
  for (model in c(models, list(impute(y ~ a + b + shop + I(score / 2), few)))) {
    expect_gt(score(model$transduction), without - 0.08)
    expect_gt(score(predict(model, rows[-(1:50), ])), without - 0.08)
  }
})

test_that("the formula sees the blanks", {
  rows <- transform(survey(), y = c("told", "withheld"), a = a + c(0, NA))
  model <- impute(y ~ is.na(a) + b, with_50_labels(rows))
  expect_gt(mean(model$transduction == rows$y[-(1:50)]), 0.98)
  expect_gt(mean(predict(model, rows) == rows$y), 0.98)
})

test_that("a blank or unseen level costs no more than its column", {
  few <- with_50_labels(survey())
  model <- impute(y ~ ., few)
  new <- survey(2)
  without <- mean(predict(impute(y ~ . - queue, few), new) == new$y)
  for (cell in c(NA, "new")) {
    predicted <- predict(model, transform(new, queue = cell), unseen = "ignore")
    expect_gt(mean(predicted == new$y), without - 0.03)
  }
})

test_that("blanks that go with a class still tell it", {
  rows <- transform(survey(), y = c("smokes", "does not"), queue = replace(queue, 1:200 * 2, NA))
  expect_gt(mean(quick_s4vm(y ~ ., with_50_labels(rows))$transduction == rows$y[-(1:50)]), 0.98)
})

test_that("matrices, sparse matrices, matrix columns and dates are filled too", {
  x <- cbind(as.matrix(mixed()[1:18, 1:2]), rare = rep(c(0, 0, 5), 6))
  x[cbind(c(1, 2, 3), 1:3)] <- NA
  filled <- apply(x, 2, function(column) replace(column, is.na(column), median(column, TRUE)))
  y <- mixed()$Species[1:18]
  expected <- decisions(s4vm(filled, y, scale = FALSE), filled)
  sparse <- Matrix::Matrix(x, sparse = TRUE)
  expect_equal(decisions(impute(x, y, scale = FALSE), x), expected)
  expect_equal(decisions(impute(sparse, y, scale = FALSE), sparse), expected, tolerance = 1e-3)
  expect_equal(decisions(impute(y ~ x, scale = FALSE), x), expected)
  days <- data.frame(day = .Date(x[, 1]), x[, 2:3])
  expect_equal(decisions(impute(y ~ day + ., days, scale = FALSE), days), expected)
  expect_error(impute(cbind(x, none = NA), y), "'none' has no values")
  expect_error(impute(Species ~ ., cbind(gappy, none = "")), "'none' has no values")
})

test_that("rows outside `subset` do not shape the fills", {
  expect_equal(
    impute(Species ~ Sepal.Width + Petal.Width, gappy, subset = 1:30)$fills,
    lapply(gappy[1:30, c(2, 4)], median, na.rm = TRUE)
  )
})

test_that("a saved model fills blanks with no Python", {
  model <- impute(Species ~ ., gappy)
  file <- withr::local_tempfile()
  saveRDS(list(model = model, rows = gappy[2:5, ]), file)
  output <- output_of(RETICULATE_PYTHON = "/no/python", bquote({
    saved <- readRDS(.(file))
    cat("classes:", paste(predict(saved$model, saved$rows)))
  }))
  expected <- predict(model, gappy[2:5, ])
  expect_false(anyNA(expected))
  expect_match(output, paste(c("classes:", paste(expected)), collapse = " "))
})

test_that("leaving out a labeled row gets a warning that names \"impute\"", {
  expect_warning(
    quick_s4vm(Species ~ ., gappy, na.action = na.omit),
    "4 labeled rows are left out for a missing 'Sepal.Width', 'soil'.*na.action = \"impute\""
  )
  expect_silent(quick_s4vm(Species ~ ., gappy[-(2:5), ], na.action = "omit"))
  expect_error(s4vm(Species ~ ., gappy[2:5, ]), "No labeled row is left.*\"impute\"")
  expect_error(s4vm(Species ~ ., gappy, na.action = "fail"), "'soil'.* has missing values")
  expect_error(s4vm(Species ~ ., gappy, na.action = "imput"), "`na.action` must be \"impute\"")
  expect_error(predict(s4vm(Species ~ ., iris), iris, na.action = "impute"), "fit it with")
})

test_that("in a few rows, a logical that a function needs is filled with its commoner value", {
  formula <- Species ~ Petal.Width + as.numeric(wet)
  rows <- transform(gappy[1:18, ], wet = replace(wet, 1:4 * 2, TRUE))
  filled <- transform(rows, wet = wet %in% c(TRUE, NA))
  expect_same_fit(impute(formula, rows), quick_s4vm(formula, filled))
})

test_that("tuning and evaluation impute too", {
  evaluated <- function(rows, ...) {
    evaluate(Species ~ ., rows, n.labeled = 6, repeats = 2, n.starts = 5, random.state = 1, ...)
  }
  expect_silent(evaluated(gappy))
  expect_warning(evaluated(gappy, na.action = "omit"), "4 labeled rows are left out")
  tuned <- tune.s4vm(
    Species ~ ., data = gappy, n.starts = 10, random.state = 1,
    tunecontrol = tune.control(cross = 2)
  ) |> suppressWarnings()  # folds this small may not beat a constant
  expect_same_fit(tuned$best.model, quick_s4vm(Species ~ ., gappy))
})

test_that("real tables with blanks and a tenth of their labels get a prediction for every row", {
  for (name in c("Soybean", "HouseVotes84")) {
    rows <- mlbench_data(name)
    truth <- rows$Class
    rows$Class[-seq(1, nrow(rows), by = 10)] <- NA
    predicted <- predict(quick_s4vm(Class ~ ., rows), rows)
    expect_false(anyNA(predicted))
    expect_gt(mean(predicted == truth), 0.2 + max(prop.table(table(truth))))
  }
})

test_that("`unseen` gives a row with a new level no prediction, or one with a known level", {
  model <- quick_s4vm(Species ~ Petal.Width * soil + size + site, few_labels())
  rows <- transform(mixed()[1:4, ], soil = as.character(soil), size = as.character(size))
  known <- decisions(model, rows)
  as_each_soil <- decisions(model, transform(rows[c(2, 2, 2), ], soil = c("sand", "loam", "clay")))
  rows$soil[2] <- "peat"
  rows$size[3] <- "XL"
  values <- function(unseen) {
    attr(predict(model, rows, decision.values = TRUE, unseen = unseen), "decision.values")
  }
  expect_error(values("error"), "'soil' has the level 'peat'.*unseen = \"missing\".*\"ignore\"")
  expect_equal(values("missing"), known * c(1, NA, NA, 1))
  expect_equal(values("ignore")[c(1, 4), ], known[c(1, 4), ])
  # At one of the surrogate's own rows, a distance is the root of a rounding error.
  expect_lt(min(dist(rbind(values("ignore")[2, ], as_each_soil))[1:3]), 1e-6)
  expect_error(values("skip"), "`unseen` must be")
})
