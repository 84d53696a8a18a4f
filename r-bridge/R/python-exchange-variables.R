# How a model reads its variables, to and from Python: fills, guesses, time units, text encoders.
#
# Python counts durations in seconds and R in any unit, so a time stays a bare number if a
# function of the formula reads it.

empty_times <- list(
  dates = .Date(numeric()), times = .POSIXct(numeric(), "UTC"),
  "zoned times" = .POSIXct(numeric(), "UTC"), durations = .difftime(numeric(), "secs")
)

with_variables_from_python <- function(blueprint, sent) {
  if (is.null(blueprint)) {
    return(if (length(sent$fills)) list(fills = unname(unlist(sent$fills)), imputer = sent$imputer))
  }
  blueprint$imputer <- sent$imputer
  timed <- setdiff(names(sent$units), computed_with(attr(blueprint$terms, "predvars")))
  blueprint$prototype[timed] <- empty_times[sub(" or numbers", "", unlist(sent$units[timed]))]
  if (!length(sent$fills)) return(blueprint)
  is_logical <- vapply(blueprint$prototype[names(sent$fills)], is.logical, TRUE)
  is_level <- vapply(sent$fills, is.character, TRUE)
  sent$fills[is_logical & !is_level] <- lapply(sent$fills[is_logical & !is_level], as.logical)
  c(blueprint, list(fills = sent$fills[!(is_logical & is_level)], sees.blanks = sent$sees.blanks))
}

# Python also takes the numbers that R has for a time.
variables_for_python <- function(model) {
  unit_of <- function(column) {
    if (inherits(column, "Date")) return("dates or numbers")
    if (is_instant(column)) return("times or numbers")
    if (is_duration(column) && units(column) == "secs") "durations or numbers"
  }
  uncomputed <- setdiff(names(model$prototype), computed_with(attr(model$terms, "predvars")))
  fills <- model$fills
  if (is.list(fills)) {
    fills[names(model[["texts"]])] <- missing_level
    fills <- rapply(fills, as.numeric, "logical", how = "replace")
  }
  list(
    fills = fills, units = Filter(length, lapply(model$prototype[uncomputed], unit_of)),
    sees.blanks = isTRUE(model[["sees.blanks"]]), imputer = model[["imputer"]]
  )
}

with_texts_from_python <- function(blueprint, sent) {
  if (!length(sent$encoders)) return(blueprint)
  blueprint$texts <- lapply(sent$encoders, new_encoder)
  if (!is.null(blueprint$fills)) blueprint$fills[names(sent$encoders)] <- ""
  if (!is.null(sent$model)) {
    blueprint$sentence.model <- list(source = sent$model$name, probe = sent$model$probe)
    blueprint$sentence.model$long.probe <- sent$model$long.probe
  }
  blueprint
}

# An R function stays in R.
texts_for_python <- function(model) {
  sentence_model <- model[["sentence.model"]]
  name <- if (is.character(sentence_model$source)) sentence_model$source
  list(
    encoders = lapply(model[["texts"]], as.list),
    model = if (!is.null(sentence_model)) {
      list(name = name, probe = sentence_model$probe, long.probe = sentence_model$long.probe)
    }
  )
}
