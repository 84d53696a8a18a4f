# The table of a labeling job: what is read from it for Python, and what a sheet shows of it.

# The job has the caller's `data`, the same as a plain `table`, what is `sent` to open it, the
# columns of `guesses`, an empty vector `like` the response, and the `last` model.
read_job <- function(formula, data, folder, id, classes, show, na.action, arguments) {
  if (!is_one_text(folder)) fail("`folder` must be a path.")
  if (!is_one_text(id)) fail("`id` must be the name of a column, in quotes.")
  for (name in intersect(c("subset", "unlabeled"), names(arguments))) {
    fail("A job takes no `", name, "`: all its rows, and only those, are `data`.")
  }
  table <- as_table(data)
  if (!nrow(table)) fail("`data` has no rows.")
  if (!id %in% names(table)) fail("`id` names the column ", quoted(id), ", which is not in `data`.")
  response <- job_response(formula, id)
  refuse_duplicate_names(names(table), c(id, response))
  if (!is.null(show) && !is.character(show)) fail("`show` must be the names of columns.")
  for (name in setdiff(show, names(table))) {
    fail("`show` names the column ", quoted(name), ", which is not in `data`.")
  }
  values <- do.call(row_values_in, arguments)
  guidance <- read_guidance(arguments[["guesses"]], classes)
  apart <- split_guesses(formula, guidance$guesses)
  guidance_within(guidance, apart$guesses, table, NULL) # which checks the columns
  aside <- c(response, named_columns(values))
  predictors <- job_predictors(apart$formula, names(table), id, aside)
  classes <- if (is.null(guidance$descriptions)) unlist(classes) else guidance$classes
  shown <- setdiff(intersect(names(table), c(predictors, show)), c(id, response))

  marker <- attr(values, "marker")
  arguments$unlabeled.label <- NULL
  cells <- if (is.null(table[[response]])) rep(NA, nrow(table)) else table[[response]]
  known <- c(levels(cells), as.character(classes), if (is.null(classes)) "NA")
  labels <- read_column(unmarked(cells, marker), response, known)
  check_not_inferred(table, labels, response)
  if (!is.factor(labels) && all(is.na(labels))) labels <- as.character(labels)
  like <- if (is.factor(labels) || is.null(classes)) labels else as.vector(classes)
  options <- do.call(read_options, arguments)
  options$type <- choose_type(options[["type"]], factor())
  if (!is_classification(options$type)) fail("`type` must be a type of classification in a job.")

  if (!grepl("^(/|~|\\\\|[A-Za-z]:)", folder)) folder <- file.path(getwd(), folder)
  sent <- list(
    token = tempfile(), names = c(path.expand(folder), id, response), predictors = predictors,
    shown = shown, ids = ids_for_python(table[[id]]), given = labels_for_python(labels, response),
    guidance = list(
      classes = if (!is.null(classes)) class_names(classes), descriptions = guidance$descriptions,
      guesses = as.character(apart$guesses), has_text = calls_text(formula)
    )
  )
  # data.table sorts in place, so the job keeps the copy that as_table() has made.
  if (inherits(data, "data.table")) data <- `class<-`(table, class(data))
  if (!is.data.frame(data)) data <- table
  list(
    formula = formula, id = id, response = response, data = data, table = table, like = like[0],
    sent = sent, guesses = apart$guesses, na.action = na.action, arguments = arguments,
    options = options, last = new.env(),
    sentences = do.call(sentence_options, arguments) # before Python starts, which depends on it
  )
}

is_one_text <- function(value) {
  is.character(value) && length(value) == 1 && !is.na(value) && nzchar(value)
}

job_response <- function(formula, id) {
  response <- if (inherits(formula, "formula") && length(formula) == 3) formula[[2]]
  if (is.call(response) && deparse1(response[[1]]) %in% c("factor", "as.factor")) {
    response <- response[[2]]
  }
  if (!is.name(response) || as.character(response) == id) {
    fail(
      "The formula of a job must begin with the name of the column to fill, which is not `id`, as ",
      "in topic ~ ."
    )
  }
  as.character(response)
}

# The columns that the formula reads. Its `.` does not stand for the ID, nor for those set `aside`.
job_predictors <- function(formula, columns, id, aside) {
  named <- intersect(columns, all.vars(formula))
  # One stand-in for all columns that only `.` brings, as terms() is slow with thousands.
  others <- setdiff(columns, c(named, id, aside))
  in_dot <- c(setdiff(named, aside), if (length(others)) others[1])
  empty <- data.frame(setNames(rep(list(0), length(in_dot)), in_dot), check.names = FALSE)
  terms <- attr(stats::terms(formula, data = empty, allowDotAsName = TRUE), "term.labels")
  used <- intersect(all.vars(str2expression(terms)), columns)
  if (id %in% used) {
    fail("The `id` column ", quoted(id), " is no predictor; take it out of the formula.")
  }
  setdiff(c(used, if (any(others %in% used)) others), aside[1])
}

ids_for_python <- function(cells) {
  if (is.numeric(cells) && !inherits(cells, "integer64")) return(as.double(cells))
  as_one_text(cell_texts(cells))
}

# It travels far faster than a million short ones.
as_one_text <- function(texts) paste(replace(texts, is.na(texts), ""), collapse = "\001")

cell_texts <- function(cells) {
  if (inherits(cells, "integer64")) values_of(cells, "id") # which loads its methods
  enc2utf8(as.character(cells))
}

labels_for_python <- function(labels, response) {
  if (!is.atomic(labels) || !is.null(dim(labels)) || is_time(labels)) {
    fail("The response ", quoted(response), " must hold classes: text, a factor or whole numbers.")
  }
  if (is.numeric(labels)) {
    return(list(codes = as.double(labels), kind = "number", levels = character()))
  }
  kind <- if (is.character(labels)) "text" else "factor"
  if (is.logical(labels)) labels <- factor(labels, c(FALSE, TRUE))
  labels <- as.factor(labels)
  list(codes = as_numeric_codes(labels), kind = kind, levels = levels(labels))
}

# as.character() would write 100000 as 1e+05.
class_names <- function(classes) {
  if (is.numeric(classes)) sprintf("%.15g", classes) else as.character(classes)
}

# Labels from their codes, of the type that the response or `classes` has.
labels_like <- function(like, codes, classes) {
  if (is.factor(like)) return(factor(classes[codes + 1], classes, ordered = is.ordered(like)))
  values <- if (is.character(like)) classes else utils::type.convert(classes, as.is = TRUE)
  values[codes + 1]
}

# The cells that sheets show, and by which Python knows a row again.
columns_for_python <- function(table) {
  columns <- Map(function(cells, name) c(name = name, typed_cells(cells)), table, names(table))
  setNames(columns, seq_along(columns))
}

# s4vm_formula/_job/digests.py reads no more of a vector.
vector_start <- 16

typed_cells <- function(cells) {
  if (inherits(cells, "POSIXt")) return(list(kind = "time", values = as_one_text(iso_times(cells))))
  if (inherits(cells, "Date")) {
    return(list(kind = "date", values = as_one_text(format(cells, "%Y-%m-%d"))))
  }
  if (inherits(cells, "difftime")) {
    return(list(kind = "duration", values = as.double(cells, units = "secs")))
  }
  if (!is.null(dim(cells)) || (is.list(cells) && any(vapply(cells, holds_numbers, TRUE)))) {
    return(list(kind = "vector", values = starts_of_vectors(cells)))
  }
  if (!is.object(cells) && (is.numeric(cells) || is.logical(cells))) {
    return(list(kind = if (is.logical(cells)) "logical" else "number", values = as.double(cells)))
  }
  texts <- gsub("\001", " ", cell_texts(cells), fixed = TRUE, useBytes = TRUE)
  list(kind = "text", values = as_one_text(`Encoding<-`(texts, "UTF-8")))
}

# A zone that someone chose goes with the time, as it does in Python.
iso_times <- function(times) {
  has_zone <- !c(attr(times, "tzone"), "")[1] %in% c("", "UTC", "GMT")
  format(times, paste0("%Y-%m-%dT%H:%M:%S", if (has_zone) "%z"))
}

starts_of_vectors <- function(cells) {
  if (is.null(dim(cells))) {
    start <- seq_len(min(vector_start, max(lengths(cells))))
    numbers <- lapply(cells, function(cell) as.double(if (holds_numbers(cell)) cell)[start])
    return(matrix(unlist(numbers), ncol = length(start), byrow = TRUE))
  }
  start <- as.matrix(cells[, seq_len(min(vector_start, ncol(cells))), drop = FALSE])
  matrix(suppressWarnings(as.double(start)), nrow(start))
}
