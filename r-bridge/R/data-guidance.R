# What a fit is told beside its labels: columns of guesses, and `classes` with descriptions. Python
# has the rules, in s4vm_formula/_tables/guidance.py.
#
# A guidance is NULL, or has the names of the columns of `guesses`, the `classes`, and any
# `descriptions` of them. It gives a blueprint its `guesses` and `descriptions`.

read_guidance <- function(guesses, classes) {
  if (!is.null(guesses) && (!is.character(guesses) || anyNA(guesses))) {
    fail("`guesses` must be the names of columns, in quotes.")
  }
  cells <- read_option(classes, "classes")
  described <- names(unlist(classes))
  if (length(described) && !(is.character(cells) && all(nzchar(described)))) {
    fail("With names, `classes` must have a text for each class; \"\" lets the name stand alone.")
  }
  if (is.logical(cells)) cells <- as.character(cells)
  if (!length(guesses) && is.null(cells)) return(NULL)
  list(
    guesses = unique(guesses), classes = if (length(described)) described else cells,
    descriptions = if (length(described)) cells
  )
}

# The `formula` that reads no column of guesses, and those `guesses`: its own, and then the `named`.
split_guesses <- function(formula, named = NULL) {
  found <- new.env()
  unwrap <- function(part) {
    if (!is.call(part)) return(part)
    operator <- deparse1(part[[1]])
    if (operator == "guess" && length(part) == 2 && is.name(part[[2]])) {
      found$names <- c(found$names, as.character(part[[2]]))
      return(part[[2]])
    }
    added <- switch(operator, "+" = , "(" = seq_along(part)[-1], "-" = if (length(part) == 3) 2)
    for (at in added) part[[at]] <- unwrap(part[[at]])
    part
  }
  right <- formula[[length(formula)]]
  if (calls_guess(right)) right <- unwrap(right)
  if (calls_guess(right)) {
    fail("guess() must be a term of its own, with the name of one column inside.")
  }
  guesses <- unique(c(found$names, named))
  formula[[length(formula)]] <- without_columns(right, guesses)
  list(formula = formula, guesses = guesses)
}

# A column may be named so too.
calls_guess <- function(call) {
  sum(all.names(call) == "guess") > sum(all.vars(call, unique = FALSE) == "guess")
}

# With the `guesses` of a formula too, and their `cells` in `data` and then in `unlabeled`.
guidance_within <- function(guidance, guesses, data, unlabeled) {
  if (!length(guesses)) return(guidance)
  absent <- setdiff(guesses, names(data))
  if (length(absent)) fail("The column of guesses ", quoted(absent), " is not in the data.")
  refuse_duplicate_names(names(data), guesses)
  more <- if (!is.null(unlabeled)) as_table(unlabeled, "unlabeled")
  cells <- lapply(setNames(nm = guesses), function(name) {
    c(guess_cells(data[[name]], name), guess_cells(more[[name]], name))
  })
  utils::modifyList(as.list(guidance), list(guesses = guesses, cells = cells))
}

# Guesses and descriptions need no response, unless a column looks meant to be it.
with_absent_response <- function(data, formula, guidance) {
  name <- if (length(formula) == 3) all.vars(formula[[2]])
  if (!replaces_labels(guidance) || is.null(data) || length(name) != 1) return(data)
  if (name %in% names(data) || NROW(get0(name, environment(formula))) == nrow(data)) return(data)
  others <- setdiff(names(data), all.vars(formula))
  if (is.null(ask_python("closest", name = name, names = others)$name)) data[[name]] <- NA
  data
}

replaces_labels <- function(guidance) length(c(guidance$guesses, guidance$descriptions)) > 0

# As read_response(). With a guidance it is a factor, of `n_rows`, that need have no label.
guided_response <- function(cells, name, guidance, n_rows, type) {
  if (is.null(guidance)) return(read_response(cells, name))
  if (!is.null(type) && !is_classification(choose_type(type))) {
    fail("`classes` and guesses need classes, and ", choose_type(type), " has none.")
  }
  if (is.null(cells)) cells <- rep(NA, n_rows)
  y <- read_response(cells, name, needs_labels = !replaces_labels(guidance))
  kind <- if (is.factor(cells)) "factor" else if (is.numeric(y)) "number" else "text"
  structure(if (is.factor(y)) y else factor(y, exclude = c(NA, NaN)), kind = kind)
}

# The `problem` with the guidance's classes and columns. It has these `rows` of the guesses' cells.
# `y` is from guided_response().
with_guidance <- function(problem, guidance, y, rows = NULL) {
  if (is.null(guidance)) return(problem)
  cells <- lapply(guidance$cells, `[`, rows)
  found <- ask_python(
    "guide", labels = replace(as_codes(problem$y), "kind", attr(y, "kind")),
    name = response_name(problem), guesses = lapply(cells, as_codes), classes = guidance$classes,
    descriptions = guidance$descriptions
  )
  levels <- own_texts(found$levels, c(levels(y), guidance$classes, unlist(lapply(cells, unique))))
  problem$y <- from_codes(found$codes, levels)
  problem$note <- c(problem$note, found$note)
  if (length(cells)) problem <- with_guess_variables(problem, names(cells), found$cells)
  problem$blueprint$descriptions <- described_rows(problem, found$texts)
  if (all(is.na(problem$y)) && !is_guided(problem$blueprint)) {
    fail(
      "There is no labeled row, and descriptions can stand in for labels only beside a text, as ",
      "in y ~ text(body)."
    )
  }
  problem
}

is_guided <- function(blueprint) {
  !is.null(blueprint[["guesses"]]) || !is.null(blueprint[["descriptions"]])
}

with_guess_variables <- function(problem, names, cells) {
  starts <- ncol(problem$x) + seq_along(names) - 1
  added <- list(kind = rep("guess", length(names)), start = starts, stop = starts + 1)
  known <- problem$blueprint[["variables"]]
  added[setdiff(names(known), names(added))] <- list(0 * starts)
  problem$blueprint$variables <- if (is.null(known)) added else Map(c, known, added[names(known)])
  problem$blueprint$guesses <- list(names = names, classes = levels(problem$y))
  problem$x <- with_guess_columns(problem$x, names, cells)
  problem$scalable <- c(problem$scalable, logical(length(names)))
  problem$sources <- c(problem$sources, guess_labels(names))
  problem
}

# A row of the design matrix for each class, with its description in place of every text.
described_rows <- function(problem, texts) {
  blueprint <- problem$blueprint
  if (!length(texts) || !length(blueprint[["texts"]])) return(NULL)
  blocks <- encode_texts(blueprint, lapply(blueprint$texts, function(encoder) texts))
  starts <- blueprint$variables$start[blueprint$variables$kind == "text"]
  rows <- matrix(0, length(texts), ncol(problem$x))
  for (i in seq_along(blocks)) rows[, starts[i] + seq_len(ncol(blocks[[i]]))] <- blocks[[i]]
  rows
}
