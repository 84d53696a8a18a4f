fail <- function(...) stop(new_error(paste(c(...), collapse = "")))

most_faults <- 20

# An error has its `faults` apart, so that several can be told in one; `are_all` is false if some
# were left off. `advice` is what to do about an unseen level, which each caller words for itself.
new_error <- function(faults, are_all = TRUE, advice = NULL) {
  are_all <- are_all && length(faults) <= most_faults
  faults <- utils::head(faults, most_faults)
  told <- if (length(faults) == 1) {
    faults
  } else {
    c("The data have ", if (!are_all) "over ", length(faults), " faults:", paste0("\n- ", faults))
  }
  errorCondition(
    paste(c(told, advice), collapse = ""), faults = faults, are_all = are_all, advice = advice,
    class = "s4vm_error"
  )
}

# The `errors` as one.
joined_errors <- function(errors) {
  field <- function(name) unique(unlist(lapply(errors, `[[`, name)))
  new_error(field("faults"), all(field("are_all")), field("advice"))
}

fail_for_unseen <- function(...) {
  stop(new_error(paste(c(...), collapse = ""), advice = how_to_pass_unseen("predict()")))
}

# `where` is the call that takes the argument, if it is not the one that failed.
how_to_pass_unseen <- function(where = NULL) {
  paste(
    if (is.null(where)) " Pass" else paste0(" In ", where, ", pass"),
    "unseen = \"missing\" for NA in such rows, or unseen = \"ignore\" to do without the level."
  )
}

# Runs `code`, with this `advice` if it meets an unseen level.
advising_on_unseen <- function(code, advice) {
  withCallingHandlers(code, s4vm_error = function(error) {
    if (!is.null(error$advice)) stop(new_error(error$faults, error$are_all, advice))
  })
}

# The kinds are those of s4vm_formula/_base/warning_classes.py.
caution <- function(..., kind = "data") {
  classes <- c(paste0("s4vm_", kind, "_warning"), "s4vm_warning")
  warning(warningCondition(paste(c(...), collapse = ""), class = classes))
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
