# Extracted from test-labeling.R:147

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
