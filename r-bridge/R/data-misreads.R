# Signs that a column is not what it would be coded as. Python has the rules for text.

most_quiet_levels <- 100
fewest_phrases <- 30  # Python does not take a factor with fewer levels for prose

check_predictors <- function(variables, filled) {
  texts <- lapply(Filter(is.character, variables), function(text) {
    as_codes(replace(as.character(text), filled & text %in% missing_level, NA))
  })
  may_be_prose <- function(column) !is.ordered(column) && nlevels(column) >= fewest_phrases
  texts <- c(texts, lapply(Filter(may_be_prose, variables), as_codes))
  is_empty <- function(column) {
    all(is.na(column)) || (filled && is_categorical(column) && all(column %in% missing_level))
  }
  together(
    refuse_lists(variables),
    refuse_empty(names(Filter(is_empty, variables))),
    if (length(texts)) ask_python("check", predictors = texts, response = list())
  )
  Map(check_levels, variables, names(variables))
}

refuse_lists <- function(variables) {
  lists <- names(Filter(is.list, variables))
  if (length(lists)) {
    fail("Column ", quoted(lists), " holds lists; give one value or vector of numbers per cell.")
  }
}

refuse_empty <- function(names) {
  if (length(names)) fail("Column ", quoted(names), " has no values; leave it out.")
}

check_levels <- function(column, name) {
  levels <- levels(column)
  if (length(levels) > most_quiet_levels) {
    caution(
      "Column ", quoted(name), " has ", length(levels), " levels such as ", quoted(levels[1]),
      ", and each gets a column; leave it out if it is an ID or numbers that were read as text."
    )
  }
}

as_codes <- function(column) {
  coded <- as.factor(column)
  kind <- if (is.character(column)) "text" else "factor"
  list(codes = as.integer(coded) - 1, levels = paste(levels(coded)), kind = kind)
}
