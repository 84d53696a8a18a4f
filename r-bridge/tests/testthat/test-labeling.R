topics <- c("billing", "bug", "other")

# In the order of their IDs, which have leading zeros or 18 digits.
tickets <- local({
  row <- 0:239
  data.frame(
    ticket = ifelse(row < 120, sprintf("%05d", row), paste0("123456789012345", row)),
    size = 4 * (row %% 3 == 1) + sin(row * 1.7) + cos(row * 5.3),
    age = 4 * (row %% 3 == 2) + sin(row * 2.9) + cos(row * 0.7),
    topic = topics[row %% 3 + 1]
  )
})
truth <- setNames(tickets$topic, tickets$ticket)
blank <- tickets[names(tickets) != "topic"]
few <- transform(tickets, topic = replace(topic, -(1:9), NA))

open_job <- function(folder, data = blank, ..., classes = topics, formula = topic ~ .) {
  labeling(formula, data, folder = folder, id = "ticket", classes = classes, ...)
}

# The texts in a column of the sheet, from its XML.
texts_in <- function(sheet, column = "A") {
  part <- utils::unzip(sheet, "xl/worksheets/sheet1.xml", exdir = tempfile())
  xml <- readLines(part, warn = FALSE)
  cells <- unlist(regmatches(xml, gregexpr(paste0('<c r="', column, '[0-9]+".*?</c>'), xml)))
  gsub("<[^>]*>", "", cells)
}

# Saves the answers beside the sheet, and returns its IDs.
fill <- function(sheet, answer = function(ids) truth[ids]) {
  ids <- texts_in(sheet)[-1]
  answers <- data.frame(ticket = ids, topic = answer(ids))
  utils::write.csv(answers, sub("xlsx$", "csv", sheet), row.names = FALSE)
  ids
}

test_that("a job is the plain calls, however the table is sorted", {
  folder <- withr::local_tempdir()
  sheet <- open_job(folder)$ask(9)
  expect_identical(sheet, file.path(folder, "round-1.xlsx"))
  first <- first.labels(~ size + age, blank, 9, random.state = 0)$row
  expect_identical(fill(sheet, function(ids) toupper(truth[ids])), blank$ticket[first])

  data <- transform(tickets, topic = factor(replace(topic, -first, NA), topics))
  model <- s4vm(topic ~ size + age, data, random.state = 0)
  job <- open_job(folder, blank[order(blank$size), ])
  expect_identical(job$model$transduction, model$transduction)
  expect_identical(predict(job$model, blank), predict(model, blank))
  table <- job$table()
  expect_identical(table[names(blank)], blank[order(blank$size), ])
  plain <- label.table(model, data)[rownames(table), ]
  expect_identical(table$topic, as.character(plain$label))
  expect_identical(table$source, plain$source)
  expect_equal(table$probability, plain$probability)
  expect_identical(texts_in(job$ask(5))[-1], blank$ticket[next.labels(model, data, 5)$row])
  expect_output(print(job), "round-1.xlsx: 9 answered, 0 skipped\n  round-2.xlsx: 5 rows out")
})

test_that("a job hands out its model's rows, shows the user's call, and says what it ignores", {
  slipped <- transform(tickets, topic = replace(topic, c(2, 19:240), c("other", rep(NA, 222))))
  job <- labeling(topic ~ ., slipped[240:1, ], folder = withr::local_tempdir(), id = "ticket")
  expect_identical(job$data, slipped)
  suspect <- expect_silent(suspect.labels(job$model, job$data, 1))
  expect_identical(job$data$ticket[suspect$row], tickets$ticket[2])
  expect_error(suspect.labels(job$model), "job$data", fixed = TRUE)
  expect_error(suspect.labels(job$model, job$table()), "222 labels that a model inferred")
  expect_output(print(summary(job$model)), "`ask.audit`.*labeling\\(formula = topic ~ ., data = slip")
  expect_warning(job$table(0.95), "`precision` is ignored.*`ask.audit`")
  expect_warning(job$table(by.class = TRUE), "`by.class` is ignored")
  expect_silent(job$table())
})

test_that("an audit is that of the model, until answers change it", {
  folder <- withr::local_tempdir()
  job <- open_job(folder, few)
  expect_output(print(job), "`ask.audit`")
  model <- job$model
  asked <- fill(job$ask.audit(100, by.class = TRUE))
  rows <- match(asked, few$ticket)
  expected <- audit(model, few, data.frame(row = rows, label = truth[asked]))
  expect_match(paste(job$audit()$report, collapse = " "), "100 random rows, weighted by label")
  expect_equal(job$audit()$accuracy, expected$accuracy, tolerance = 0.01)
  expect_identical(accept(job$audit(), 0.8), unname(accept(expected, 0.8)))
  expect_identical(expect_silent(open_job(folder, few)$model)$transduction, model$transduction)
  expect_setequal(shares.by(job$audit(), few$size > 2)$group, c(FALSE, TRUE))
  plain <- label.table(model, few, audit = expected, precision = 0.8)
  expect_equal(job$table(0.8)[c("source", "accepted")], plain[c("source", "accepted")],
               ignore_attr = "row.names")

  fill(job$ask(3))
  expect_error(job$audit(), "no longer holds.*`ask.audit`", class = "s4vm_error")
  expect_warning(table <- job$table(), "no longer holds")
  expect_identical(sum(table$source == "given"), 112L)
  expect_null(table$accepted)
})

test_that("the table keeps its kind of frame, and the response its type", {
  tibble <- tibble::as_tibble(transform(few, ticket = 1e5 * 240:1, topic = match(topic, topics)))
  job <- open_job(withr::local_tempdir(), tibble, classes = NULL, formula = topic ~ . - ticket)
  asked <- fill(job$ask(4), function(ids) 3)
  table <- job$table()
  expect_s3_class(table, "tbl_df")
  expect_identical(table$topic[match(as.numeric(asked), table$ticket)], rep(3L, 4))
  expect_error(open_job(tempfile(), table, classes = NULL), "labels that a model inferred")

  ordered <- transform(few, topic = ordered(topic, rev(topics)), source = "web")
  job <- open_job(withr::local_tempdir(), ordered, classes = NULL, formula = topic ~ size + age)
  expect_warning(table <- job$table(), "named 'topic_source'")
  expect_identical(table$topic[1:9], ordered$topic[1:9])
})

test_that("a job with every row answered, or with the published method, has its table", {
  job <- open_job(withr::local_tempdir(), few[1:15, ])
  fill(job$ask())
  expect_identical(expect_silent(job$table())$topic, tickets$topic[1:15])
  job <- open_job(withr::local_tempdir(), few[1:40, ], search.kernel = "same", n.starts = 2)
  expect_identical(is.na(job$table()$probability), 1:40 <= 9)
})

test_that("a sheet shows each kind of column", {
  data <- transform(
    blank[1:4, ], note = "=1+1", kind = factor("new"), day = as.Date("2024-02-29"),
    time = as.POSIXct("2024-02-29 12:00", tz = "UTC"), flag = TRUE
  )
  data$vector <- matrix(0, 4, 3)
  sheet <- open_job(withr::local_tempdir(), data, formula = topic ~ size,
                    show = names(data))$ask(1)
  shown <- lapply(LETTERS[5:10], texts_in, sheet = sheet)
  expect_identical(shown, list(
    c("note", "=1+1"), c("kind", "new"), c("day", "45351"), c("time", "45351.5"), c("flag", "1"),
    character()
  ))
})

test_that("faults in the sheets and in the arguments are named", {
  job <- open_job(withr::local_tempdir())
  fill(job$ask(2), function(ids) c("bug", "biling"))
  fault <- "round-1.csv, cell B3: 'biling' is no class; the nearest is 'billing'"
  expect_error(job$ask(), fault, class = "s4vm_error")
  expect_output(print(job), fault)

  refuses <- function(cause, ...) {
    expect_error(open_job(tempfile(), ...), cause, class = "s4vm_error")
  }
  refuses("not in `data`", blank[-1])
  refuses("must be unique", blank[c(1, 1, 2), ])
  refuses("is blank in 1 row", transform(blank, ticket = replace(ticket, 240, NA)))
  refuses("no sheet can hold", transform(blank, ticket = replace(ticket, 2, "a\001b")))
  refuses("read the column as text", transform(blank, ticket = as.numeric(ticket)))
  refuses("is no predictor", formula = topic ~ size + ticket)
  refuses("column to fill", formula = ~ size)
  refuses("`show` names the column 'sise'", show = "sise")
  refuses("takes no `subset`", subset = 1:5)
  refuses("Did you mean `cost`", cots = 1)
})

test_that("no text is encoded twice", {
  folder <- withr::local_tempdir()
  data <- transform(blank, words = paste(tickets$topic, "no.", ticket))
  seen <- character()
  encode <- function(texts) {
    seen <<- c(seen, grep(" no. ", texts, value = TRUE))
    cbind(t(vapply(texts, startsWith, logical(3), topics)), 1)
  }
  step <- function(rows) open_job(folder, rows, formula = topic ~ text(words), text.model = encode)
  fill(step(data[1:100, ])$ask(9))
  expect_identical(step(data)$table()$topic, tickets$topic)
  expect_identical(sort(seen), sort(data$words))
})

test_that("a sheet shows the formula's columns, and those of `show`", {
  data <- transform(blank, email = "a@example.org", card = "4111", note = "new", trust = 1)
  headings <- function(...) {
    formula <- topic ~ . - email - card - note
    sheet <- open_job(withr::local_tempdir(), data, formula = formula, weights = "trust", ...)$ask(2)
    unlist(lapply(LETTERS[1:8], function(column) utils::head(texts_in(sheet, column), 1)))
  }
  expect_identical(headings(), c("ticket", "topic", "size", "age"))
  expect_identical(headings(show = "note"), c("ticket", "topic", "size", "age", "note"))
})

test_that("rows that were renumbered or respelled are refused, and corrected ones are not", {
  folder <- withr::local_tempdir()
  numbered <- function(rows) transform(rows, ticket = sprintf("%04d", seq_len(nrow(rows))))
  asked <- fill(open_job(folder, numbered(blank))$ask(12), function(ids) truth[as.integer(ids)])
  expect_error(open_job(folder, numbered(blank[-1, ]))$table(), "renumbered", class = "s4vm_error")
  as_numbers <- transform(blank, ticket = seq_along(ticket))
  expect_error(open_job(folder, as_numbers)$table(), "is now '[0-9]+'.*leading zeros")
  corrected <- transform(numbered(blank), size = size + (ticket %in% asked[1:2]) / 10)
  expect_identical(sum(open_job(folder, corrected)$table()$source == "given"), 12L)
})

test_that("a row that has changed since the audit is not accepted", {
  folder <- withr::local_tempdir()
  job <- open_job(folder, few)
  fill(job$ask.audit(100))
  before <- job$table(0.7)
  changed <- which(before$accepted & before$source == "inferred")[1:10]
  few$size[changed] <- few$size[changed] + 0.5
  # The audit goes by its own columns, whatever the formula is now.
  later <- open_job(folder, few, formula = topic ~ age)
  after <- suppressWarnings(later$table(0.7))
  expect_false(any(after$accepted[changed], accept(later$audit(), 0.7)[changed]))
  expect_identical(after$source, before$source)
  expect_identical(job$table(0.7), before)
})

test_that("answers outlast their sheet, and a saved table is none", {
  folder <- withr::local_tempdir()
  job <- open_job(folder)
  asked <- fill(job$ask(12))
  before <- job$table()
  unlink(file.path(folder, c("round-1.xlsx", "round-1.csv")))
  expect_identical(job$table(), before)
  utils::write.csv(before, file.path(folder, "round-2.csv"))
  utils::write.csv(transform(tickets, ticket = paste0("F", ticket)), file.path(folder, "feb.csv"))
  expect_identical(expect_silent(job$table()), before)
})

test_that("answers are classes as they were typed, but doubts are not", {
  job <- open_job(withr::local_tempdir(), classes = NULL)
  typed <- c(billing = "1.1", bug = "1.10", other = "10%")
  answer <- function(ids) replace(typed[truth[ids]], 1, "not sure")
  asked <- fill(sheet <- job$ask(15), answer)
  expect_identical(job$table()$topic[match(asked, blank$ticket)][-1], unname(answer(asked)[-1]))
  fill(sheet, function(ids) replace(answer(ids), 2, "delivery?"))
  expect_error(job$table(), "round-1.csv, cell B3: 'delivery?' is no class", fixed = TRUE)
})

test_that("an audit's blanks can be asked again", {
  job <- open_job(withr::local_tempdir(), few)
  asked <- fill(job$ask.audit(40), function(ids) replace(truth[ids], 1:5, "?"))
  expect_output(print(job), "`ask.blanks`")
  expect_setequal(fill(job$ask.blanks()), asked[1:5])
  expect_equal(c(job$audit()$n.audited, job$audit()$n.blank), c(40, 0))
})

test_that("the print says how many labels the last round changed", {
  job <- open_job(withr::local_tempdir(), blank[240:1, ], weights = rep(1:2, 120))
  fill(job$ask(4))
  before <- job$table()$topic
  fill(job$ask(20))
  after <- job$table()
  n_changed <- sum(after$topic != before & after$source == "inferred")
  expect_output(print(job), paste("round-2.xlsx changed", n_changed, "of 216 inferred labels"))
})

test_that("renames and reviews check their arguments", {
  job <- open_job(withr::local_tempdir(), few)
  expect_error(job$rename("account"), "a new name for each old one", class = "s4vm_error")
  expect_error(job$rename(c(bugs = "fault")), "no class 'bugs'", class = "s4vm_error")
  expect_error(job$review(of = topics), "one class", class = "s4vm_error")
  suspects <- suspect.labels(job$model, job$data, 3)$row
  expect_identical(texts_in(job$review(3))[-1], job$data$ticket[suspects])
})

test_that("guesses give a model at once, are in no sheet, and follow a rename", {
  data <- transform(blank, llm = replace(tickets$topic, seq(1, 240, 4), "bug"))
  job <- open_job(withr::local_tempdir(), data, formula = topic ~ . + guess(llm), classes = NULL)
  expect_identical(job$table()$topic, data$llm)
  expect_true(all(is.na(job$table()$probability)))
  expect_identical(texts_in(job$ask(2), "E"), character())
  job$rename(c(billing = "other"))
  expect_identical(job$table()$topic, sub("billing", "other", data$llm))
  for (model in list(job$model, job$model$baseline)) {
    expect_setequal(as.character(predict(model, transform(data, llm = "Billing"))), "other")
  }
  asked <- fill(job$ask.audit(80))
  is_right <- (data$llm[match(asked, data$ticket)] == "bug") == (truth[asked] == "bug")
  expect_equal(job$audit()$guess.accuracy$estimate, mean(is_right))
})

test_that("descriptions give a model at once", {
  words <- c(billing = "charges refund", bug = "crash error", other = "greeting thanks")
  data <- transform(blank, body = paste(words[tickets$topic], c("today", "again")))
  job <- open_job(withr::local_tempdir(), data, formula = topic ~ text(body), classes = words)
  expect_identical(job$table()$topic, tickets$topic)
  fill(job$ask(3))
  expect_output(print(job), "round-1.xlsx changed 0 of 237")
})

test_that("a step that changes no label takes the last fit's labels from the folder", {
  folder <- withr::local_tempdir()
  fits <- function(...) {
    job <- open_job(folder, ...)
    job$table()
    !is.null(attr(job, "job")$last$model)
  }
  expected <- open_job(folder, few)$table()
  expect_false(fits(few))
  expect_identical(open_job(folder, few)$table(), expected)
  expect_true(fits(few, cost = 3))
  expect_true(fits(transform(few, size = replace(size, 50, size[50] + 1e-9)), cost = 3))
  expect_true(fits(few))
  expect_true(fits(transform(few, topic = replace(topic, 10, "billing"))))
  shift <- 1
  for (day in 1:2) expect_true(fits(few, formula = topic ~ I(size + shift) + age))
  for (day in 1:2) expect_warning(fits(transform(few, number = 1:240)), "Left out")
})
