#' Texts in a formula
#'
#' `text(body)` in a formula of [s4vm()] reads the column `body` by its words, in any language, and
#' with nothing to download. A formula may have several texts beside other predictors, as in
#' `topic ~ text(title) + text(body) + channel`. Under `.`, a character column of prose is read as
#' text too, and `summary()` says so.
#'
#' A text becomes up to 128 columns: a truncated SVD of the TF-IDF weights of its words, pairs of
#' words, and runs of three or four characters. They are learned from labeled and unlabeled rows,
#' are never scaled, and count as one variable. `text()` takes the name of one column, and cannot be
#' part of an interaction.
#'
#' An empty text, or one with no known word, is labeled by the other predictors. `NA` follows
#' `na.action`, and `"impute"` makes it an empty text. Texts may be in UTF-8, in the locale's
#' encoding, or marked as Latin-1.
#'
#' A saved model **holds words of the data**. It predicts with no Python, unless it has a named
#' sentence model.
#'
#' @section Sentence models:
#' A sentence model gives each text a vector, which is used beside its words. `text.model` in
#' [s4vm()] is one of:
#' * A name such as `"all-MiniLM-L6-v2"`, or a folder, for Python's sentence-transformers. Run
#'   `install_s4vm(sentence.models = TRUE)` first. Predicting needs that Python too.
#' * A function from a character vector to a matrix with a row for each text. It is saved with the
#'   model, as any R function is.
#'
#' Each distinct text is encoded once, whatever the folds or settings, and the session remembers
#' the last 50,000. The fit keeps the vector of one fixed sentence, and refuses a sentence model
#' that later gives another.
#'
#' From about 20 labels, a copy of a named model is tuned on them, which helps most where the
#' classes are not topics. It counts only as far as it predicts labels that it did not see, and
#' adds about 11 MB to a model with `"all-MiniLM-L6-v2"`. Each fold of `cross`, [tune.s4vm()] and
#' [evaluate()] tunes again. `text.tuning = FALSE` turns this off. A function is never tuned.
#'
#' Nothing is downloaded unless you name a model. A saved model uses the copy on the machine. If
#' there is none, or its folder has moved, or its function no longer runs, pass the sentence model
#' again with `use.text.model()`.
#'
#' @param model A model from [s4vm()] that was fitted with `text.model`.
#' @param text.model The sentence model of the fit: a name, a folder or a function.
#' @return `use.text.model()` returns the model, which now gets its vectors from `text.model`.
#' @seealso [keywords()]
#' @examplesIf interactive() || s4vm_ready()
#' tickets <- expand.grid(
#'   opening = c("Hello,", "Please help:", "Again"), ending = c("today", "since Monday", "twice"),
#'   matter = c("my card was charged", "a wrong charge on my card", "my parcel is late",
#'              "the parcel came late and wet")
#' )
#' tickets <- data.frame(body = paste(tickets$opening, tickets$matter, tickets$ending), topic = NA)
#' tickets$topic[c(1, 14, 19, 32)] <- c("billing", "billing", "delivery", "delivery")
#' model <- s4vm(topic ~ text(body), tickets)
#' predict(model, data.frame(body = "Where is my PARCEL?"))
#' keywords(model, 3)
#' @name text-terms
#' @aliases text.model text.tuning
#' @export use.text.model
use.text.model <- function(model, text.model) {
  if (!inherits(model, "s4vm")) fail("`model` must come from s4vm().")
  model <- upgraded(model)
  if (is.null(model$sentence.model)) fail("The model was fitted without `text.model`.")
  given <- new_sentence_model(as_sentence_source(text.model))
  check_probes(model$sentence.model, given$source)
  model$sentence.model$source <- self_contained_sentence_model(given)$source
  if (!is.null(model$baseline)) model$baseline$sentence.model <- model$sentence.model
  model
}

#' The words that mark each class
#'
#' Shows what a model with a [text][text-terms] has made of each class. A word ranks by its mean
#' weight in the rows of the class, given or inferred, less that in all other rows. Words are in
#' lower case. This needs Python.
#'
#' @param model A classifier from [s4vm()], or a fit of tidymodels, caret or mlr3 that holds one.
#' @param n How many words to give for each class.
#' @return A data frame with a column for each class, and the best word first. A class with fewer
#'   words ends in `NA`.
#' @inherit text-terms examples
#' @export
keywords <- function(model, n = 10) {
  model <- engine_model(model)
  if (is.null(model$levels)) fail("`keywords` needs classes, and ", type_of(model), " has none.")
  if (is.null(model$texts)) fail("`keywords` needs a model with a text, as in y ~ text(body).")
  if (isTRUE(model[["without.rows"]])) {
    fail("The model has no `keywords`, as Python saved it with `rows=False`.")
  }
  words <- ask_python(
    "keywords", contrasts = model$class.contrasts, variables = model$variables,
    encoders = lapply(model$texts, `[[`, "words"), n = read_option(n, "n")
  )
  list2DF(setNames(lapply(words, `[`, seq_len(max(lengths(words)))), model$levels))
}
