model <- quick_s4vm(Species ~ ., few_labels(), na.action = na.omit)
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

test_that("columns with other names are refused, and those with none are read by position", {
  plain <- s4vm(iris[1:4], iris$Species)
  renamed <- setNames(iris[4:1], letters[1:4])
  expect_error(predict(plain, renamed), "columns 'a', 'b', 'c' and 1 more, but .*'Sepal.Length'")
  expect_error(s4vm(iris[1:4], iris$Species, unlabeled = renamed), "`unlabeled` has the columns")
  made_up <- as.data.frame(unname(as.matrix(iris[1:4])))
  expect_equal(expect_silent(decisions(plain, made_up)), decisions(plain, iris))
  expect_silent(predict(plain, unname(as.matrix(iris[1:4]))))
  expect_silent(predict(s4vm(unname(as.matrix(iris[1:4])), iris$Species), iris[1:4]))
})

test_that("`type` gives classes or probabilities, and leaves e1071's form to those who ask", {
  rows <- transform(iris[c(1, 60, 120, 150), ], Petal.Width = replace(Petal.Width, 2, NA))
  fitted <- s4vm(Species ~ ., iris[150:1, ], probability = TRUE, random.state = 1)
  theirs <- predict(fitted, rows, probability = TRUE)
  shares <- attr(theirs, "probabilities")[, levels(iris$Species)]
  expect_equal(predict(fitted, rows, type = "prob"), shares)
  expect_equal(predict(fitted, rows, type = "prob", na.action = na.omit), shares[-2, ])
  expect_equal(predict(fitted, rows, type = "prob", probability = TRUE), theirs)
  expect_equal(predict(fitted, rows, type = "class"), predict(fitted, rows))
  expect_error(predict(model$baseline, mixed(), type = "prob"), "fit it with `probability = TRUE`")
  expect_error(predict(fitted, type = "prob"), "pass them as `newdata`")
})

test_that("new rows under another name are refused, where svm() answers for its own rows", {
  expect_error(predict(model, data = mixed()), "no argument `data`. Did you mean `newdata`")
  expect_error(predict(model, test = mixed()), "no argument `test`. Did you mean `newdata`")
  expect_error(predict(s4vm(cars$speed, cars$dist), x = 7), "Did you mean `newdata`")
  expect_identical(predict(model, se.fit = FALSE), fitted(model))
})

test_that("no argument is swallowed, but those of published scripts pass", {
  rows <- mixed()
  classes <- predict(model, rows)
  expect_error(predict(model, new_data = rows), "no argument `new_data`. Did you mean `newdata`")
  expect_error(predict(model, rows, probabilty = TRUE), "Did you mean `probability`")
  expect_warning(predict(model, rows, probabilities = TRUE), "no argument `probabilities`")
  expect_warning(predict(model, rows, seed = 1), "no argument `seed`, so it is ignored")
  expect_warning(predict(model, rows, type = "votes"), "neither .class. nor .prob.")
  passed <- expect_silent(predict(model, rows, type = "response", na.rm = TRUE, se.fit = FALSE))
  expect_equal(passed, classes)
  expect_equal(attr(predict(model, rows, decision.value = TRUE), "decision.values"), expected)
})

test_that("every cell of a raster gets a result, and its layers are found by name", {
  cells <- `rownames<-`(iris[seq(1, 150, 13), 1:4], NULL)
  cells[2, ] <- cells[5, 3] <- NA
  raster <- terra::rast(nrows = 3, ncols = 4, nlyrs = 4, crs = "", vals = as.matrix(rev(cells)))
  names(raster) <- rev(names(cells))
  for (fitted in list(s4vm(Species ~ ., iris), s4vm(iris[1:4], iris$Species))) {
    expect_equal(decisions(fitted, raster), decisions(fitted, cells))
  }
  labels <- quick_s4vm(Species ~ ., iris[c(1:3, 51:53), ], unlabeled = raster)$transduction
  # A cell that lacks one layer is filled, but not an empty one.
  expect_equal(unname(which(is.na(labels))), 2)
})

test_that("a saved model predicts in a new R with only e1071 loaded, and no Python", {
  file <- withr::local_tempfile()
  plain <- s4vm(iris[1:4], iris$Species)
  saveRDS(list(model, mixed(), plain, expected = list(expected, predict(plain, iris))), file)
  output <- output_of(RETICULATE_PYTHON = "/no/python", first = "e1071", bquote({
    saved <- readRDS(.(file))
    values <- attr(predict(saved[[1]], saved[[2]], decision.values = TRUE), "decision.values")
    print(summary(saved[[1]]))
    is_same <- identical(list(values, predict(saved[[3]], iris[4:1])), saved$expected)
    cat("same:", is_same, "python:", isNamespaceLoaded("reticulate"))
  }))
  expect_match(output, "same: TRUE python: FALSE")
})
