# Extracted from test-labeling.R:66

# setup ------------------------------------------------------------------------
library(testthat)
test_env <- simulate_test_env(package = "s4vm", path = "..")
attach(test_env, warn.conflicts = FALSE)

# prequel ----------------------------------------------------------------------
topics <- c("billing", "bug", "other")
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
texts_in <- function(sheet, column = "A") {
  xml <- readLines(utils::unzip(sheet, "xl/worksheets/sheet1.xml", exdir = tempfile()), warn = FALSE)
  cells <- unlist(regmatches(xml, gregexpr(paste0('<c r="', column, '[0-9]+".*?</c>'), xml)))
  gsub("<[^>]*>", "", cells)
}
fill <- function(sheet, answer = function(ids) truth[ids]) {
  ids <- texts_in(sheet)[-1]
  answers <- data.frame(ticket = ids, topic = answer(ids))
  utils::write.csv(answers, sub("xlsx$", "csv", sheet), row.names = FALSE)
  ids
}

# test -------------------------------------------------------------------------
folder <- withr::local_tempdir()
job <- open_job(folder, few)
expect_output(print(job), "`ask.audit`")
model <- job$model
asked <- fill(job$ask.audit(100, by.class = TRUE))
rows <- match(asked, few$ticket)
expected <- audit(model, few, data.frame(row = rows, label = truth[asked]))
expect_identical(job$audit()$report, expected$report)
