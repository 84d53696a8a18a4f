#' Label a table through spreadsheets
#'
#' Runs a labeling job in which people fill in spreadsheets, over as many days as it takes. The
#' folder is the job: the same call in a new session, or `Labeling` in Python, goes on from the
#' sheets that are there. Each step reads them afresh, and none changes or replaces one.
#'
#' A sheet has the ID, an empty column for the answers, and the formula's columns. It may come back
#' sorted, with other rows and columns, or as a CSV file, and letter case and stray spaces do not
#' matter. A blank or `?` skips the row. Answers that are no class and unknown IDs give one error,
#' which lists each file and cell. A row on which people disagree has no label until a review.
#' Answers that a step has read are kept, also if their sheet is moved away.
#'
#' An answer belongs to the row that the person saw, so rows that were renumbered or swapped give an
#' error. A few corrected texts do no harm.
#'
#' An *audit* is a sheet of random rows, whose answers show how right the model's labels are. It
#' speaks only of the labels that the model gave when it was drawn, so those are *frozen*: stored in
#' the folder. Once a round about its rows is answered, or the table loses one, the audit no longer
#' holds, and its answers become ordinary labels. Rows that the table gains get their own audit.
#'
#' @param formula As in [s4vm()]. The response is one column's name, which `data` need not have yet.
#' @param data A data frame. Between steps it may be sorted, and gain or lose rows. Labels that it
#'   has count too.
#' @param folder Where the sheets are kept. It is made if it does not exist.
#' @param id The name of the column by which a row is known: unique text or whole numbers. It is no
#'   predictor. Save it with the table, so that each row keeps its ID.
#' @param classes The answers that a sheet allows. By default a new answer becomes a class. With
#'   names, as in `c(billing = "charges and refunds")`, it describes each class: sheets show that,
#'   and beside a text it gives a model with no label.
#' @param ...,na.action,random.state For [s4vm()]. The seed is fixed, so that every session finds
#'   the same model. With guesses there is a model at once. Sheets do not show them.
#' @param show The names of more columns for the sheets.
#' @return A job, which prints what is answered, what is out, how many labels the last round changed
#'   and what to do next. Its members are:
#' \item{ask(n = 30, everywhere = FALSE)}{Writes a sheet of the rows that are most worth labeling,
#'   and returns its path. They are those of [first.labels()] until there is a model, and then those
#'   of [next.labels()]. While the table has rows that are newer than its audit, a round keeps to
#'   those, unless it is to look `everywhere`.}
#' \item{review(n = 30, of = NULL)}{Writes a sheet of answered rows to look at again, and returns
#'   its path: first those on which people disagree, then those of [suspect.labels()]. With `of` it
#'   has that class's rows, to split it. An answer there overrides the earlier ones.}
#' \item{rename(names)}{Renames classes, or merges those that get one name, as in
#'   `c(cancel = "account")`. No sheet is edited: an old name now means its new class in every
#'   sheet, in the data and in `classes`. An audit still holds. `c(cancel = "cancel")` undoes it.}
#' \item{ask.audit(n = 200, by.class = FALSE)}{Freezes the model's labels, writes a sheet of random
#'   rows as in [audit.rows()], and returns its path. Rows that are new since the last audit get one
#'   of their own. If there are none, this adds rows to the last audit.}
#' \item{ask.blanks()}{Writes a sheet of the audit's rows that have no answer, and returns its
#'   path. Each blank widens the audit's intervals until it is answered.}
#' \item{model}{The model of all labels but those of its own audit. It has the rows in the
#'   order of their IDs.}
#' \item{data}{The rows of `model` in its order, with only the labels that it was fitted to. Pass
#'   them where a call wants the model's rows, as in `suspect.labels(job$model, job$data)`.}
#' \item{audit(sheet = NULL)}{The [audit()] of the frozen labels: the last one, or the one with that
#'   `sheet`, such as `"audit-1"`.}
#' \item{table(precision = NULL, by.class = FALSE)}{`data` with the response filled, and with the
#'   columns `source` and `probability` of [label.table()]. After an audit, `accepted` marks the
#'   labels to rely on, at a `precision` of 0.95 by default; see [accept()]. Before that, either
#'   argument gets a warning. A row that is new or has changed since the audit is not accepted.}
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
    ask = function(n = 30, everywhere = FALSE) ask_round(job, n, everywhere),
    review = function(n = 30, of = NULL) ask_review(job, n, of),
    rename = function(names) rename_classes(job, names),
    ask.audit = function(n = 200, by.class = FALSE) ask_audit(job, n, by.class),
    ask.blanks = function() ask_blanks(job),
    model = function() job_model(job),
    data = function() job_data(job),
    audit = function(sheet = NULL) job_audit(job, sheet),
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
  job <- attr(x, "job")
  hand_over(job)
  status <- ask_python("job_status")
  if (is.null(status[["text"]])) {
    inferred <- lapply(status$fits, inferred_codes, job = job)
    status <- ask_python("job_judge_round", before = inferred$before, after = inferred$after)
  }
  writeLines(status$text)
  invisible(x)
}

# The steps. Python keeps the folder and its rules; see s4vm_formula/_r/labeling.py.

open_in_python <- function(job) {
  columns <- columns_for_python(job$table[union(job$sent$shown, utils::head(job$guesses, 1))])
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

ask_round <- function(job, n, everywhere) {
  until_added(function() {
    ask_python(
      "job_add_round", choices = job_choices(job, read_state(job, c("rows", "choosing"))),
      n = read_option(n, "n"), everywhere = read_option(everywhere, "everywhere")
    )
  })
}

ask_review <- function(job, n, of) {
  n <- read_option(n, "n")
  if (length(of) > 1) fail("`of` must be one class.")
  if (!is.null(of)) of <- class_names(read_option(of, "of"))
  until_added(function() {
    state <- read_state(job, "choosing")
    needs_suspects <- ask_python("job_plan_review", n = n, of = of)$needs.suspects
    choices <- if (needs_suspects) job_choices(job, state)
    ask_python("job_add_review", n = n, of = of, choices = choices)
  })
}

rename_classes <- function(job, names) {
  old <- names(unlist(names))
  new <- class_names(read_option(names, "names"))
  if (!length(old) || !all(nzchar(old)) || anyDuplicated(old)) {
    fail("`names` must have a new name for each old one, as in c(cancel = \"account\").")
  }
  read_state(job)
  ask_python("job_rename", old = old, new = new)
  invisible()
}

ask_audit <- function(job, n, by.class) {
  until_added(function() {
    state <- read_state(job, "model")
    if (state$needs.freezing) settle_model(job, state)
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
  rows <- with_renamed_guesses(job, state)
  labels <- from_codes(state$labels, state$classes)
  is_text <- is.null(job$sent$guidance$classes) && is.character(job$like)
  rows[[job$response]] <- if (is_text) as.character(labels) else labels
  rows[state$order + 1, , drop = FALSE]
}

job_audit <- function(job, sheet) {
  read_state(job)
  sheet <- read_option(sheet, "sheet")
  do.call(new_audit, ask_python("job_audit", sheet = sheet, options = job$options))
}

job_table <- function(job, precision, by.class) {
  state <- read_state(job, "model")
  if (state$needs.model) settle_model(job, state)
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
