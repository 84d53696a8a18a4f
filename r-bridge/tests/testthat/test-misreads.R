# Tables that were once read wrongly without a word, or refused for a wrong reason.

rows_with <- function(..., n_labeled = 120) {
  side <- rep(0:1, 60)
  y <- replace(c("p", "q")[side + 1], -seq_len(n_labeled), NA)
  data.frame(y = y, a = 8 * side + sin(1:120), ...)
}

sentences <- function(n) {
  words <- strsplit("my card was late and the bank sent a new one but it does not work", " ")[[1]]
  places <- outer(seq_len(n), 1:6, function(row, at) floor(1e4 * abs(sin(row * 7 + at * row^2))))
  apply(matrix(words[places %% length(words) + 1], n), 1, paste, collapse = " ")
}

fit_to <- function(y, ...) quick_s4vm(cbind(a = seq_along(y)), y, ...)

test_that("first.labels() says what blanks cost", {
  rows <- rows_with(b = c(1:9, rep(NA, 111)))
  omitting <- function(...) first.labels(..., na.action = na.omit)
  expect_warning(chosen <- omitting(y ~ ., rows, n = 40), "only 9 rows.*111 more.*'b'.*impute")
  expect_equal(nrow(chosen), 9)
  expect_equal(nrow(first.labels(y ~ ., rows, n = 40)), 40)
  expect_warning(omitting(~ ., rows_with(n_labeled = 20), n = 5), "'y'.*as the response")
})

test_that("a fit names the column that costs a fifth of the unlabeled rows", {
  lacking <- function(n) rows_with(b = c(cos(seq_len(120 - n)), rep(NA, n)), n_labeled = 20)
  fit_lacking <- function(n) quick_s4vm(y ~ ., lacking(n), na.action = na.omit)
  expect_no_warning(fit_lacking(19))
  expect_warning(fit_lacking(20), "20 of the 100 unlabeled rows.*'b'.*impute")
})

test_that("advice says when blanks kept every unlabeled row out of the fit", {
  rows <- rows_with(b = c(cos(1:20), rep(NA, 100)), n_labeled = 20)
  expect_warning(model <- quick_s4vm(y ~ ., rows, na.action = na.omit), "100 of the 100 unlabeled")
  expect_error(audit.rows(model, rows), "left out all 100 of them.*impute")
  expect_error(next.labels(model, rows), "left out all 100 of them.*impute")
})

test_that("numbers with units are named, unless they are a few levels", {
  for (form in c("%d kg", "%d months", "EUR %d", "%d.5 mg/dL", "%d\u00b0C")) {
    rows <- rows_with(w = sprintf(form, 20 + 1:120 %% 30))
    expect_error(s4vm(y ~ ., rows), "'w' looks like numbers with units.*as.numeric")
  }
  expect_error(s4vm(y ~ ., rows_with(w = paste(1:120, "kg"))), "numbers with units")
  expect_no_warning(s4vm(y ~ ., rows_with(w = c("5 mg", "10 mg", "20 mg"))))
})

test_that("an unlabeled.label that no row has is named", {
  unused <- "`unlabeled.label` is 'Z', but no row.*'p', 'q'"
  expect_warning(s4vm(factor(y) ~ ., rows_with(), unlabeled.label = "Z"), unused)
  expect_warning(fit_to(factor(c("p", "p", "q", "q")), unlabeled.label = "Z"), unused)
  expect_no_warning(fit_to(c("p", "p", "q", "q", "NA"), unlabeled.label = "NA"))
})

test_that("text that repeats is a factor", {
  firm <- 1:2000 %% 101
  rows <- data.frame(firm = paste("Firm", firm, "Ltd"), y = c("p", "q")[firm %% 2 + 1])
  model <- s4vm(y ~ ., rows, kernel = "linear")
  expect_equal(ncol(model$SV), 101)
  expect_equal(as.character(predict(model, rows)), rows$y)
})

test_that("vectors from a CSV file are named, with a fix that works", {
  x <- round(cbind(sin(1:120), cos(1:120)), 4)
  for (form in c("[%g, %g]", "c(%g, %g)")) {
    rows <- rows_with(emb = sprintf(form, x[, 1], x[, 2]))
    said <- conditionMessage(expect_error(s4vm(y ~ ., rows), "'emb' holds vectors as text"))
    fix <- eval(str2lang(sub(".*each cell with (.*)[.]$", "\\1", said)))
    expect_equal(do.call(rbind, lapply(rows$emb, fix)), x)
  }
})

test_that("text() is offered for an ID and for a factor of many phrases", {
  expect_error(s4vm(y ~ ., rows_with(id = paste0("x", 1:120))), "like an ID.*text\\(id\\)")
  expect_warning(s4vm(y ~ note, rows_with(note = sentences(40))), "40 different.*text\\(note\\)")
  declared <- rows_with(note = factor(sentences(90)[c(1:90, 1:30)]))
  expect_warning(s4vm(y ~ note, declared), "is a factor with.*text\\(note\\)")
})

test_that("new rows may all lack the variable of a spline", {
  rows <- rows_with(z = cos(1:120) + 2)
  for (formula in c(y ~ a + splines::bs(z, df = 5), y ~ a * splines::ns(log(z), df = 3))) {
    model <- s4vm(formula, rows)
    expect_equal(is.na(predict(model, transform(rows[1:2, ], z = NA))), c(TRUE, TRUE),
                 ignore_attr = TRUE)
    expect_equal(as.character(predict(model, transform(rows[1:2, ], z = c(NA, 2)))), c(NA, "q"))
  }
})
