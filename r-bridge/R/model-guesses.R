# A model that starts from guesses or descriptions has no SVM. Its `guessing` has what
# s4vm_formula/_method/predictors/by_guesses.py describes, and this computes the same.
#
# Its `guesses` have the `names` of the user's columns. Each is one of the last columns of the
# design matrix, with the number of a level, or 0 for no guess. If a job has `renamed` classes,
# that list has today's name by each former one.

# As in s4vm_formula/_tables/design/guesses.py.
around_guess <- "^[][:space:]*_`\"'([{#>]+|[][:space:]*_`\"')}.,;:!]+$"
fewest_judged_guesses <- 10

has_guessing <- function(model) !is.null(model[["guessing"]])

# With no label, nothing has put its answers on the scale of probabilities.
is_unmeasured <- function(model) isFALSE(model[["guessing"]]$is.measured)

guess_labels <- function(names) paste0("guess(", as_term_labels(names), ")")

# As text, and NA where blank.
guess_cells <- function(cells, name) {
  if (is.null(cells)) return(NULL)
  if (!is.atomic(cells) || NCOL(cells) > 1 || is_time(cells)) {
    fail("The guesses in ", quoted(name), " must be classes, not ", kind_of(cells), ".")
  }
  cells <- read_column(cells, name, "NA")
  replace(class_names(cells), is.na(cells), NA)
}

# The `table` of a model's predictors, with those columns of guesses that the `rows` have.
with_given_guesses <- function(table, model, rows) {
  for (name in intersect(model[["guesses"]]$names, names(rows))) table[[name]] <- rows[[name]]
  table
}

# The matrix `x` of the `table`'s predictors, with the columns for its guesses.
with_read_guesses <- function(x, guesses, table) {
  if (is.null(guesses)) return(x)
  cells <- matrix(0, nrow(x), length(guesses$names))
  known <- c(guesses$classes, names(guesses[["renamed"]]))
  codes <- c(0, match(c(guesses$classes, unlist(guesses[["renamed"]])), guesses$classes))
  for (at in which(guesses$names %in% names(table))) {
    name <- guesses$names[at]
    cells[, at] <- codes[code_guesses(guess_cells(table[[name]], name), name, known) + 1]
  }
  with_guess_columns(x, guesses$names, cells)
}

with_guess_columns <- function(x, names, cells) {
  colnames(cells) <- guess_labels(names)
  structure(cbind(x, cells), sources = c(attr(x, "sources"), colnames(cells)))
}

# A guess may differ from its class by case, spaces and the punctuation around it.
code_guesses <- function(cells, name, classes) {
  distinct <- unique(cells[!is.na(cells)])
  readable <- iconv(as_utf8(distinct), "UTF-8", "UTF-8", sub = "?")
  folded <- function(texts) tolower(gsub("\\s+", " ", trimws(texts)))
  unwrapped <- function(texts) gsub(around_guess, "", folded(texts))
  as_number <- function(texts) suppressWarnings(as.numeric(unwrapped(texts)))
  codes <- match(distinct, classes)
  for (key_of in c(folded, unwrapped, as_number)) {
    keys <- key_of(classes)
    found <- match(key_of(readable), keys, incomparables = c(NA, keys[duplicated(keys)]))
    codes <- ifelse(is.na(codes), found, codes)
  }
  coded <- codes[match(cells, distinct)]
  if (sum(!is.na(cells)) >= fewest_judged_guesses && all(is.na(coded)) && length(distinct) > 1) {
    fail(
      "The guesses in ", quoted(name), ", such as ", quoted(distinct, 3), ", name none of the ",
      "classes (", quoted(classes), "). Make each cell the name of a class or a blank."
    )
  }
  replace(coded, is.na(coded), 0)
}

without_guesses <- function(model, x) {
  if (length(model[["guessing"]]$columns)) x[, model$guessing$columns + 1] <- 0
  x
}

# Whether the first source has a guess of each row of `x`. Descriptions have one of all.
are_guessed <- function(model, x) {
  if (!has_guessing(model)) return(NULL)
  unname(row_sums(x[, utils::head(model$guessing$columns, 1) + 1, drop = FALSE] == 0) == 0)
}

# What e1071 would give for these scaled `rows`.
predict_by_guesses <- function(model, rows, decision.values, probability) {
  found <- guessed_logits(model, rows)
  predict_guarded(model, found$logits, found$classes, decision.values, probability)
}

# Each row's `logits`, and its guarded class or NA.
guessed_logits <- function(model, rows) {
  guessing <- model$guessing
  both <- model$surrogate
  both$weights <- cbind(both$weights, guessing$weights)
  both$biases <- c(both$biases, guessing$biases)
  halves <- surrogate_logits(both, without_guesses(model, rows))
  n_classes <- length(model$labels)
  first <- halves[, seq_len(n_classes), drop = FALSE]
  second <- halves[, -seq_len(n_classes), drop = FALSE]
  if (!length(guessing$columns)) return(list(logits = first, classes = max.col(second, "first")))

  cells <- as.matrix(rows[, guessing$columns + 1, drop = FALSE])
  guesses <- matrix(match(cells, model$labels), nrow(rows))
  for (source in seq_len(ncol(guesses))) {
    given <- which(!is.na(guesses[, source]))
    added <- guessing$tables[(source - 1) * n_classes + guesses[given, source], ]
    second[given, ] <- second[given, ] + added
  }
  has_any <- rowSums(!is.na(guesses)) > 0
  first[has_any, ] <- second[has_any, ]
  list(logits = first, classes = guesses[, 1])
}
