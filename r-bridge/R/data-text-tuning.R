# `text.tuning`: Python tunes a named sentence model during the fit, and a tuned text gains a column
# of scores for each class. s4vm_formula/_fitting/text_tuning/ explains them.

# The texts of a table's rows, for a problem's `cells`, if their sentence model may be tuned.
cells_to_tune <- function(blueprint, table, sentences) {
  if (!is.character(blueprint$sentence.model$source) || isFALSE(sentences$tunes)) return(NULL)
  lapply(table[names(blueprint$texts)], function(texts) {
    replace(as.character(unclass(texts)), is.na(texts), "")
  })
}

# What Python's Dataset needs of these `cells`. A job keeps its tunings in its folder.
texts_to_tune <- function(blueprint, cells) {
  if (!length(cells)) return(NULL)
  # In the order of the matrix's columns.
  labels <- attr(blueprint$terms, "term.labels")
  in_order <- names(cells)[order(match(vapply(names(cells), text_label, ""), labels))]
  texts <- lapply(setNames(nm = in_order), function(name) {
    list(cells = cells[[name]], center = blueprint$texts[[name]]$sentence.center)
  })
  list(name = blueprint$sentence.model$source, texts = texts, job = python$job_with_vectors)
}

# The `problem` as Python's `fit` saw it. `names` are those of the texts that Python was sent.
with_tuned_texts <- function(problem, fit, names) {
  complete <- is_complete(problem$x)
  for (number in names(fit$tuned)) {
    name <- names[as.integer(number)]
    tuned <- fit$tuned[[number]]
    fields <- as.list(problem$blueprint$texts[[name]])
    problem$blueprint$texts[[name]] <- new_encoder(replace(fields, "tuned", list(tuned$model)))

    scores <- matrix(0, nrow(problem$x), ncol(tuned$scores))
    scores[complete, ] <- tuned$scores
    colnames(scores) <- paste0(text_label(name), score_suffixes(tuned$model))
    n_columns <- ncol(problem$x)
    in_order <- append(seq_len(n_columns), n_columns + seq_len(ncol(scores)), tuned$after)
    problem$x <- cbind(problem$x, scores)[, in_order, drop = FALSE]
    described <- problem$blueprint[["descriptions"]]
    if (is.null(described)) next
    no_scores <- matrix(0, nrow(described), ncol(scores))
    problem$blueprint$descriptions <- cbind(described, no_scores)[, in_order, drop = FALSE]
  }
  problem
}

# For the distinct `texts` with these sentence columns, or NULL if the encoder was not tuned.
tuned_scores <- function(encoder, sentence_model, texts, frozen) {
  if (is.null(encoder$tuned)) return(NULL)
  if (!length(texts)) return(matrix(0, 0, ncol(encoder$tuned$head)))
  if (!is.character(sentence_model$source)) {
    fail(
      "The fit tuned its sentence model, which a function cannot stand in for; pass the model's ",
      "name or folder to use.text.model()."
    )
  }
  require_sentence_models()
  ask_python(
    "tuned_scores", name = sentence_model$source, tuned = encoder$tuned, texts = texts,
    frozen = frozen
  )$scores
}

score_suffixes <- function(tuned) if (!is.null(tuned)) sprintf("t%d", seq_len(ncol(tuned$head)))
