fit_with <- function(..., formula = Species ~ .) {
  quick_s4vm(formula, replace(few_labels(), names(list(...)), list(...)))
}

test_that("wholly empty rows change nothing", {
  formula <- Species ~ poly(Petal.Length, 2) + site + soil
  padded <- few_labels()[c(1:5, NA, 6:90, NA), ]
  padded$site[is.na(padded$site)] <- ""
  model <- quick_s4vm(formula, padded)
  expect_same_fit(model, quick_s4vm(formula, few_labels()))
  expect_output(print(summary(model)), "left out for a missing predictor: 2 unlabeled")
})

test_that("misread text is refused with its column, a cell and a fix in R's words", {
  widths <- as.character(mixed()$Sepal.Width)
  expect_error(
    fit_with(Sepal.Width = replace(widths, 5, "?")),
    "'Sepal.Width' looks like numbers.*read.csv\\(..., na.strings = '\\?'\\).*or factor\\(\\)"
  )
  expect_error(fit_with(Sepal.Width = chartr(".", ",", widths)), "dec = ','.*thousands separators")
  expect_error(fit_with(Sepal.Width = paste0(widths, "%")), "with as.numeric\\(\\)")
  expect_error(fit_with(id = paste0("plant", 1:90)), "'id' looks like an ID.*factor\\(\\)")
  expect_error(fit_with(day = format(as.Date("2020-01-01") + 1:90)), "'day' holds dates")
  expect_warning(s4vm(Species ~ ., cbind(iris, id = factor(1:150))), "'id' has 150 levels")
})

test_that("addNA() keeps the rows that have gaps", {
  gappy <- transform(few_labels(), site = replace(site, c(2, 30), c("", NA)))
  expect_warning(model <- quick_s4vm(Species ~ ., gappy, na.action = na.omit), "1 labeled row is left out")
  expect_output(print(model), "1 labeled and 1 unlabeled.*impute")
  filled <- transform(gappy, site = replace(site, c(2, 30), "unsaid"))
  expected <- decisions(quick_s4vm(Species ~ ., filled), filled)
  kept <- transform(gappy, site = addNA(site), Species = addNA(Species))
  model <- quick_s4vm(Species ~ ., kept[1:12, ], unlabeled = gappy[-(1:12), ])
  expect_equal(decisions(model, gappy), expected)
  expect_equal(decisions(quick_s4vm(Species ~ ., kept), kept), expected)
})

test_that("a removed column is never read", {
  model <- fit_with(id = c(NA, paste0("plant", 2:90)), formula = Species ~ . - id)
  expect_equal(decisions(model, mixed()), decisions(fit_with(), mixed()))
})

test_that("dates are numbers, as in svm(), and must stay dates", {
  days <- (1:90 * 37) %% 90 # in no order, so that the labeled rows cover their range
  model <- fit_with(day = as.Date("2020-01-01") + days, formula = Species ~ . + day)
  expect_same_fit(model, fit_with(day = days, formula = Species ~ . + day))
  expect_error(predict(model, cbind(mixed(), day = "2020-01-05")), "'day' must hold Date values")
})

test_that("beside unlabeled rows, a date or a running number does not spoil later rows", {
  expected <- decisions(fit_with(), mixed())
  for (when in list(as.Date("2026-01-01") + 1:90, 70000 + 1:90)) {
    expect_warning(model <- fit_with(when = when), "Left out 'when'")
    expect_equal(decisions(model, cbind(mixed(), when = when + 90)), expected)
  }
  x <- cbind(mixed()[1:4], customer = 1:90)
  expect_warning(model <- quick_s4vm(x, few_labels()$Species), "Left out 'customer'")
  expect_equal(decisions(model, x), decisions(quick_s4vm(x[1:4], few_labels()$Species), x))
  expect_true("customer" %in% colnames(s4vm(x, mixed()$Species)$SV))
})

test_that("a named column of prose is read by its words", {
  body <- paste("the", mixed()$Species, "that grows by the", outer(letters, 1:4, strrep)[1:90])
  found <- fit_with(body = body, formula = Species ~ body + wet)
  expect_same_fit(found, fit_with(body = body, formula = Species ~ text(body) + wet))
})

test_that("doubtful data get a warning that names them", {
  expect_warning(model <- fit_with(depth = 3, site = "north"), "Constant.*'site', 'depth'")
  expect_true(model$scaled[1])
  expect_warning(fit_with(formula = Species ~ Species + wet), "also on the right") |>
    expect_warning("No unlabeled row is given the class")
})

test_that("a level may appear in the unlabeled rows alone", {
  more <- transform(mixed()[13:90, ], soil = "peat", site = "east")
  model <- quick_s4vm(Species ~ ., mixed()[1:12, ], unlabeled = more)
  expect_equal(model$xlevels[c("soil", "site")], list(
    soil = c("sand", "loam", "clay", "peat"), site = c("east", "north")
  ))
  expect_error(s4vm(Species ~ size, mixed(), unlabeled = data.frame(size = "XL")), "'XL' only in")
})

test_that("a data frame with text works as `x`", {
  rows <- few_labels()
  expect_same_fit(quick_s4vm(rows[-5], rows$Species), fit_with())
})

test_that("odd names are only ever text", {
  rows <- bands()
  names(rows) <- c("stop('run')", "gr\u00f6\u00dfe $x", "the class")
  levels(rows[[3]]) <- c("\u4f4e", "a/\"b\"")
  model <- fit_bands(`the class` ~ ., rows)
  expect_equal(as.integer(predict(model, rows)), rep(1:2, each = 40))
  expect_match(paste(unlist(model$findings), collapse = " "), "\u4f4e")
  spaced <- setNames(mixed()[c("Species", "soil", "Petal.Width")], c("y", "a b", "c d"))
  expect_equal(s4vm(y ~ ., spaced)$scaled, c(FALSE, FALSE, FALSE, TRUE))
})

test_that("unusable data are refused by their cause", {
  expect_error(fit_with(Species = NA), "No row is labeled")
  expect_error(fit_with(Species = "setosa"), "only one class, 'setosa'; label a few rows")
  expect_error(fit_with(blank = NA), "'blank' has no values")
  expect_error(fit_with(formula = Species ~ log(Petal.Width - 0.1)), "is infinite in row")
  expect_error(fit_with(formula = Species ~ . - typo), "names 'typo'")
  expect_error(fit_with(formula = Species ~ 1), "no predictors")
  expect_error(s4vm(Species ~ ., cbind(iris, iris[1])), "More than one column is named")
  expect_error(s4vm(y ~ ., tibble::tibble(y = gl(2, 1), z = list("a", "b"))), "'z' holds lists")
  expect_error(s4vm("Species ~ .", data = iris), "not in quotes")
  expect_error(s4vm(iris[1:4], iris$Species[-1]), "149 values, but there are 150 rows")
  expect_error(s4vm(Species ~ ., iris, unlabeled = iris[-1]), "`unlabeled` lacks the column")
  expect_error(s4vm(Species ~ ., iris, type = "eps"), "needs a numeric response")
  expect_error(s4vm(Petal.Width ~ ., iris, type = "C"), "needs a factor or whole numbers")
})
