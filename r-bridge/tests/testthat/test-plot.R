model <- fit_bands(band ~ ., bands())

# The words on the page.
plotted <- function(...) {
  file <- withr::local_tempfile()
  withr::with_pdf(file, plot(...), compress = FALSE, useKerning = FALSE)
  texts <- grep("\\) Tj$", readLines(file, warn = FALSE), value = TRUE, useBytes = TRUE)
  gsub("\\", "", sub("^[^(]*\\((.*)\\) Tj$", "\\1", texts), fixed = TRUE)
}

test_that("the legend shows what the unlabeled rows did", {
  shown <- c("along", "across", "low", "high", "unlabeled", "changed", "plain SVM", "Bands")
  expect_equal(setdiff(shown, plotted(model, bands(), main = "Bands")), character())
  expect_false(any(c("changed", "plain SVM") %in% plotted(model$baseline, bands(), fill = FALSE)))
})

test_that("rows are marked by value, in any order", {
  rows <- bands()[80:1, ]
  marks <- mark_rows(model$baseline, as.matrix(rows[1:2]), rows$band)
  expect_setequal(81 - which(marks$supports), model$baseline$index)
  marks <- mark_rows(model, as.matrix(rows[1:2]), rows$band)
  expect_equal(sum(marks$changed), model$safety$n.changed)
  expect_equal(marks$class, rep(2:1, each = 40))
})

test_that("other predictors are held at a typical value, or at the slice", {
  axes <- lapply(mixed()[3:4], new_axis, NULL, 2)
  rows <- grid_rows(mixed()[-5], axes, list(Sepal.Width = 9))
  expect_equal(rows$Sepal.Width, rep(9, 4))
  expect_equal(rows$Sepal.Length[1], median(mixed()$Sepal.Length))
  expect_equal(as.character(rows$soil[1]), "sand")

  wide <- quick_s4vm(Species ~ ., few_labels())
  words <- plotted(wide, mixed(), Petal.Width ~ Sepal.Width, slice = list(soil = "clay"))
  expect_true("setosa" %in% words)
  expect_true(all(c("sand", "clay", "TRUE") %in% plotted(wide, mixed(), soil ~ wet)))
  expect_error(plotted(wide, mixed(), y ~ x), "Name two predictors.*'Sepal.Length'")
  expect_error(plotted(wide, mixed(), Petal.Width ~ Sepal.Width, slice = list(z = 1)), "names 'z'")
})

test_that("a matrix model is plotted, and a regression is refused", {
  expect_true("along" %in% plotted(fit_bands(bands()[1:2], bands()$band), bands()))
  expect_error(plotted(s4vm(across ~ along, bands()), bands()), "Only a classifier")
})

test_that("more than two predictors are drawn over their first two principal components", {
  few <- few_labels(mixed()[1:5])
  wide <- quick_s4vm(Species ~ ., few)
  expected <- prcomp(few[1:4], scale. = TRUE)
  plane <- choose_plane(given_rows(wide, few), NULL, list(), 5, list())
  expect_equal(abs(as.matrix(plane$points)), abs(expected$x[, 1:2]), ignore_attr = TRUE)
  steps <- as.matrix(expand.grid(lapply(plane$axes, `[[`, "steps")))
  expect_equal(abs(predict(expected, plane$grid)), abs(cbind(steps, 0, 0)), ignore_attr = TRUE)
  share <- 100 * summary(expected)$importance[2, 1]
  expect_true(sprintf("principal component 1 (%.0f%%)", share) %in% plotted(wide, few))
  expect_match(plotted(quick_s4vm(Species ~ ., few_labels()), mixed()), "component", all = FALSE)
})

test_that("with no data, the support vectors are drawn", {
  x <- as.matrix(bands()[1:2])
  sparse <- Matrix::Matrix(x, sparse = TRUE)
  for (fitted in list(model, fit_bands(x, bands()$band), fit_bands(sparse, bands()$band))) {
    rows <- support_rows(fitted)
    expect_equal(as.matrix(rows$table), x[fitted$index, ], ignore_attr = TRUE)
    expect_equal(rows$marks$class, rep(1:2, each = 40)[fitted$index])
    expect_equal(setdiff(c("along", "high", "support vector"), plotted(fitted)), character())
  }
  wide <- s4vm(Species ~ ., mixed())
  expect_match(plotted(wide), "component 2", all = FALSE)
  expect_true("Sepal.Width" %in% plotted(wide, Petal.Width ~ Sepal.Width))
  expect_match(plotted(readRDS(test_path("format-1", "formula.rds"))), "component", all = FALSE)
})

test_that("a matrix variable is drawn by its columns, or held", {
  x <- as.matrix(mixed()[1:2])
  rows <- replace(mixed(), "x", list(x))
  expect_true("xSepal.Width" %in% plotted(s4vm(Species ~ x, rows), rows))
  held <- s4vm(Species ~ x + Petal.Width + soil, rows)
  expect_true("loam" %in% plotted(held, rows, Petal.Width ~ soil))
})

test_that("dates and durations can be axes", {
  rows <- transform(bands(), along = .Date(100 * along), across = .difftime(across, "days"))
  expect_true("across" %in% plotted(fit_bands(band ~ along + across, rows), rows))
})
