# Responses as people leave them: each is read in the one sensible way, or refused.

side <- rep(1:3, 20)
rows <- data.frame(a = 9 * side + sin(1:60), b = 9 * side + cos(1:60))
topics <- c("billing", "refund", "tax")[side]

partly <- function(labels, others = NA) replace(labels, 19:60, others)

labels_from <- function(y, ...) {
  as.character(predict(quick_s4vm(y ~ ., cbind(rows, y = y), ...), rows))
}

test_that("spellings are one class, but a factor says what the classes are", {
  y <- replace(partly(topics), 1:4, c("Billing", "REFUND", " tax", "billing."))
  expect_equal(labels_from(y), topics)
  expect_equal(quick_s4vm(rows, y)$levels, unique(topics))
  expect_warning(model <- quick_s4vm(rows, factor(y)), "differ only by case")
  expect_length(model$levels, 7)
})

test_that("other rows may spell a class in any way", {
  found <- tune.s4vm(
    y ~ ., data = cbind(rows, y = topics), ranges = list(cost = 1),
    validation.x = cbind(rows, y = partly(toupper(topics), "not sure")),
    tunecontrol = e1071::tune.control(sampling = "fix")
  )
  expect_equal(found$best.performance, 0)
})

test_that("a label that gives no answer is unlabeled", {
  for (word in c("not sure", "?", "[]", "NA")) {
    expect_equal(labels_from(partly(topics, word)), topics)
  }
  model <- quick_s4vm(rows, partly(topics, "?"))
  expect_match(unlist(model$findings), "marks 42 rows as unlabeled", all = FALSE)
})

test_that("a word that may be a class is refused", {
  expect_error(labels_from(partly(topics, "unknown")), "`unlabeled.label`.*factor\\(\\)")
  expect_equal(labels_from(partly(topics, "Unknown"), unlabeled.label = "unknown"), topics)
})

test_that("a row of totals and -1 among words are refused", {
  expect_error(labels_from(replace(topics, 60, "Total")), "one row labeled 'Total'")
  expect_error(labels_from(replace(topics, 1:8, -1)), "has the label -1 in 8 rows")
})

test_that("NA is a class beside regions and real blanks", {
  regions <- c("NA", "EU", "APAC")[side]
  expect_equal(labels_from(partly(regions, "")), regions)
})

test_that("-1 in most rows is refused", {
  y <- partly(side, -1)
  expect_error(s4vm(rows, y), "-1 in 42 rows.*`unlabeled.label`.*a class")
  expect_error(s4vm(rows, y, type = "C-classification"), "-1 in 42 rows")
  expect_error(s4vm(rows, factor(y)), "-1 in 42 rows")
  expect_equal(labels_from(y, type = "C", unlabeled.label = -1), as.character(side))
})

test_that("numbered classes beside unlabeled rows need a type", {
  expect_error(s4vm(rows, partly(side)), "42 unlabeled rows.*type=")
  expect_error(s4vm(rows, side, unlabeled = rows), "60 unlabeled rows.*type=")
  expect_error(evaluate(rows, partly(side)), "42 unlabeled rows.*type=")
  expect_equal(s4vm(rows, side)$fitted, e1071::svm(rows, side)$fitted, tolerance = 1e-3)
  expect_warning(s4vm(Ozone ~ Wind + Temp, airquality), "A regression is fitted")
})

test_that("a sum of tags is refused", {
  tagged <- cbind(rows, urgent = side > 1, paid = side > 2)
  expect_error(s4vm(urgent + paid ~ a, tagged), "a row takes one label.*model for each tag")
  expect_equal(s4vm(factor(urgent + paid) ~ a, tagged)$levels, c("0", "1", "2"))
})

test_that("inferred labels do not count as given", {
  delivered <- cbind(rows, y = topics, source = partly(rep("given", 60), "inferred"))
  expect_error(s4vm(y ~ a + b, delivered), "42 labels that a model inferred")
  expect_error(s4vm(delivered[-3], delivered$y), "42 labels that a model inferred")
  expect_length(s4vm(y ~ a + b, delivered, subset = source == "given")$fitted, 18)
})

test_that("a response that is left in x is refused", {
  expect_error(s4vm(iris, iris$Species), "also the column 'Species'")
})
