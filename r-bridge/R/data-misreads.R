# Signs that a column is not what it would be coded as. Python has the rules for text.

most_quiet_levels <- 100
fewest_phrases <- 30  # Python does not take a factor with fewer levels for prose

check_predictors <- function(variables, filled) {
  texts <- lapply(Filter(is.character, variables), function(text) {
    as_codes(replace(as.character(text), filled & text %in% missing_level, NA))
  })
  may_be_prose <- function(column) !is.ordered(column) && nlevels(column) >= fewest_phrases
  texts <- c(texts, lapply(Filter(may_be_prose, variables), as_codes))
  together(
    refuse_lists(variables),
    refuse_empty(names(Filter(function(column) all(is.na(column)), variables))),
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

# NULL, numbers or a factor.
read_response <- function(y, name) {
  if (is.null(y)) return(NULL)
  if (NCOL(y) != 1) fail("The response ", quoted(name), " must be one column, not ", NCOL(y), ".")
  y <- drop(read_column(if (is.data.frame(y)) y[[1]] else y, name))
  if (is.atomic(y) && !is.factor(y)) y <- as.vector(unclass(y))
  if (anyNA(levels(y))) y <- factor(y, na.omit(levels(y)))
  if (all(is.na(y))) fail("No row is labeled: the response ", quoted(name), " is always missing.")
  if (is.numeric(y)) {
    if (any(is.infinite(y))) fail("The response ", quoted(name), " has an infinite value.")
    return(y)
  }
  if (!is.factor(y) && !is.character(y) && !is.logical(y)) {
    fail("The response ", quoted(name), " must hold classes or numbers, not ", kind_of(y), ".")
  }
  check_classes(y, name)
  unname(as.factor(y))
}

says_na <- function(y) {
  if (is.data.frame(y)) y <- y[[1]]
  if (is.character(y)) grepl("^\\s*NA\\s*$", y, useBytes = TRUE)
}

note_on_na <- function(problem) {
  n <- sum(problem$says_na, na.rm = TRUE)
  if (!n || is.null(problem$y)) return(NULL)
  paste0(
    "The text \"NA\" marks ", n, ngettext(n, " row", " rows"), " as unlabeled; if it is a class, ",
    "use factor()."
  )
}

check_classes <- function(y, name) {
  ask_python("check", predictors = list(), response = setNames(list(as_codes(y)), name))
}

as_codes <- function(column) {
  coded <- as.factor(column)
  kind <- if (is.character(column)) "text" else "factor"
  list(codes = as.integer(coded) - 1, levels = paste(levels(coded)), kind = kind)
}

# svm() takes numbers for a regression, which is rarely meant when classes are numbered.
caution_if_numbered_classes <- function(y) {
  values <- unique(y[!is.na(y)])
  # -1 is scikit-learn's mark for an unlabeled row.
  is_marked <- all(-1:1 %in% values) && max(tabulate(match(y, values))) == sum(y %in% -1)
  if ((anyNA(y) || is_marked) && length(values) <= 20 && all(values %% 1 == 0)) {
    caution(
      "The response is numeric, so this is a regression. If its values are classes, wrap it in ",
      "factor() or pass type = \"C-classification\"",
      if (is_marked) ", and if -1 means unlabeled, make it NA or pass unlabeled.label = -1", "."
    )
  }
}
