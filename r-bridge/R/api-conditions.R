fail <- function(...) {
  stop(errorCondition(paste(c(...), collapse = ""), class = "s4vm_error"))
}

caution <- function(...) {
  warning(warningCondition(paste(c(...), collapse = ""), class = "s4vm_warning"))
}

# What R itself does on Ctrl-C: offer it to handlers, then return to the prompt.
interrupt <- function() {
  signalCondition(structure(list(), class = c("interrupt", "condition")))
  invokeRestart("abort")
}

with_commas <- function(number) format(number, big.mark = ",", scientific = FALSE)

quoted <- function(texts, most = 8) {
  shown <- toString(encodeString(as.character(utils::head(texts, most)), quote = "'"))
  if (length(texts) > most) paste(shown, "and", length(texts) - most, "more") else shown
}
