rows <- tickets()
model <- s4vm(topic ~ text(body) + channel + age, rows, random.state = 1)

falls_by_word <- function(model, row) {
  words <- strsplit(row$body, " ")[[1]]
  edited <- row[rep(1, length(words) + 1), ]
  edited$body[-1] <- vapply(words, function(word) paste(words[words != word], collapse = " "), "")
  shares <- predict(model, edited, type = "prob")[, as.character(predict(model, row))]
  sort(setNames(shares[1] - shares[-1], words), decreasing = TRUE)
}

effects <- function(why, kind, row = 1) {
  with(why[why$kind == kind & why$row == row, ], setNames(effect, name))
}

test_that("a word's effect is the fall when it is deleted", {
  sentences <- s4vm(topic ~ text(body), rows, text.model = letter_model(), random.state = 1)
  for (fit in list(model, sentences)) {
    why <- explain(fit, rows[c(40, 50), ], n = 2)
    expect_equal(effects(why, "word", 2), falls_by_word(fit, rows[50, ])[1:2], tolerance = 1e-6)
    expect_identical(why$label[match(1:2, why$row)], unname(predict(fit, rows[c(40, 50), ])))
  }
})

test_that("a variable's effect is the mean fall over the values of `data`", {
  few <- rows[1:20, ]
  fit <- s4vm(topic ~ text(body) + poly(age, 2), few, random.state = 1)
  shares <- function(new) predict(fit, new, type = "prob")[, "billing"]
  fall <- shares(few[13, ]) - mean(shares(transform(few, age = age[13])))
  found <- effects(explain(fit, few[13, ], data = few), "variable")
  expect_equal(found[["body"]], unname(fall))
  why <- explain(fit, few)
  expect_setequal(why$name[why$kind == "variable"], c("body", "age"))
})

test_that("matrices, sparse ones and plain SVMs are explained", {
  x <- withr::with_seed(1, matrix(rnorm(600), 100))
  y <- factor(x[, 2] > 0)
  for (cells in list(x, Matrix::Matrix(x, sparse = TRUE))) {
    fit <- s4vm(cells, y, kernel = "linear")
    why <- explain(fit, cells[order(x[, 2])[c(1, 100)], ], n = 1)
    expect_identical(why$name[why$kind == "variable"], c("V2", "V2"))
    expect_output(print(why), "margin")
    own <- explain(fit, cells[7, , drop = FALSE], n = 1, data = cells, y = y)
    expect_equal(effects(own, "labeled row"), c("7" = 1))
  }
})

test_that("only rows that were given a label are named as labeled", {
  fit <- s4vm(topic ~ text(body), rows, predictor = "svm", random.state = 1)
  why <- explain(fit, rows[10:40, ], n = 5)
  alike <- why[why$kind == "labeled row", ]
  expect_gt(nrow(alike), 31)
  expect_identical(alike$label, rows[alike$name, "topic"])
})

test_that("a row with no label keeps the others' positions", {
  new <- transform(rows[21:23, ], channel = c("fax", "mail", "mail"), body = replace(body, 2, NA))
  expect_error(explain(model, new), "fax")
  why <- explain(model, new, unseen = "missing")
  expect_identical(unique(why$row[why$kind == "word"]), 3L)
  expect_output(print(why), "Row 21 gets no label")
  expect_identical(nrow(explain(model, new[1, ], unseen = "missing")), 0L)
  expect_named(explain(model, new[0, ]), c("row", "kind", "name", "effect", "label"))
})

test_that("it prints as sentences, and any part of it as a table", {
  why <- explain(model, transform(rows[20, ], body = "<b>Parcel</b>"))
  expect_output(print(why), "^Row 20 gets the label 'delivery'")
  parts <- list(subset(why, kind == "word"), head(why, 2), as.data.frame(why), why[c("row", "kind")])
  for (part in parts) expect_output(print(part), "row +kind")
  knitr::opts_knit$set(rmarkdown.pandoc.to = "html")
  withr::defer(knitr::opts_knit$delete("rmarkdown.pandoc.to"))
  expect_match(knitr::knit_print(why), "Parcel</mark>.*&lt;")
})

test_that("the name is shared with other packages", {
  expect_identical(generics::explain(model, rows[20, ]), explain(model, rows[20, ]))
  withr::local_environment(list2env(list(explain = function(x, ...) "theirs")))
  expect_identical(explain(1), "theirs")
})

test_that("another package's fit is explained through its steps", {
  withr::local_envvar(TZ = "UTC")  # or loading caret asks the system, which may complain
  trained <- caret::train(
    Species ~ ., iris, method = caret_s4vm(), preProcess = "range",
    tuneGrid = data.frame(cost = 1, gamma = 0.25), trControl = caret::trainControl("none")
  )
  why <- explain(trained, iris[c(1, 150), ], n = 1, data = iris)
  expect_identical(as.character(why$label), rep(c("setosa", "virginica"), each = 2))
  expect_match(why$name[why$kind == "variable"], "^Petal")
  expect_equal(effects(why, "labeled row", 2), c("150" = 1))
})

test_that("what it refuses", {
  expect_error(explain(model), "`rows`")
  expect_error(explain(model, newdata = rows), "takes only")
  expect_error(explain(model, rows, n = 0), "`n` must be")
  expect_error(explain(model, rows[rep(1, 1001), ]), "1,001 rows")
  expect_error(explain(s4vm(age ~ channel, rows), rows), "needs classes")
})
