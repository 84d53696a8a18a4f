model <- quick_s4vm(Species ~ ., few_labels())
expected <- decisions(model, mixed())

test_that("columns and levels are matched by name", {
  rows <- rev(mixed())
  rows$soil <- factor(rows$soil, c("peat", "clay", "sand", "loam"))
  rows$size <- as.character(rows$size)
  rows$site <- factor(rows$site, c("south", "north"))
  rows$Species <- NULL
  rows$note <- NA
  expect_equal(decisions(model, rows), expected)
  expect_equal(decisions(model, droplevels(rows[7, ])), expected[7, , drop = FALSE])
})

test_that("every row gets a result", {
  rows <- mixed()[1:4, ]
  rows$Petal.Width[2] <- NA
  rows$site[3] <- ""
  expect_equal(decisions(model, rows), expected[1:4, ] * c(1, NA, NA, 1))
  expect_named(predict(model, rows, na.action = na.omit), rownames(rows)[c(1, 4)])
  expect_equal(as.character(predict(model, transform(rows[1, ], Sepal.Width = NA))), NA_character_)
  expect_equal(dim(decisions(model, rows[0, ])), c(0, 3))
  expect_equal(levels(predict(model, rows[0, ])), levels(iris$Species))
})

test_that("what cannot be read is named", {
  changed <- function(...) predict(model, transform(mixed(), ...))
  expect_error(changed(soil = NULL), "`newdata` lacks the column 'soil'")
  expect_error(changed(soil = "peat"), "'soil' has the level 'peat'")
  expect_error(changed(Sepal.Width = c("3", "?")), "'Sepal.Width' must hold numbers.*'\\?'")
  expect_error(changed(Sepal.Width = Inf), "'Sepal.Width' is infinite in row '101'")
})

test_that("a matrix model finds columns by name, and by position if they have none", {
  plain <- s4vm(iris[1:4], iris$Species)
  expected <- decisions(plain, iris[1:4])
  expect_equal(decisions(plain, rev(iris)), expected)
  expect_equal(decisions(plain, unname(as.matrix(iris[1:4]))), expected)
  expect_equal(decisions(plain, unlist(iris[1, 4:1])), expected[1, , drop = FALSE])
  expect_error(predict(plain, iris[-2]), "lacks the column 'Sepal.Width'")
  expect_error(predict(plain, matrix(1, 2, 3)), "must have 4 columns, not 3")
})

test_that("a saved model predicts in a new R with no Python", {
  file <- withr::local_tempfile()
  saveRDS(list(model = model, rows = mixed(), expected = expected), file)
  output <- output_of(RETICULATE_PYTHON = "/no/python", bquote({
    saved <- readRDS(.(file))
    values <- attr(predict(saved$model, saved$rows, decision.values = TRUE), "decision.values")
    print(summary(saved$model))
    cat("same:", identical(values, saved$expected), "python:", isNamespaceLoaded("reticulate"))
  }))
  expect_match(output, "same: TRUE python: FALSE")
})
