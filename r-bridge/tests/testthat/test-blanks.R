gappy <- few_labels()
gappy$Sepal.Width[c(2, 40)] <- NA
gappy$soil[c(3, 41)] <- NA
gappy$site[c(4, 42)] <- c("", NA)
gappy$wet[c(5, 43)] <- NA

with_level <- function(column, levels) {
  factor(replace(as.character(column), column %in% c("", NA), "(missing)"), c(levels, "(missing)"))
}

by_hand <- transform(
  gappy,
  Sepal.Width = replace(Sepal.Width, c(2, 40), median(Sepal.Width, na.rm = TRUE)),
  soil = with_level(soil, levels(soil)),
  site = with_level(site, c("north", "south")),
  wet = with_level(wet, c("FALSE", "TRUE"))
)

impute <- function(...) quick_s4vm(..., na.action = "impute")

# The decision values of a model for rows that are already coded.
values_at <- function(model, x) attr(predict_matrix(model, x, TRUE), "decision.values")

test_that("\"impute\" fills with the median of all rows or a last level, before any function", {
  for (formula in c(Species ~ ., Species ~ poly(Sepal.Width, 2) + factor(site) + soil + wet)) {
    model <- impute(formula, gappy)
    expected <- quick_s4vm(formula, by_hand)
    expect_same_fit(model, expected)
    expect_equal(model$columns, expected$columns)
    expect_equal(decisions(model, gappy[2:5, ]), decisions(expected, by_hand[2:5, ]))
    expect_same_fit(impute(formula, gappy[1:12, ], unlabeled = gappy[-(1:12), ]), expected)
  }
  expect_same_fit(impute(gappy[-5], gappy$Species), quick_s4vm(Species ~ ., by_hand))
})

test_that("a blank where the fit had none gets the median, or no level", {
  model <- impute(Species ~ ., few_labels())
  expect_same_fit(model, quick_s4vm(Species ~ ., few_labels()))
  rows <- transform(mixed()[2, ], Petal.Width = NA, soil = NA, size = "", wet = NA, site = NA)
  x <- new_matrix(model, mixed()[2, ])
  x[, -(1:3)] <- 0
  x[, "Petal.Width"] <- median(mixed()$Petal.Width)
  expect_equal(decisions(model, rows), values_at(model, x))
  expect_error(predict(model, transform(rows, soil = "peat")), "'soil' has the level 'peat'")
})

test_that("matrices, sparse matrices, matrix columns and dates are filled too", {
  x <- cbind(as.matrix(mixed()[1:2]), rare = rep(c(0, 0, 5), 30))
  x[cbind(c(1, 2, 3), 1:3)] <- NA
  filled <- apply(x, 2, function(column) replace(column, is.na(column), median(column, TRUE)))
  y <- mixed()$Species
  expected <- decisions(s4vm(filled, y, scale = FALSE), filled)
  sparse <- Matrix::Matrix(x, sparse = TRUE)
  expect_equal(decisions(impute(x, y, scale = FALSE), x), expected)
  expect_equal(decisions(impute(sparse, y, scale = FALSE), sparse), expected, tolerance = 1e-3)
  expect_equal(decisions(impute(y ~ x, scale = FALSE), x), expected)
  days <- data.frame(day = .Date(x[, 1]), x[, 2:3])
  expect_equal(decisions(impute(days, y, scale = FALSE), days), expected)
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
  expected <- predict(quick_s4vm(Species ~ ., by_hand), by_hand[2:5, ])
  expect_match(output, paste(c("classes:", paste(expected)), collapse = " "))
})

test_that("leaving out a labeled row gets a warning that names \"impute\"", {
  expect_warning(
    quick_s4vm(Species ~ ., gappy),
    "4 labeled rows are left out for a missing 'Sepal.Width', 'soil'.*na.action = \"impute\""
  )
  expect_silent(quick_s4vm(Species ~ ., gappy[-(2:5), ], na.action = "omit"))
  expect_error(s4vm(Species ~ ., gappy[2:5, ]), "No labeled row is left.*\"impute\"")
  expect_error(s4vm(Species ~ ., gappy, na.action = "fail"), "'soil'.* has missing values")
  expect_error(s4vm(Species ~ ., gappy, na.action = "imput"), "`na.action` must be \"impute\"")
  expect_error(predict(s4vm(Species ~ ., iris), iris, na.action = "impute"), "fit it with")
})

test_that("a logical that a function needs is filled with its commoner value", {
  formula <- Species ~ Petal.Width + as.numeric(wet)
  rows <- transform(gappy, wet = replace(wet, 1:20 * 2, TRUE))
  filled <- transform(rows, wet = wet %in% c(TRUE, NA))
  expect_same_fit(impute(formula, rows), quick_s4vm(formula, filled))
})

test_that("tuning and evaluation impute too", {
  evaluated <- function(rows, ...) {
    evaluate(Species ~ ., rows, n.labeled = 6, repeats = 2, n.starts = 5, random.state = 1, ...)
  }
  expect_equal(evaluated(gappy, na.action = "impute"), evaluated(by_hand))
  expect_warning(evaluated(gappy), "4 labeled rows are left out")
  tuned <- tune.s4vm(
    Species ~ ., data = gappy, na.action = "impute", n.starts = 10, random.state = 1,
    tunecontrol = tune.control(cross = 2)
  ) |> suppressWarnings()  # folds this small may not beat a constant
  expect_same_fit(tuned$best.model, quick_s4vm(Species ~ ., by_hand))
})

test_that("real tables with blanks and a tenth of their labels get a prediction for every row", {
  for (name in c("Soybean", "HouseVotes84")) {
    rows <- mlbench_data(name)
    truth <- rows$Class
    rows$Class[-seq(1, nrow(rows), by = 10)] <- NA
    predicted <- predict(impute(Class ~ ., rows), rows)
    expect_false(anyNA(predicted))
    expect_gt(mean(predicted == truth), 0.2 + max(prop.table(table(truth))))
  }
})

test_that("`unseen` gives a row with a new level no prediction, or one without the level", {
  model <- quick_s4vm(Species ~ Petal.Width * soil + size + site, few_labels())
  rows <- transform(mixed()[1:4, ], soil = as.character(soil), size = as.character(size))
  x <- new_matrix(model, rows)
  rows$soil[2] <- "peat"
  rows$size[3] <- "XL"
  values <- function(unseen) {
    attr(predict(model, rows, decision.values = TRUE, unseen = unseen), "decision.values")
  }
  expect_error(values("error"), "'soil' has the level 'peat'.*unseen = \"missing\".*\"ignore\"")
  expect_equal(values("missing"), values_at(model, x) * c(1, NA, NA, 1))
  x[2, grep("soil", colnames(x))] <- x[3, grep("size", colnames(x))] <- 0
  expect_equal(values("ignore"), values_at(model, x))
  expect_error(values("skip"), "`unseen` must be")
})
