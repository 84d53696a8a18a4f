#' Which rows to label, and which labels to check
#'
#' `next.labels()` chooses a batch of unlabeled rows whose labels would teach the model most, so
#' it passes over near-duplicates, and lone rows far from all others. A group of rows that is unlike
#' every labeled one comes first. `suspect.labels()` ranks the labeled rows by how strongly the
#' other rows suggest another class. Both follow the model's `metric` and `class.weights`, and give
#' the same answer every time.
#'
#' A model does not hold its rows, so pass them as they were passed to [s4vm()], after any `subset`.
#' Those of a [job's][labeling] model are `job$data`.
#'
#' @param model A classifier from [s4vm()], or a fit of tidymodels, caret or mlr3 that holds one.
#' @param data The labeled and unlabeled rows: a data frame with the response, or the matrix `x`.
#' @param n How many rows to return.
#' @param y The labels, if `data` does not have them.
#' @param unlabeled,weights As in [s4vm()].
#' @param exclude Rows never to ask about, by their `row` in the result; or a part of that result.
#' @return A data frame with the rows' own names, best or most doubtful first.
#' \item{row}{The row's position in `data`, with `unlabeled`'s rows after them. `next.labels()`
#'   instead counts the rows of `unlabeled` from 1, and names each row's table in `from`.}
#' \item{label}{The row's given or inferred class.}
#' \item{suggested}{For `suspect.labels()`, the class that the other rows suggest.}
#' \item{score}{An estimate of how much the label would tell about the unlabeled rows, as a share
#'   of all that is uncertain. It is not this model's doubt about the row: it comes from a committee
#'   of its own, which ignores `cost`, `gamma` and any `kernel` but `"linear"`. For
#'   `suspect.labels()`, positive if the classes differ, and about 1 if the other rows are sure.}
#' @seealso [first.labels()], [label.table()], [audit()]
#' @examplesIf interactive() || s4vm_ready()
#' few <- iris
#' few$Species[-c(1:5, 51:55, 101:105)] <- NA
#' few$Species[2] <- "virginica"
#' model <- s4vm(Species ~ ., data = few)
#' next.labels(model, few, n = 3)
#' suspect.labels(model, few, n = 2)
#' @export next.labels
next.labels <- function(model, data, n = 10, y = NULL, unlabeled = NULL, weights = NULL,
                        exclude = NULL) {
  given <- read_advised("next.labels", model, data, y, unlabeled, weights)
  refuse_if_unlabeled_are_lost(given$problem, "next.labels")
  in_data <- given$problem$in_data
  places <- list(
    row = seq_along(in_data) - sum(in_data) * !in_data, from = ifelse(in_data, "data", "unlabeled")
  )
  asked <- ask_about(
    "next_labels", given, n = read_option(n, "n"),
    exclude = which(is_excluded(exclude, places)[given$complete]) - 1
  )
  rows <- given$complete[asked$rows + 1]
  inferred <- na.omit(given$model$transduction)
  has_names <- identical(names(inferred), rownames(given$problem$x)[given$inferred])
  label <- if (has_fitted_rows(given) || (has_names && has_plain_labels(given))) {
    inferred[match(rows, given$inferred)]
  } else {
    predict_matrix(given$model, given$problem$x[rows, , drop = FALSE])
  }
  from <- if (!is.null(unlabeled)) places$from[rows]
  table <- advice_table(given$problem, rows, from = from, label = label, score = asked$score)
  replace(table, "row", places$row[rows])
}

#' @rdname next.labels
#' @export suspect.labels
suspect.labels <- function(model, data, n = 5, y = NULL, unlabeled = NULL, weights = NULL) {
  given <- read_advised("suspect.labels", model, data, y, unlabeled, weights)
  asked <- ask_about("suspect_labels", given, n = read_option(n, "n"))
  rows <- given$complete[asked$rows + 1]
  advice_table(
    given$problem, rows, label = given$problem$y[rows],
    suggested = from_codes(asked$suggested, given$model$levels), score = asked$score
  )
}

#' Every row with its label
#'
#' Gives each row its given or inferred label, in order. With `audit`, this is the table to
#' deliver: an answered row has the auditor's label, and `accepted` marks the labels to rely on.
#'
#' With `newdata`, the rows are those of that table, and their labels are those of `predict()`.
#' Then `data` may be left out. Without it `unfamiliar` is missing, and `probability` too unless the
#' model has probabilities.
#'
#' @inheritParams next.labels
#' @param audit A result of [audit()] for the same model and rows.
#' @param precision,by.class As in [accept()].
#' @param newdata Another table to label, such as next month's. A response in it is not read.
#' @param unseen For `newdata`, as in [predict.s4vm()].
#' @return A data frame with the rows' own names.
#' \item{row}{The row's position in `data`, with `unlabeled`'s rows after them, or in `newdata`.}
#' \item{label}{The row's class.}
#' \item{source}{`"given"`, `"inferred"`, `"audited"`, or `"left out"` for a missing predictor.}
#' \item{changed, probability}{Whether an inferred label is not the plain SVM's, and how likely it
#'   is.}
#' \item{unfamiliar}{From 0 to 1; larger for rows that are like each other but unlike every labeled
#'   row.}
#' \item{accepted}{With `audit`: whether the label was given, audited, or flagged by [accept()].}
#' @seealso [audit()], [next.labels()]
#' @examplesIf interactive() || s4vm_ready()
#' few <- iris
#' few$Species[-c(1:5, 51:55, 101:105)] <- NA
#' model <- s4vm(Species ~ ., data = few)
#' head(label.table(model, few), 8)
#' label.table(model, few, newdata = iris[c(10, 60, 110), ])
#' @export label.table
label.table <- function(model, data, y = NULL, unlabeled = NULL, weights = NULL, audit = NULL,
                        precision = 0.95, by.class = FALSE, newdata = NULL, unseen = "error") {
  if (is.null(audit) && !(missing(precision) && missing(by.class))) {
    fail("`precision` and `by.class` need an `audit`.")
  }
  rows <- read_labeled("label.table", model, data, y, unlabeled, weights, newdata, unseen)
  source <- factor(ifelse(is.na(rows$y), "left out", "given"), c("given", "inferred", "left out"))
  n <- length(source)
  table <- advice_table(
    rows, seq_len(n), label = rows$y, source = source, changed = logical(n),
    probability = rep(NA_real_, n), unfamiliar = rep(NA_real_, n)
  )
  found <- if (length(rows$inferred)) rows$infer()
  if (!is.null(found)) {
    table[rows$inferred, -1] <- list(
      from_codes(found$labels, found$levels), "inferred",
      if (is.null(found$plain)) NA else found$labels != found$plain,
      if (found$is.margin) NA_real_ else found$certainty, rows$unfamiliar()
    )
  }
  if (is.null(audit)) table else with_audit(table, rows, found, audit, precision, by.class)
}

#' The rows to label first
#'
#' When no row has a label yet, chooses one row from the middle of each of `n` clusters.
#'
#' @param x A formula such as `~ .`, or the rows as in [s4vm()]. A response is not used.
#' @param data A data frame, if `x` is a formula.
#' @param n How many rows to choose.
#' @param scale,na.action,text.model As in [s4vm()]. A row that is left out is never chosen.
#' @param random.state A seed, in place of one drawn from R's generator.
#' @return A data frame with the rows' own names and their positions in `row`, that of the largest
#'   cluster first.
#' @seealso [next.labels()], [audit()]
#' @examplesIf interactive() || s4vm_ready()
#' first.labels(~ ., iris[1:4], n = 6)
#' @export first.labels
first.labels <- function(x, data = NULL, n = 20, scale = TRUE, na.action = "impute",
                         random.state = NULL, text.model = NULL) {
  if (!inherits(x, "formula") && !is.null(data)) fail("`data` goes with a formula.")
  if (inherits(x, "formula")) x <- split_guesses(x)$formula
  if (inherits(x, "formula") && length(x) == 3) x <- without_in_dot(x[-2], all.vars(x[[2]]))
  sentences <- sentence_options(text.model = text.model)
  if (identical(na.action, "auto")) na.action <- "impute"
  problem <- read_problem(x, NULL, data, NULL, na.action, list(), sentences)
  problem <- apply_na_action(problem, na.action)
  asked <- ask_python(
    "first_labels", dataset = as_dataset(problem), n = read_option(n, "n"),
    options = with_seed(read_options(scale = scale, random.state = random.state))
  )
  caution_if_choices_are_lost(problem, n)
  advice_table(problem, which(is_complete(problem$x))[asked$rows + 1])
}

advice_table <- function(problem, rows, ...) {
  names <- rownames(problem$x)
  shared <- intersect(names[rows], names[duplicated(names)])
  if (length(shared)) {
    caution("The row name ", quoted(shared[1]), " is not unique. Find the rows by `row` instead.")
  }
  columns <- Filter(Negate(is.null), lapply(list(row = rows, ...), unname))
  data.frame(columns, row.names = make.unique(as.character(names[rows])))
}

# The `model` and the `problem` of its rows, of which some are `complete`, and of those `inferred`.
read_advised <- function(asked, model, data, y, unlabeled, weights, has_newdata = FALSE) {
  model <- model_with_rows(model, !missing(data))
  require_classes(model, asked)
  remedy <- if (has_newdata) {
    " With `newdata`, you can leave `data` out."
  } else if (grepl("audit|table", asked)) {
    " Rows that the model was not fitted to go in `newdata`."
  }
  x <- advised_matrix(model, data, remedy)
  n_data <- nrow(x)
  y <- responses_of(model, data, y, n_data)
  if (all(is.na(y)) && !is_unmeasured(model)) {
    fail(
      "No row of `data` has a label. If it has no column for the response, pass them as `y`.",
      remedy, " For a job's model, pass `job$data`."
    )
  }
  check_not_inferred(data, y, if (length(model$terms) == 3) all.vars(model$terms)[1] else "y")
  if (!is.null(unlabeled)) x <- rbind(x, new_matrix(model, unlabeled, "unlabeled"))
  refuse_infinite(x)
  problem <- new_problem(x, y, n_data, model$scalable, NULL, model)
  values <- read_row_values(row_values_in(weights = weights), data, unlabeled)
  problem <- apply_row_values(with_row_values(problem, values))
  complete <- which(is_complete(x))
  inferred <- complete[is.na(problem$y[complete])]
  list(model = model, problem = problem, complete = complete, inferred = inferred)
}

# `unseen` is only for new rows, so the advice that predict() gives would not help here.
advised_matrix <- function(model, data, remedy) {
  advice <- paste0(" `data` is for the rows of the fit.", remedy)
  advising_on_unseen(new_matrix(model, data, "data"), advice)
}

require_classes <- function(model, asked) {
  if (is.null(model$levels)) fail("`", asked, "` needs classes, and ", type_of(model), " has none.")
}

ask_about <- function(task, given, ...) {
  dataset <- as_dataset(given$problem)
  groups <- given$model[["groups"]]
  if (length(groups) && has_fitted_rows(given)) {
    dataset$groups <- replace(dataset$y, !is.na(dataset$y), groups)
  }
  ask_python(task, dataset = dataset, options = settings_of(given$model), ...)
}

is_excluded <- function(exclude, places) {
  if (!is.data.frame(exclude)) exclude <- list(row = exclude)
  if (!is.null(exclude$row) && !(is.numeric(exclude$row) && all(exclude$row %in% places$row))) {
    fail("`exclude` must hold the rows' positions, as the column `row` does.")
  }
  if (is.null(exclude$from)) return(places$row %in% exclude$row)
  paste(places$from, places$row) %in% paste(exclude$from, as.integer(exclude$row))
}

# The support vectors and the plain SVM's labels tell whether these are the rows of the fit, in its
# order. A fit that took its unlabeled rows apart, as those of caret and mlr3 do, had them last.
has_fitted_rows <- function(given) {
  model <- given$model
  if (!has_plain_labels(given)) return(FALSE)
  if (has_guessing(model)) return(TRUE)
  some <- spread_over(model$tot.nSV)
  vectors <- support_vectors(model)[some, , drop = FALSE]
  # Sentence vectors vary a little with the batch and the hardware.
  tolerance <- if (is.null(model[["sentence.model"]])) 1e-6 else 0.05
  matches <- function(order) {
    rows <- order[model$index[some]]
    if (anyNA(rows)) return(FALSE)
    found <- scale_rows(model, given$problem$x[rows, , drop = FALSE])
    max(abs(found - vectors)) <= tolerance * max(abs(vectors))
  }
  matches(given$complete) || matches(c(setdiff(given$complete, given$inferred), given$inferred))
}

# After a fall back, no unlabeled row is a support vector. Rounding may move one on a boundary.
has_plain_labels <- function(given) {
  plain <- baseline_of(given$model)
  labels <- na.omit(plain$transduction)
  if (length(labels) != length(given$inferred)) return(FALSE)
  some <- spread_over(length(labels))
  rows <- given$problem$x[given$inferred[some], , drop = FALSE]
  again <- predict_matrix(plain, rows, decision.values = TRUE)
  all(again == labels[some] | rowSums(abs(attr(again, "decision.values")) < 1e-3) > 0)
}

spread_over <- function(n, most = 500) round(seq(1, n, length.out = min(n, most)))

baseline_of <- function(model) if (is.null(model$baseline)) model else model$baseline

model_with_rows <- function(model, has_rows) {
  model <- engine_model(model)
  if (!has_rows) fail("A model does not hold its rows: pass them as `data`, or a job's `job$data`.")
  model
}

settings_of <- function(model) {
  c(model$settings, list(
    type = type_of(model), kernel = if (model$kernel == 0) "linear" else "radial"
  ))
}

# The response of each row as the model knows it: `y`, that in `data`, or else NA.
responses_of <- function(model, data, y, n_rows) {
  y <- if (is.null(y)) response_in(model, data) else unmarked(y, model$marker)
  if (is.null(y) || type_of(model) == "one-classification") y <- rep(NA, n_rows)
  y <- drop(read_column(if (is.data.frame(y)) as.matrix(y) else y, "y", model$levels))
  y <- respelled(y, model$levels)
  if (length(y) != n_rows) {
    fail("The response has ", length(y), " values, but there are ", n_rows, " rows.")
  }
  if (is.null(model$levels)) {
    if (is_categorical(y) && !all(is.na(y))) fail(type_of(model), " needs a numeric response.")
    return(as.numeric(y))
  }
  labels <- factor(as.character(y), model$levels)
  unknown <- unique(y[is.na(labels) & !is.na(y)])
  if (length(unknown)) {
    fail(
      "The response has the class ", quoted(unknown), ", which the model does not know; it has ",
      quoted(model$levels), ". Correct it, or fit the model again."
    )
  }
  labels
}

response_in <- function(model, data) {
  if (!is.null(model$raw)) return(unmarked(model$raw$y(as_table(data)), model$marker))
  response <- if (length(model$terms) == 3) model$terms[[2]]
  home <- environment(model$terms)
  in_data <- all.vars(response) %in% names(data)
  # The `cut` of `y > cut` may be found outside, but not the training rows of `df$y`.
  is_constant <- function(name) exists(name, home) && !is.list(get(name, home))
  if (any(in_data) && all(vapply(all.vars(response)[!in_data], is_constant, TRUE))) {
    response_cells(response, data, home, model$marker)
  }
}
