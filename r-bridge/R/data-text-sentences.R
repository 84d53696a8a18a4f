# `text.model`: a sentence model, which gives each text a vector.
#
# A blueprint's `sentence.model` has its `source`: a name or folder, which Python runs; an R
# function; or NULL for a function that stayed in Python. Its `probe` and `long.probe` are its
# vectors of two fixed texts, which show whether it is still the same model. Older models lack the
# second.

# Saved models hold their vectors, and Python has the same texts, so they must never change.
probe_text <- "A sentence model must give this text the same vector every time."
long_probe_text <- local({
  subjects <- "music banks rain football illness trains cooking law stars horses war love"
  paste(strrep(sprintf("This part is about %s. ", strsplit(subjects, " ")[[1]]), 8), collapse = " ")
})
probe_tolerance <- 0.02  # of the vector's length; other hardware rounds otherwise
most_sentence_columns <- 8192
sentence_batch <- 256
most_remembered <- 50000

# The last sentence `model`, with its latest `texts` and their `vectors`, and the `copy` of it that
# the latest fit holds.
remembered <- new.env()

# What a fit's arguments say about sentence models.
sentence_options <- function(...) {
  given <- list(...)
  tunes <- given[["text.tuning"]]
  if (!is.null(tunes) && !isTRUE(tunes) && !isFALSE(tunes)) {
    fail("`text.tuning` must be TRUE or FALSE.")
  }
  source <- as_sentence_source(given[["text.model"]])
  list(source = source, tunes = tunes, progress = given[["progress"]])
}

as_sentence_source <- function(given) {
  if (is.null(given)) return(NULL)
  # A SentenceTransformer from reticulate can be called, but not with texts.
  if (inherits(given, "python.builtin.object")) {
    encode <- if (reticulate::py_has_attr(given, "encode")) given$encode else given
    return(function(texts) encode(as.list(texts)))
  }
  if (is.function(given)) return(given)
  if (!is.character(given) || length(given) != 1 || is.na(given) || !nzchar(given)) {
    fail("`text.model` must be a model's name or folder, or a function from texts to a matrix.")
  }
  require_sentence_models()
  if (dir.exists(given)) normalizePath(given) else as.character(given)
}

refuse_idle_sentence_model <- function(sentences) {
  if (!is.null(sentences$source)) {
    fail("`text.model` needs a text to read, as in the formula y ~ text(body).")
  }
}

# Only here, where the caller has named the model, may it be downloaded.
new_sentence_model <- function(source) {
  if (is.null(source)) return(NULL)
  if (is.character(source)) ask_python("load_sentence_model", name = source)
  model <- list(source = source, probe = run_sentence_model(source, probe_text)[1, ])
  model$long.probe <- run_sentence_model(source, long_probe_text)[1, ]
  # A probe with zeros, as counts of chosen words give, would not show that a function has changed.
  if (any(model$probe == 0)) remembered$model <- NULL
  model
}

# A row for each of the distinct `texts`, or NULL if there is no `model`. An empty text has zeros.
sentence_vectors <- function(model, texts, progress = NULL) {
  if (is.null(model)) return(NULL)
  vectors <- matrix(0, length(texts), length(model$probe))
  if (!identical(remembered$model, model) && !identical(remembered$copy, model)) {
    list2env(envir = remembered, list(
      model = model, copy = NULL, texts = NULL, vectors = vectors[0, , drop = FALSE]
    ))
  }
  places <- match(texts, remembered$texts)
  vectors[!is.na(places), ] <- remembered$vectors[na.omit(places), ]
  new <- which(is.na(places) & grepl("(*UCP)\\S", texts, perl = TRUE))
  if (!length(new)) return(vectors)
  vectors[new, ] <- kept_or_encoded(model, texts[new], progress)
  new <- utils::tail(new, most_remembered)
  old <- utils::tail(seq_along(remembered$texts), most_remembered - length(new))
  list2env(envir = remembered, list(
    texts = c(remembered$texts[old], texts[new]),
    vectors = rbind(remembered$vectors[old, , drop = FALSE], vectors[new, , drop = FALSE])
  ))
  vectors
}

run_in_batches <- function(model, texts, progress) {
  check_probes(model, model$source)
  # A batch is padded to its longest text.
  batches <- split(order(nchar(texts)), (seq_along(texts) - 1) %/% sentence_batch)
  shows_bar <- if (is.null(progress)) interactive() && length(batches) > 2 else isTRUE(progress)
  if (shows_bar) {
    bar <- utils::txtProgressBar(0, length(batches), style = 3, file = stderr())
    on.exit(close(bar))
  }
  vectors <- matrix(0, length(texts), length(model$probe))
  for (i in seq_along(batches)) {
    found <- run_sentence_model(model$source, texts[batches[[i]]])
    if (ncol(found) != ncol(vectors)) {
      fail(
        "`text.model` must give all texts vectors of one length, but gave ", ncol(vectors),
        " numbers and then ", ncol(found), "."
      )
    }
    vectors[batches[[i]], ] <- found
    if (shows_bar) utils::setTxtProgressBar(bar, i)
  }
  vectors
}

check_probes <- function(model, source) {
  gives <- function(vector, text) {
    if (is.null(vector)) return(TRUE)
    found <- run_sentence_model(source, text)[1, ]
    length(found) == length(vector) && sum((found - vector)^2) <= probe_tolerance^2 * sum(vector^2)
  }
  if (!gives(model$probe, probe_text) || !gives(model$long.probe, long_probe_text)) {
    fail(
      "`text.model` gives other vectors than it did at the fit, so the predictions would be ",
      "wrong; pass the sentence model of the fit to use.text.model(), or fit again."
    )
  }
}

run_sentence_model <- function(source, texts) {
  if (is.null(source)) {
    fail("The fit's sentence model was a Python function; pass it again with use.text.model().")
  }
  if (is.character(source)) {
    require_sentence_models()
    return(ask_python("sentence_vectors", name = source, texts = texts)$vectors)
  }
  answer <- withCallingHandlers(source(texts), error = function(error) {
    fail(
      "The function `text.model` failed: ", conditionMessage(error), "\nIt must take any texts. A ",
      "saved model whose function no longer runs takes another from use.text.model()."
    )
  })
  as_sentence_vectors(answer, length(texts))
}

as_sentence_vectors <- function(answer, n_texts) {
  if (is.data.frame(answer) || inherits(answer, "Matrix")) answer <- as.matrix(answer)
  # sapply() and `[` drop the dimensions of a single row.
  if (holds_numbers(answer) && is.null(dim(answer)) && n_texts == 1) answer <- t(answer)
  if (!holds_numbers(answer) || !is.matrix(answer) || nrow(answer) != n_texts) {
    shape <- if (is.null(dim(answer))) length(answer) else paste(dim(answer), collapse = " by ")
    fail(
      "`text.model` must give a matrix with a row of numbers for each text, but for ", n_texts,
      ngettext(n_texts, " text", " texts"), " it gave ", shape, " of type ", typeof(answer), "."
    )
  }
  if (!ncol(answer) %in% seq_len(most_sentence_columns)) {
    fail(
      "`text.model` must give from 1 to ", with_commas(most_sentence_columns), " numbers for a ",
      "text, not ", with_commas(ncol(answer)), "."
    )
  }
  # In single precision, as Python keeps them.
  cells <- readBin(writeBin(as.double(answer), raw(), size = 4), "double", length(answer), size = 4)
  if (!all(is.finite(cells))) {
    fail("`text.model` must give finite numbers, but some are missing or infinite.")
  }
  matrix(cells, n_texts)
}
