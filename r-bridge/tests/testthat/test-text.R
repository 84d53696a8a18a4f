rows <- tickets()
model <- s4vm(topic ~ text(body) + channel, rows, random.state = 1)
few <- rows[c("topic", "body", "channel")]

test_that("a text labels its rows and new ones", {
  expect_gt(mean(model$transduction == rows$truth[-(1:9)]), 0.95)
  new <- data.frame(body = c("REFUND my Invoice!", "parcels, couriers"), channel = "mail")
  expect_identical(as.character(predict(model, new)), c("billing", "delivery"))
  expect_identical(model$variables$kind, c("text", "factor"))
  expect_false(any(model$scaled))
})

test_that("R gives new rows the columns that Python gave the rows of the fit", {
  for (text.model in list(NULL, letter_model())) {
    problem <- formula_problem(
      topic ~ text(body) + channel, rbind(languages(), list(NA, "mail", "")), NULL, na.omit,
      sentences = sentence_options(text.model = text.model)
    )
    again <- new_matrix(problem$blueprint, rbind(languages(), list(NA, "mail", "")))
    expect_equal(again, problem$x, tolerance = 1e-10, ignore_attr = TRUE)
  }
})

test_that("`.` reads prose as text and says so, and refuses an ID", {
  dotted <- s4vm(topic ~ ., few, random.state = 1)
  expect_same_fit(dotted, model)
  expect_same_fit(s4vm(topic ~ . + text(body), few, random.state = 1), model)
  expect_same_fit(s4vm(few[-1], few$topic, random.state = 1), model)
  expect_same_fit(s4vm(topic ~ ., few[1:9, ], unlabeled = few[-(1:9), ], random.state = 1), model)
  expect_output(print(summary(dotted)), "'body'.*holds words of the data")
  expect_error(s4vm(topic ~ ., cbind(few, id = paste0("T", 1:90))), "ID.*text\\(id\\)")
  expect_named(s4vm(topic ~ body, few)$texts, "body")
})

test_that("prose and factors are found among thousands of columns", {
  wide <- cbind(few[1:30, ], matrix(rnorm(30 * 2001), 30), last = gl(3, 1, 30))
  problem <- formula_problem(topic ~ ., wide, NULL, na.omit)
  variables <- problem$blueprint$variables
  expect_identical(variables$kind, c("text", "factor", "factor"))
  expect_identical(colnames(problem$x)[variables$start + 1], c("text(body)1", "channelchat", "last2"))
  expect_equal(new_matrix(problem$blueprint, wide), problem$x, ignore_attr = TRUE)
})

test_that("a text may have any name, be a factor, and stand beside another", {
  odd <- data.frame(
    topic = rows$topic, text = rows$body, `the title` = factor(rev(rows$body)), check.names = FALSE
  )
  both <- s4vm(topic ~ text(text) + text(`the title`), odd)
  expect_identical(both$variables$kind, c("text", "text"))
  expect_setequal(rownames(importance(both, odd[-1])$table), c("text", "the title"))
  alone <- s4vm(rows$topic ~ text(rows$body))
  expect_identical(unname(predict(alone, "reset the password")), rows$truth[3])
})

test_that("an empty text is labeled by the other columns, and a missing one follows na.action", {
  rows$channel <- as.character(rows$truth)
  rows$body[10:12] <- c("", "\u0436\u0436\u0436", NA)
  omitting <- s4vm(topic ~ text(body) + channel, rows, na.action = na.omit)
  expect_identical(as.character(omitting$transduction[1:3]), c("billing", "delivery", NA))
  expect_identical(as.character(predict(omitting, rows[10:12, ])), c("billing", "delivery", NA))
  expect_true(is.na(predict(omitting, data.frame(body = NA, channel = "login"))))
  expect_length(predict(omitting, rows[0, ]), 0)
  expect_error(s4vm(topic ~ text(body), rows, na.action = na.fail), "text\\(body\\).*missing")
  filling <- s4vm(topic ~ text(body) + channel, rows)
  empty <- transform(rows[12, ], body = "")
  expect_identical(decisions(filling, rows[12, ]), decisions(filling, empty))
})

test_that("rows outside `subset`, or with a gap, teach no words", {
  rows$body[87:90] <- rep(c("zebra crossing", "walrus tusk"), each = 2)
  rows$age[87:88] <- NA
  fit <- function(...) s4vm(topic ~ text(body) + age, ..., na.action = na.omit, random.state = 1)
  chosen <- fit(data = rows, subset = 1:88)
  expect_same_fit(chosen, fit(data = rows[1:86, ]))
  expect_false(any(c("zebra", "walrus") %in% chosen$texts$body$words$vocabulary$words))
})

test_that("what is no text, or no term of its own, is refused by name", {
  expect_error(s4vm(topic ~ text(age), rows), "'age' holds numbers")
  expect_error(s4vm(topic ~ text(body), rows[-2]), "names 'body', which is not in the data")
  expect_error(s4vm(topic ~ text(body) * age, rows), "term of its own.*'text\\(body\\):age'")
  expect_error(s4vm(topic ~ text(body) + nchar(body), rows), "term of its own.*'nchar\\(body\\)'")
  expect_error(s4vm(topic ~ text(tolower(body)), rows), "name of one column")
  expect_error(s4vm(topic ~ log(text(body)), rows), "name of one column")
  new <- data.frame(channel = "mail", body = I(list("a")))
  expect_error(predict(model, new), "'body' holds lists")
  new$body <- strrep("a", 1e6 + 1)
  expect_error(predict(model, new), "1,000,001 characters")
  new$body <- `Encoding<-`("caf\xe9", "UTF-8")
  expect_error(predict(model, new), "not valid UTF-8.*fileEncoding")
})

test_that("the advice, importance, keywords and the plot take a text", {
  expect_identical(rownames(importance(model, rows[-1])$table), c("body", "channel"))
  expect_match(keywords(model, 3)$login, "^(password|account|locked|reset|username)$")
  expect_identical(dim(keywords(model, 3)), c(3L, 3L))
  expect_error(keywords(s4vm(Species ~ ., iris)), "needs a model with a text")
  expect_identical(label.table(model, rows)$label[-(1:9)], unname(model$transduction))
  expect_true(all(next.labels(model, rows, 3)$row > 9))
  expect_setequal(rows$truth[first.labels(~ text(body), rows, 3)$row], levels(rows$truth))
  wrong <- tickets(n_labeled = 30)
  wrong$topic[1] <- "login"
  expect_identical(suspect.labels(s4vm(topic ~ text(body), wrong), wrong, 1)$row, 1L)

  withr::local_pdf(NULL)
  expect_no_error(plot(model))
  expect_no_error(plot(model, rows, grid = 20))
  expect_no_error(plot(s4vm(topic ~ . - truth, rows), rows, age ~ channel, grid = 20))
  expect_error(plot(model, rows, body ~ channel), "'body' cannot be an axis")
})

test_that("a sentence model encodes each text once, over folds, settings, draws and advice", {
  asked <- new.env()
  counted <- letter_model(asked)
  twice <- rbind(rows, rows)
  fitted <- s4vm(topic ~ text(body), twice, text.model = counted, cross = 3)
  tuned <- tune.s4vm(
    topic ~ text(body), data = rows, text.model = counted, cost = c(1, 10),
    tunecontrol = tune.control(cross = 3)
  )
  scored <- evaluate(truth ~ text(body), rows, text.model = counted, n.labeled = 6, repeats = 2)
  next.labels(fitted, twice, 2)
  probes <- c(probe_text, long_probe_text)
  expect_identical(sort(asked$texts[!asked$texts %in% probes]), sort(unique(rows$body)))
  expect_identical(tuned$best.model$variables$n.sentence.columns, 16)
  expect_gt(scored$table$s4vm, 80)
})

test_that("a sentence model that has changed is refused, and can be passed again", {
  server <- list2env(list(shift = 0))
  served <- function(x) letter_model()(x) + server$shift
  fitted <- s4vm(topic ~ text(body), rows, text.model = served)
  expected <- decisions(fitted, "my parcel")
  server$shift <- 5
  expect_error(predict(fitted, "your parcel"), "other vectors than it did at the fit")
  expect_error(use.text.model(fitted, function(x) cbind(nchar(x))), "other vectors")
  expect_equal(decisions(use.text.model(fitted, letter_model()), "my parcel"), expected)
  expect_length(predict(fitted, "your parcel", text.model = letter_model()), 1)
  expect_error(use.text.model(model, letter_model()), "fitted without `text.model`")
})

test_that("what is no sentence model is refused", {
  fit <- function(text.model) s4vm(topic ~ text(body), rows, text.model = text.model)
  expect_error(fit(3), "name or folder, or a function")
  expect_error(fit(function(x) rbind(nchar(x), 1)), "a row of numbers for each text.*2 by 1")
  expect_error(fit(function(x) cbind(nchar(x), NA)), "finite")
  expect_error(fit(function(x) diag(length(x))), "one length")
  expect_error(fit(function(x) stop("no key")), "`text.model` failed: no key")
  expect_error(s4vm(topic ~ age, rows, text.model = letter_model()), "needs a text to read")
  expect_error(s4vm(rows["age"], rows$topic, text.model = letter_model()), "needs a text to read")
})

test_that("Latin-1 and unmarked UTF-8 are the same texts, in the C locale too", {
  marked <- languages()
  expected <- s4vm(topic ~ text(body), marked, random.state = 1)
  latin1 <- iconv(marked$body, "UTF-8", "latin1")
  expect_gt(sum(Encoding(latin1) == "latin1"), 5)
  other <- transform(marked, body = ifelse(is.na(latin1), `Encoding<-`(body, "unknown"), latin1))
  withr::local_locale(c(LC_CTYPE = "C"))
  expect_same_fit(s4vm(topic ~ ., other[-2], random.state = 1), expected)
  expect_identical(decisions(expected, other), decisions(expected, marked))
})

test_that("a saved model needs Python only for a named sentence model, and then says so", {
  multilingual <- s4vm(topic ~ text(body), languages())
  named <- s4vm(topic ~ text(body), rows, text.model = letter_model())
  named$sentence.model$source <- "some/model"
  expect_output(print(named), "'some/model', so predicting needs Python")
  file <- withr::local_tempfile(fileext = ".rds")
  saveRDS(list(multilingual, languages(), decisions(multilingual, languages()), named), file)
  output <- output_of(LC_ALL = "C", RETICULATE_PYTHON = tempfile(), bquote({
    saved <- readRDS(.(file))
    values <- attr(predict(saved[[1]], saved[[2]], decision.values = TRUE), "decision.values")
    cat("same:", all.equal(values, saved[[3]]), "reticulate:", isNamespaceLoaded("reticulate"))
    predict(saved[[4]], "a new text")
  }))
  expect_match(output, "same: TRUE reticulate: FALSE.*A sentence model needs Python")
})
