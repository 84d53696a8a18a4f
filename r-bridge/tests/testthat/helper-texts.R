# Weather and food in six ways of writing, with two labels for each. Python's tests read it too.
languages <- function() {
  read.csv(testthat::test_path("texts.csv"), na.strings = "", encoding = "UTF-8")
}

# Tickets whose `truth` shows in their words. The first `n_labeled` have it as their `topic`.
tickets <- function(n = 90, n_labeled = 9) {
  words <- list(
    billing = c("invoice", "refund", "charged", "card", "payment"),
    delivery = c("parcel", "courier", "late", "tracking", "address"),
    login = c("password", "account", "locked", "reset", "username")
  )
  filler <- c("please", "help", "with", "my", "the", "today", "again", "thanks", "about", "is")
  truth <- factor(rep_len(names(words), n))
  withr::with_seed(1, data.frame(
    topic = replace(truth, -seq_len(n_labeled), NA),
    body = vapply(words[truth], USE.NAMES = FALSE, FUN.VALUE = "", function(marks) {
      paste(sample(c(sample(marks, 3), sample(filler, 4))), collapse = " ")
    }),
    channel = sample(c("mail", "chat"), n, TRUE), age = rnorm(n), truth = truth
  ))
}

# A stand-in for a sentence model, which notes what it is asked in `asked$texts`.
letter_model <- function(asked = new.env()) {
  function(texts) {
    asked$texts <- c(asked$texts, texts)
    t(vapply(texts, function(text) tabulate(utf8ToInt(text) %% 16 + 1, 16) + 1, numeric(16)))
  }
}
