# Made as it runs, so that it is in no code that a model may rightly hold.
secret <- function() paste0("hunter", 1 + 1, "-secret")

holds_secret <- function(object) {
  length(grepRaw(secret(), serialize(object, NULL), fixed = TRUE)) > 0
}
