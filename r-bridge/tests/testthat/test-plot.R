model <- fit_bands(band ~ ., bands())

# The words on the page.
plotted <- function(...) {
  file <- withr::local_tempfile()
  withr::with_pdf(file, plot(...), compress = FALSE, useKerning = FALSE)
  texts <- grep("\\) Tj$", readLines(file, warn = FALSE), value = TRUE, useBytes = TRUE)
  sub(".*\\((.*)\\) Tj$", "\\1", texts)
}

test_that("the legend shows what the unlabeled rows did", {
  shown <- c("along", "across", "low", "high", "unlabeled", "changed", "plain SVM", "Bands")
  expect_equal(setdiff(shown, plotted(model, bands(), main = "Bands")), character())
  expect_false(any(c("changed", "plain SVM") %in% plotted(model$baseline, bands(), fill = FALSE)))
})

test_that("rows are marked by value, in any order", {
  rows <- bands()[80:1, ]
  marks <- mark_rows(model$baseline, rows[1:2], rows$band)
  expect_setequal(81 - which(marks$supports), model$baseline$index)
  marks <- mark_rows(model, rows[1:2], rows$band)
  expect_equal(sum(marks$changed), model$safety$n.changed)
  expect_equal(marks$class, rep(2:1, each = 40))
})

test_that("other predictors are held at a typical value, or at the slice", {
  axes <- c("Petal.Length", "Petal.Width")
  rows <- new_plane(mixed()[-5], axes, list(Sepal.Width = 9), 2, list())$rows
  expect_equal(rows$Sepal.Width, rep(9, 4))
  expect_equal(rows$Sepal.Length[1], median(mixed()$Sepal.Length))
  expect_equal(as.character(rows$soil[1]), "sand")

  wide <- quick_s4vm(Species ~ ., few_labels())
  words <- plotted(wide, mixed(), Petal.Width ~ Sepal.Width, slice = list(soil = "clay"))
  expect_true("setosa" %in% words)
  expect_true(all(c("sand", "clay", "TRUE") %in% plotted(wide, mixed(), soil ~ wet)))
  expect_error(plotted(wide, mixed()), "Name two predictors.*'Sepal.Length'")
  expect_error(plotted(wide, mixed(), Petal.Width ~ Sepal.Width, slice = list(z = 1)), "names 'z'")
})

test_that("a matrix model is plotted, and a regression is refused", {
  expect_true("along" %in% plotted(fit_bands(bands()[1:2], bands()$band), bands()))
  expect_error(plotted(s4vm(across ~ along, bands()), bands()), "Only a classifier")
})
