# Columns that have a class, a unit or columns of their own.

base <- few_labels()[c("Petal.Width", "Species")]
counts <- 1:90 %% 7

with_z <- function(z, rows = base) replace(rows, "z", list(z))

# `z` reads as the numbers `plain` in data, in unlabeled and in newdata, where it may be `other`.
expect_read_as <- function(z, plain, other = z, formula = Species ~ . + z) {
  expected <- quick_s4vm(formula, with_z(plain))
  values <- decisions(expected, with_z(plain))
  expect_equal(decisions(quick_s4vm(formula, with_z(z)), with_z(other)), values)
  apart <- quick_s4vm(formula, with_z(z)[1:12, ], unlabeled = with_z(other)[-(1:12), ])
  expect_equal(decisions(apart, with_z(z)), values)
  if (inherits(z, c("Date", "POSIXt"))) return()  # with no formula, dates are left out
  expect_equal(decisions(quick_s4vm(with_z(z)[-2], base$Species), with_z(other)), {
    decisions(quick_s4vm(Species ~ ., with_z(plain)), with_z(plain))
  })
}

test_that("a labelled column's own missing values are missing", {
  spss <- haven::labelled_spss(replace(counts, 20, 999), c(none = 0), na_values = 999)
  plain <- replace(counts, 20, NA)
  expect_read_as(spss, plain)
  expect_read_as(spss, plain, other = plain, formula = Species ~ log1p(z) + Petal.Width)
  expect_read_as(plain, plain, other = spss)
  expect_equal(unname(which(is.na(predict(s4vm(counts, 1:90), spss)))), 20)
  expect_equal(quick_s4vm(Species ~ ., with_z(spss), na.action = "impute")$fills$z, 3)

  codes <- replace(as.numeric(base$Species), is.na(base$Species), 9)
  coded <- with_z(haven::labelled_spss(codes, c(a = 1, b = 2, c = 3), na_values = 9))
  expect_length(quick_s4vm(z ~ Petal.Width, coded, type = "C")$transduction, 78)
  words <- haven::labelled_spss(replace(mixed()$site, 20, "refused"), na_values = "refused")
  expect_read_as(words, replace(mixed()$site, 20, NA))
  expect_equal(
    s4vm(Petal.Width ~ haven::as_factor(z), coded[1:12, ])$xlevels[[1]], c("a", "b", "c")
  )
})

test_that("a column whose storage is not its value is read by its methods, or refused by name", {
  plain <- replace(counts, 20, NA)
  expect_read_as(bit64::as.integer64(plain), plain)
  expect_read_as(plain, plain, other = bit64::as.integer64(plain))
  odd <- with_z(vctrs::new_vctr(counts, class = "tally"))
  expect_error(s4vm(Species ~ ., odd), "'z' has the class 'tally'")
  expect_error(s4vm(Species ~ ., with_z(vctrs::new_rcrd(list(a = counts)))), "'z' holds lists")
})

test_that("a class is read by its package, even if that is not loaded yet", {
  file <- withr::local_tempfile()
  saveRDS(list(s4vm(counts, counts), bit64::as.integer64(5)), file)
  output <- output_of(bquote(cat("value:", round(do.call(predict, readRDS(.(file)))))))
  expect_match(output, "value: 5")
})

test_that("dates and times are numbers, whatever their class or zone", {
  days <- as.Date("2020-01-01") + counts
  times <- .POSIXct(86400 * as.numeric(days), "UTC")
  tokyo <- .POSIXct(as.numeric(times), "Asia/Tokyo")
  expect_read_as(days, counts, other = tokyo)
  expect_read_as(tokyo, counts, other = days)
  expect_read_as(times, counts, other = as.POSIXlt(tokyo))
  expect_read_as(as.POSIXlt(tokyo), counts, other = times)
  hourly <- s4vm(Petal.Width ~ as.numeric(format(z, "%H")), with_z(times + 3600 * counts))
  expect_equal(predict(hourly, with_z(tokyo + 3600 * counts)), fitted(hourly))
  expect_equal(fitted(s4vm(counts, days)), fitted(s4vm(counts, as.numeric(days))))
})

test_that("durations are numbers, whatever their unit", {
  hours <- as.difftime(counts, units = "hours")
  minutes <- as.difftime(60 * counts, units = "mins")
  expect_read_as(hours, counts, other = minutes)
  expect_read_as(minutes, counts, other = hms::hms(hours = counts))
  expect_read_as(hms::hms(hours = counts), counts, other = hours)
  expect_equal(predict(s4vm(hours, counts), minutes), fitted(s4vm(counts, counts)))

  # A difference takes its unit from its smallest value.
  spans <- data.frame(start = .POSIXct(0), end = .POSIXct(c(30, 86400 * 1:9)), y = 0:9)
  model <- s4vm(y ~ I(end - start), spans)
  expect_equal(predict(model, spans[5:6, ]), fitted(model)[5:6])
  measured <- function(units) with_z(structure(haven::labelled(counts), units = units))
  expect_error(predict(s4vm(Petal.Width ~ z, measured("m")), measured("km")), "'z' has other units")
})

test_that("the columns of a matrix column are matched by name", {
  x <- as.matrix(mixed()[1:4])
  rows <- with_z(x)
  model <- quick_s4vm(Species ~ z, rows)
  expected <- decisions(model, rows)
  for (turned in list(with_z(x[, 4:1]), list(z = x[, 4:1]), x[, 4:1], rev(mixed()))) {
    expect_equal(decisions(model, turned), expected, ignore_attr = TRUE)
  }
  apart <- quick_s4vm(Species ~ z, rows[1:12, ], unlabeled = with_z(x[, 4:1])[-(1:12), ])
  expect_same_fit(apart, model)
  expect_error(predict(model, with_z(x[, -2])), "`newdata\\$z` lacks the column 'Sepal.Width'")
  plain <- quick_s4vm(rows[-2], rows$Species)
  expect_equal(decisions(plain, with_z(x[, 4:1])), decisions(plain, rows))
  expect_error(predict(model, with_z(counts)), "must have 4 columns")
})
