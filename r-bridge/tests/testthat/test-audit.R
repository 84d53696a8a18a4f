truth <- iris$Species
few <- iris
few$Species[-c(1:6, 51:56, 101:106)] <- NA
few$Sepal.Width[c(1, 10)] <- NA
model <- suppressWarnings(quick_s4vm(Species ~ ., few, na.action = na.omit))
known <- !is.na(few$Species)

test_that("first labels come from every cluster, whatever the response holds", {
  first <- first.labels(~ ., few[1:4], 6, random.state = 1)
  expect_setequal(truth[first$row], truth)
  expect_equal(rownames(first), rownames(few)[first$row])
  expect_equal(first.labels(Species ~ ., transform(few, Species = NA), 6, random.state = 1), first)
  expect_equal(first.labels(as.matrix(few[1:4]), n = 6, random.state = 1), first)
  expect_warning(complete <- first.labels(~ ., few[1:4], 150, na.action = na.omit), "only 148 rows")
  expect_equal(nrow(complete), 148)
  expect_equal(nrow(first.labels(~ ., few[1:4], 150)), 150)
})

test_that("next.labels shows the transduction, and skips excluded rows", {
  marked <- model
  marked$transduction[!is.na(model$transduction)] <- "virginica"
  asked <- next.labels(marked, few, 200, exclude = 20:150)
  expect_setequal(asked$row, c(7:9, 11:19))
  expect_true(all(asked$label == "virginica"))
  apart <- function(...) next.labels(model, few[1:110, ], 200, unlabeled = few[111:150, ], ...)
  all <- apart()
  expect_setequal(rownames(apart(exclude = all[all$from == "data", ])), paste(111:150))
  expect_error(next.labels(model, few, exclude = 151), "`exclude` must hold the rows' positions")
})

test_that("the table has every row in order, also from a model that has no certainty", {
  table <- label.table(model, few)
  expect_named(table, c("row", "label", "source", "changed", "probability", "unfamiliar"))
  expect_equal(table$label, replace(few$Species, !known, model$transduction))
  expect_equal(paste(table$source[c(1, 7, 10)]), c("given", "inferred", "left out"))
  expect_equal(sum(table$changed), model$safety$n.changed)
  expect_equal(label.table(model, few[1:110, ], unlabeled = few[111:150, ]), table)
  older <- label.table(`$<-`(model, "certainty", NULL), few)
  expect_equal(is.na(older$probability), table$source != "inferred")
  expect_error(label.table(model, few[150:1, ]), "not the rows that the model was fitted to")
  expect_warning(
    audit.rows(model, few[1:110, ], unlabeled = `rownames<-`(few[111:150, ], NULL)), "not unique"
  )
})

test_that("unlabeled rows in another order are refused, also after a fall back", {
  rows <- data.frame(a = c(1:20, 101:120), y = gl(2, 20))
  rows$y[-c(1:3, 38:40)] <- NA
  plain <- quick_s4vm(y ~ a, rows)
  expect_true(plain$safety$fell.back)
  expect_equal(label.table(plain, rows)$label, gl(2, 20))
  expect_error(label.table(plain, rows[c(1:3, 37:4, 38:40), ]), "not the rows")
})

test_that("NaN among numbered answers is a blank", {
  numbered <- transform(few, Species = as.numeric(Species))
  fit <- suppressWarnings(quick_s4vm(factor(Species) ~ ., numbered))
  expect_equal(audit(fit, numbered, c("20" = 1, "21" = NaN))$n.blank, 1)
})

test_that("an audit agrees with binom.test(), and accepts right rows", {
  checked <- audit.rows(model, few, 101, random.state = 1)
  expect_named(checked, "row")
  checked$label <- replace(paste(truth[checked$row]), 1:2, c(NA, "rose"))
  result <- audit(model, few, checked)
  is_right <- (model$transduction[rownames(checked)] == checked$label)[-1]
  expect_equal(
    unlist(result$accuracy, use.names = FALSE),
    c(mean(is_right), diag(sapply(sum(is_right) + 0:1, function(k) binom.test(k, 101)$conf.int)))
  )
  expect_equal(result$shares["rose", "estimate"], 0.01, tolerance = 0.2)
  expect_output(print(summary(result)), "100 random rows.*1\\s+blank")
  expect_equal(audit(model, few, setNames(checked$label, rownames(checked))), result)

  flags <- accept(result, 0.7)
  expect_named(flags, rownames(few))
  expect_gt(mean((model$transduction == truth[!known])[flags[!known]]), 0.7)
  expect_warning(accept(audit(model, few, checked[3:9, ])), "No row can be accepted")
  expect_error(audit(model, few, c("2" = "setosa")), "not one of the unlabeled rows.*'2'")
  expect_error(audit(model, few, checked[c(3, 3), ]), "twice")
  expect_error(audit(model, few, next.labels(model, few)), "not random")
  withr::local_pdf(NULL)
  plot(result, 0.7)
  expect_lt(par("usr")[3], 0.7)
})

test_that("a marker is read as a missing label, in the fit and afterwards", {
  plain <- transform(few[-c(1, 10), ], Species = factor(as.integer(Species)))
  marked <- transform(plain, Species = replace(as.integer(Species), is.na(Species), 0))
  expected <- quick_s4vm(Species ~ ., plain)
  found <- quick_s4vm(factor(Species) ~ ., marked, unlabeled.label = 0)
  expect_equal(label.table(found, marked), label.table(expected, plain))
  y <- factor(marked$Species)
  by_matrix <- quick_s4vm(marked[1:4], y, unlabeled.label = 0)
  expect_equal(label.table(by_matrix, marked[1:4], y), label.table(expected, plain))
  error_of <- function(...) {
    control <- tune.control(sampling = "fix", best.model = FALSE)
    tune.s4vm(..., cost = 1, n.starts = 5, random.state = 1, tunecontrol = control)$best.performance
  }
  expect_equal(
    error_of(marked[1:4], y, validation.x = marked[1:4], validation.y = y, unlabeled.label = 0),
    error_of(Species ~ ., data = plain, validation.x = plain)
  )
  slipped <- replace(paste(truth), 1, "setsoa")
  expect_error(s4vm(iris[1:4], slipped), "'setsoa' in 1 row.*'setosa' is meant")
})
