#' Label a table through spreadsheets
#'
#' Runs a labeling job in which people fill in spreadsheets, over as many days as it takes. The
#' folder is the job: the same call in a new session, or `Labeling` in Python, goes on from the
#' sheets that are there. Each step reads them afresh, and none changes or replaces one.
#'
#' A sheet has the ID, an empty column for the answers, and the formula's columns. It may come back
#' sorted, with other rows and columns, or as a CSV file, and letter case and stray spaces do not
#' matter. A blank or `?` skips the row. An answer that is no class, an unknown ID and sheets that
#' disagree give one error, which lists each file and cell. Answers that a step has read are kept,
#' also if their sheet is moved away.
#'
#' An answer belongs to the row that the person saw, so rows that were renumbered or swapped give an
#' error. A few corrected texts do no harm.
#'
#' An *audit* is a sheet of random rows, whose answers show how right the model's labels are. It
#' speaks only of the labels that the model gave when it was drawn, so those are *frozen*: stored in
#' the folder. If later answers or other rows change the model, the audit no longer holds, and its
#' answers become ordinary labels.
#'
#' @param formula As in [s4vm()]. The response is one column's name, which `data` need not have yet.
#' @param data A data frame. Between steps it may be sorted, and gain or lose rows. Labels that it
#'   has count too.
#' @param folder Where the sheets are kept. It is made if it does not exist.
#' @param id The name of the column by which a row is known: unique text or whole numbers. It is no
#'   predictor. Save it with the table, so that each row keeps its ID.
#' @param classes The answers that a sheet allows. By default a new answer becomes a class.
#' @param ...,na.action,random.state For [s4vm()]. The seed is fixed, so that every session finds
#'   the same model.
#' @param show The names of more columns for the sheets.
#' @return A job, which prints what is answered, what is out and what to do next. Its members are:
#' \item{ask(n = 30)}{Writes a sheet of the rows that are most worth labeling, and returns its path.
#'   They are those of [first.labels()] until two classes have a label, and then those of
#'   [next.labels()].}
#' \item{ask.audit(n = 200, by.class = FALSE)}{Freezes the model's labels, writes a sheet of random
#'   rows as in [audit.rows()], and returns its path. While an audit holds, this adds rows to it.}
#' \item{ask.blanks()}{Writes a sheet of the audit's rows that have no answer, and returns its
#'   path. Each blank widens the audit's intervals until it is answered.}
#' \item{model}{The model of all labels but those of an audit that holds. It has the rows in the
#'   order of their IDs.}
#' \item{data}{The rows of `model` in its order, with only the labels that it was fitted to. Pass
#'   them where a call wants the model's rows, as in `suspect.labels(job$model, job$data)`.}
#' \item{audit()}{The [audit()] of the frozen labels.}
#' \item{table(precision = NULL, by.class = FALSE)}{`data` with the response filled, and with the
#'   columns `source` and `probability` of [label.table()]. After an audit, `accepted` marks the
#'   labels to rely on, at a `precision` of 0.95 by default; see [accept()]. Before that, either
#'   argument gets a warning. A row that has changed since the audit was drawn is not accepted.}
#' @examplesIf interactive() || s4vm_ready()
#' flowers <- cbind(plant = 1:150, iris[1:4])
#' job <- labeling(Species ~ ., flowers, folder = tempfile(), id = "plant")
#' sheet <- job$ask(12)
#' job
#'
#' # With some labels in the data, there is a model at once.
#' flowers$Species <- replace(iris$Species, -c(1:3, 51:53, 101:103), NA)
#' head(labeling(Species ~ ., flowers, folder = tempfile(), id = "plant")$table())
#' @export
labeling <- function(formula, data, folder, id, classes = NULL, ..., show = NULL,
                     na.action = "auto", random.state = 0) {
  arguments <- list(..., random.state = random.state)
  job <- read_job(formula, data, folder, id, classes, show, na.action, arguments)
  job$call <- without_values(match.call())
  open_in_python(job)
  members <- list(
    ask = function(n = 30) ask_round(job, n),
    ask.audit = function(n = 200, by.class = FALSE) ask_audit(job, n, by.class),
    ask.blanks = function() ask_blanks(job),
    model = function() job_model(job),
    data = function() job_data(job),
    audit = function() job_audit(job),
    table = function(precision = NULL, by.class = FALSE) job_table(job, precision, by.class)
  )
  structure(members, class = "s4vm_labeling", job = job)
}

#' @export
`$.s4vm_labeling` <- function(x, name) x[[name]]

#' @export
`[[.s4vm_labeling` <- function(x, i) {
  if (i %in% c("model", "data")) .subset2(x, i)() else .subset2(x, i)
}

#' @export
print.s4vm_labeling <- function(x, ...) {
  hand_over(attr(x, "job"))
  writeLines(ask_python("job_status")$text)
  invisible(x)
}

# The steps. Python keeps the folder and its rules; see s4vm_formula/_r/labeling.py.

open_in_python <- function(job) {
  columns <- columns_for_python(job$table[job$shown])
  do.call(ask_python, c("job_open", job$sent, list(columns = columns, options = job$options)))
}

# Python holds one job at a time, with the columns that its sheets show or have shown.
hand_over <- function(job) {
  lacking <- ask_python("job_lacks", token = job$sent$token)
  if (lacking$job) {
    open_in_python(job)
    lacking <- ask_python("job_lacks", token = job$sent$token)
  }
  names <- intersect(lacking$columns, names(job$table))
  if (length(names)) ask_python("job_add_columns", columns = columns_for_python(job$table[names]))
}

read_state <- function(job, needs = character()) {
  hand_over(job)
  ask_python("job_state", needs = needs)
}

# Each step that writes a sheet begins again if another process adds one in the meantime.
until_added <- function(add) {
  repeat {
    path <- add()$path
    if (!is.null(path)) return(path)
  }
}

ask_round <- function(job, n) {
  until_added(function() {
    problem <- job_problem(job, read_state(job, "rows"))
    ask_python(
      "job_add_round", dataset = as_dataset(problem), options = job$options,
      rows = positions_in(job, rownames(problem$x)[is_complete(problem$x)]), n = read_option(n, "n")
    )
  })
}

ask_audit <- function(job, n, by.class) {
  until_added(function() {
    state <- read_state(job, "model")
    if (!state$is.frozen) send_inferred(job, state, fit_job(job, state))
    ask_python(
      "job_add_draw", n = read_option(n, "n"), by_class = read_option(by.class, "by.class"),
      options = job$options
    )
  })
}

ask_blanks <- function(job) {
  until_added(function() {
    read_state(job)
    ask_python("job_add_blanks")
  })
}

job_model <- function(job) {
  state <- read_state(job, "model")
  model <- fit_job(job, state)
  if (state$is.frozen) {
    send_inferred(job, state, model)
    ask_python("job_compare_model")
  }
  model
}

job_data <- function(job) {
  state <- read_state(job)
  rows <- job$table
  labels <- from_codes(state$labels, state$classes)
  is_text <- is.null(job$sent$classes) && is.character(job$like)
  rows[[job$response]] <- if (is_text) as.character(labels) else labels
  rows[state$order + 1, , drop = FALSE]
}

job_audit <- function(job) {
  read_state(job)
  do.call(new_audit, ask_python("job_audit", options = job$options))
}

job_table <- function(job, precision, by.class) {
  state <- read_state(job, "model")
  if (state$needs.model) send_inferred(job, state, fit_job(job, state))
  found <- ask_python(
    "job_table", options = job$options, precision = read_option(precision, "precision"),
    by_class = read_option(by.class, "by.class"), taken = names(job$table)
  )
  found$added$source <- from_codes(found$added$source, found$sources)
  columns <- c(list(labels_like(job$like, found$labels, state$classes)), found$added)
  names(columns) <- c(job$response, found$names)
  table <- job$data
  for (name in names(columns)) table[[name]] <- columns[[name]]
  table
}

send_inferred <- function(job, state, model) {
  is_inferred <- !is.na(model$transduction)
  codes <- function(fit) as_numeric_codes(fit$transduction[is_inferred])
  certainty <- as.numeric(model[["certainty"]][is_inferred])
  if (length(certainty) < sum(is_inferred)) {
    dataset <- as_dataset(job_problem(job, state))
    certainty <- ask_python(
      "certainty", dataset = dataset, options = job$options, labels = codes(model)
    )$certainty
  }
  ask_python(
    "job_model", rows = positions_in(job, names(model$transduction)[is_inferred]),
    labels = codes(model), plain = codes(baseline_of(model)), certainty = certainty,
    levels = model$levels
  )
}

# The last model again, if the labels are still the same.
fit_job <- function(job, state) {
  labels <- state[c("labels", "classes")]
  if (!identical(job$last$labels, labels)) {
    rows <- list(rows = rows_to_fit(job, state), in.id.order = state$order + 1)
    call <- as.call(c(
      list(quote(s4vm), job$formula, data = quote(rows), subset = quote(in.id.order)),
      list(na.action = job$na.action), job$arguments
    ))
    job$last$model <- keeping_vectors(job, eval(call, rows, topenv()))
    job$last$model$call <- job$call
    if (!is.null(job$last$model$baseline)) job$last$model$baseline$call <- job$call
    job$last$labels <- labels
  }
  job$last$model
}

# Choosing rows takes the matrix, but no fit. Until there is a model, no label is read.
job_problem <- function(job, state) {
  rows <- rows_to_fit(job, state)
  formula <- job$formula
  na.action <- job$na.action
  values <- do.call(row_values_in, job$arguments)
  if (!state$can.fit) {
    formula <- without_in_dot(formula[-2], c(job$response, named_columns(values)))
    values <- list()
    if (identical(na.action, "auto")) na.action <- "impute"
  }
  problem <- keeping_vectors(job, formula_problem(
    formula, rows, NULL, na.action, state$order + 1, NULL, values, job$sentences
  ))
  settle_problem(problem, if (state$can.fit) job$options$type, na.action)
}

# The labels go as a factor, since the job has already read them.
rows_to_fit <- function(job, state) {
  rows <- job$table
  if (!job$id %in% all.vars(job$formula)) rows[[job$id]] <- NULL
  rows[[job$response]] <- from_codes(state$labels, state$classes)
  rows
}

# While `code` runs, a sentence model's vectors come from the job's folder, and new ones go there.
keeping_vectors <- function(job, code) {
  python$job_with_vectors <- job$sent$names
  on.exit(python$job_with_vectors <- NULL)
  code
}

# What run_in_batches() gives, less the work that a job has kept.
kept_or_encoded <- function(model, texts, progress) {
  job <- python$job_with_vectors
  if (is.null(job)) return(run_in_batches(model, texts, progress))
  probes <- rbind(model$probe, model$long.probe)
  kept <- ask_python("job_kept_vectors", job = job, probes = probes, texts = texts)
  vectors <- matrix(0, length(texts), length(model$probe))
  vectors[kept$is_kept, ] <- kept$vectors
  if (all(kept$is_kept)) return(vectors)
  texts <- texts[!kept$is_kept]
  new <- run_in_batches(model, texts, progress)
  ask_python("job_keep_vectors", job = job, probes = probes, texts = texts, vectors = new)
  vectors[!kept$is_kept, ] <- new
  vectors
}

positions_in <- function(job, row_names) match(row_names, rownames(job$table)) - 1
