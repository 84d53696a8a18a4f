# From texts to columns of the design matrix. Python learns an encoder for each text, and R applies
# it to new rows as s4vm_formula/_tables/text/ does, with no Python.
#
# A blueprint has the encoders in `texts`, named by column. Their fields are those of
# s4vm_formula/_model/files/saved_text.py, and positions in them count from 0.

run_lengths <- 3:4
word_share <- 1 / 3  # of a row's squared length, beside a sentence model
least_length <- 1e-3  # a shorter row is rounding noise, and is not stretched to length 1
block_bytes <- 1e6

# The `encoders` of the table's texts, their `sentence_model`, and the `blocks` of their columns.
# Only the chosen `rows` are encoded, and only those with all `variables` are learned from.
learn_texts <- function(blueprint, table, variables, rows, sentences) {
  names <- c(na.omit(texts_in(predictor_calls(blueprint$terms))))
  if (!length(names)) return(NULL)
  complete <- rows[do.call(stats::complete.cases, unname(variables))[rows]]
  sentence_model <- new_sentence_model(sentences$source)
  learned <- Map(function(texts, name) {
    distinct <- distinct_texts(texts[rows])
    found <- ask_python(
      "learn_text", label = text_label(name), distinct = distinct,
      codes = match(texts[complete], distinct) - 1,
      vectors = sentence_vectors(sentence_model, distinct, sentences$progress)
    )
    encoder <- new_encoder(found$encoder)
    list(encoder = encoder, block = as_text_block(found$x, match(texts, distinct), encoder))
  }, table[names], names)
  list(
    encoders = lapply(learned, `[[`, "encoder"), sentence_model = sentence_model,
    blocks = lapply(learned, `[[`, "block")
  )
}

# An environment, so that saveRDS() writes it once for both the model and its baseline.
new_encoder <- function(fields) {
  encoder <- list2env(fields, parent = emptyenv())
  lockEnvironment(encoder, bindings = TRUE)
  encoder
}

# The block of columns for each text of new rows.
encode_texts <- function(blueprint, table) {
  Map(function(texts, encoder) {
    distinct <- distinct_texts(texts)
    x <- word_coordinates(distinct, encoder$words)
    vectors <- sentence_vectors(blueprint$sentence.model, distinct)
    if (!is.null(vectors)) {
      vectors <- unit_rows(vectors, .Machine$double.xmin)
      sentences <- centered_directions(vectors, encoder$sentence.center, rowSums(vectors != 0) > 0)
      scores <- tuned_scores(encoder, blueprint$sentence.model, distinct, sentences)
      x <- cbind(sqrt(word_share) * x, sqrt(1 - word_share) * sentences, scores)
    }
    as_text_block(x, match(texts, distinct), encoder)
  }, table[names(blueprint$texts)], blueprint$texts)
}

distinct_texts <- function(texts) unique(unclass(texts)[!is.na(texts)])

# The rows of `x` at these `places`, under the suffixes of the columns' names.
as_text_block <- function(x, places, encoder) {
  suffixes <- c(
    seq_along(encoder$words$center), sprintf("s%d", seq_along(encoder$sentence.center)),
    score_suffixes(encoder$tuned)
  )
  structure(
    x[places, , drop = FALSE], dimnames = list(NULL, suffixes), scalable = FALSE,
    n.scores = ncol(encoder$tuned$head)
  )
}

# TF-IDF, then the components of its SVD. A text with no known term gets zeros.
word_coordinates <- function(texts, encoder) {
  x <- matrix(0, length(texts), length(encoder$center))
  for (block in split(seq_along(texts), cumsum(nchar(texts, "bytes") + 1) %/% block_bytes)) {
    counts <- count_terms(texts[block], encoder$vocabulary)
    is_run <- seq_along(encoder$idf) > ncol(counts$words)
    rows <- cbind(
      tf_idf(counts$words, encoder$idf[!is_run]), tf_idf(counts$runs, encoder$idf[is_run])
    )
    coordinates <- as.matrix(rows %*% encoder$components)
    x[block, ] <- centered_directions(coordinates, encoder$center, row_sums(rows) > 0)
  }
  x
}

# Sparse counts in each text, of its `words` and their pairs, and of its `runs` of characters.
count_terms <- function(texts, vocabulary) {
  cut <- cut_into_words(texts, vocabulary$alphabet)
  n_words <- length(vocabulary$words)
  places <- match(cut$words, vocabulary$words)
  firsts <- which(diff(cut$rows) == 0)
  pairs <- match(
    (places[firsts] - 1) * n_words + places[firsts + 1] - 1, vocabulary$pairs %*% c(n_words, 1)
  )
  words <- count_cells(
    c(cut$rows, cut$rows[firsts]), c(places, n_words + pairs),
    c(length(texts), n_words + nrow(vocabulary$pairs))
  )
  # Runs depend on the word alone, so each distinct word is cut once.
  distinct <- unique(cut$words)
  uses <- count_cells(cut$rows, match(cut$words, distinct), c(length(texts), length(distinct)))
  list(words = words, runs = uses %*% count_runs(distinct, vocabulary$runs))
}

# The `words` of all texts in turn, and their `rows`. Each character becomes its entry in the
# alphabet, or else a space. So the locale, and R's version of Unicode, decide nothing.
cut_into_words <- function(texts, alphabet) {
  space <- utf8ToInt(" ")
  known <- vapply(names(alphabet), utf8ToInt, 1L)
  entries <- c(lapply(unname(alphabet), utf8ToInt), space)
  points <- lapply(paste0(texts, " "), utf8ToInt)
  replaced <- entries[match(unlist(points), known, nomatch = length(entries))]
  rows <- rep(rep(seq_along(texts), lengths(points)), lengths(replaced))
  points <- unlist(replaced)
  pieces <- strsplit(intToUtf8(points), " ", fixed = TRUE, useBytes = TRUE)[[1]]
  Encoding(pieces) <- "UTF-8"
  list(words = pieces[nzchar(pieces)], rows = rows[points == space][nzchar(pieces)])
}

# Words by `runs`. A word has a space on each side.
count_runs <- function(words, runs) {
  padded <- paste0(" ", words, " ", recycle0 = TRUE)
  Reduce(`+`, lapply(run_lengths, function(run_length) {
    n_runs <- pmax(nchar(padded) - run_length + 1, 0)
    rows <- rep(seq_along(words), n_runs)
    starts <- sequence(n_runs)
    found <- match(substr(padded[rows], starts, starts + run_length - 1), runs)
    count_cells(rows, found, c(length(words), length(runs)))
  }))
}

# How often each cell is named. A column of NA is an unknown term.
count_cells <- function(rows, columns, dims) {
  known <- !is.na(columns)
  Matrix::sparseMatrix(rows[known], columns[known], x = rep(1, sum(known)), dims = dims)
}

# (1 + log count) * idf, in rows of length 1.
tf_idf <- function(counts, idf) {
  counts@x <- (1 + log(counts@x)) * rep(idf, diff(counts@p))
  counts@x <- counts@x / sqrt(row_sums(counts^2))[counts@i + 1]
  counts
}

# The rows that are not `known` stay at 0.
centered_directions <- function(x, center, known) {
  unit_rows((x - rep(center, each = nrow(x))) * known, least_length)
}

unit_rows <- function(x, least) x / pmax(sqrt(rowSums(x^2)), least)
