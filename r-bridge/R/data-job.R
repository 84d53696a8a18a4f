# The table of a labeling job: what is read from it for Python, and what a sheet shows of it.

# The job has the caller's `data`, the same as a plain `table`, what is `sent` with each step, an
# empty vector `like` the response, and the `last` model.
read_job <- function(formula, data, folder, id, classes, na.action, arguments) {
  if (!is_one_text(folder)) fail("`folder` must be a path.")
  if (!is_one_text(id)) fail("`id` must be the name of a column, in quotes.")
  for (name in intersect(c("subset", "unlabeled"), names(arguments))) {
    fail("A job takes no `", name, "`: all its rows, and only those, are `data`.")
  }
  table <- as_table(data)
  if (!nrow(table)) fail("`data` has no rows.")
  if (!id %in% names(table)) fail("`id` names the column ", quoted(id), ", which is not in `data`.")
  response <- job_response(formula, table, id)
  refuse_duplicate_names(names(table), c(id, response))
  if (!is.null(classes) && (!is.atomic(classes) || anyNA(classes))) {
    fail("`classes` must be text or numbers, and not NA.")
  }

  marker <- attr(do.call(row_values_in, arguments), "marker")
  arguments$unlabeled.label <- NULL
  cells <- if (is.null(table[[response]])) rep(NA, nrow(table)) else table[[response]]
  labels <- read_column(unmarked(cells, marker), response, c(levels(cells), as.character(classes)))
  if (!is.factor(labels) && all(is.na(labels))) labels <- as.character(labels)
  like <- if (is.factor(labels) || is.null(classes)) labels else as.vector(classes)
  options <- do.call(read_options, arguments)
  options$type <- choose_type(options[["type"]], factor())
  if (!is_classification(options$type)) fail("`type` must be a type of classification in a job.")

  if (!grepl("^(/|~|\\\\|[A-Za-z]:)", folder)) folder <- file.path(getwd(), folder)
  sent <- list(
    names = c(path.expand(folder), id, response), ids = ids_for_python(table[[id]]),
    given = labels_for_python(labels, response),
    classes = if (!is.null(classes)) class_names(classes)
  )
  # data.table sorts in place, so the job keeps the copy that as_table() has made.
  if (inherits(data, "data.table")) data <- `class<-`(table, class(data))
  if (!is.data.frame(data)) data <- table
  list(
    formula = formula, id = id, response = response, data = data, table = table, like = like[0],
    sent = sent, na.action = na.action, arguments = arguments, options = options, last = new.env(),
    sentences = do.call(sentence_options, arguments) # before Python starts, which depends on it
  )
}

is_one_text <- function(value) {
  is.character(value) && length(value) == 1 && !is.na(value) && nzchar(value)
}

job_response <- function(formula, table, id) {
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
  if (id %in% all.vars(formula)) {
    terms <- attr(stats::terms(formula, data = table), "term.labels")
    if (id %in% all.vars(str2expression(terms))) {
      fail("The `id` column ", quoted(id), " is no predictor; take it out of the formula.")
    }
  }
  as.character(response)
}

# Numbers, or else one long text, which travels far faster than a million short ones.
ids_for_python <- function(cells) {
  if (is.numeric(cells) && !inherits(cells, "integer64")) return(as.double(cells))
  texts <- cell_texts(cells)
  paste(replace(texts, is.na(texts), ""), collapse = "\001")
}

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

# For each column that may be the `source` of an earlier result, the labels that it calls inferred.
count_guesses <- function(job) {
  sources <- job$table[intersect(c("source", paste0(job$response, "_source")), names(job$table))]
  lapply(sources, function(source) sum(source %in% "inferred" & !is.na(job$sent$given$codes)))
}

# What a sheet shows of the rows at `positions`. Nobody can read a column of vectors.
sheet_cells <- function(job, positions) {
  is_plain <- function(column) is.null(dim(column)) && (is.atomic(column) || is.object(column))
  table <- job$table[!names(job$table) %in% c(job$id, job$response)]
  table <- table[positions + 1, vapply(table, is_plain, TRUE), drop = FALSE]
  setNames(Map(column_for_sheet, table, names(table)), seq_along(table))
}

column_for_sheet <- function(cells, name) {
  kind <- if (inherits(cells, "Date")) "date" else "plain"
  if (inherits(cells, "POSIXt")) kind <- "time"
  values <- switch(kind,
    date = format(cells, "%Y-%m-%d"),
    time = format(cells, "%Y-%m-%dT%H:%M:%S"),
    plain = if (is.object(cells) || !(is.numeric(cells) || is.logical(cells))) {
      cell_texts(cells)
    } else {
      cells
    }
  )
  is_missing <- is.na(cells) | is.na(values)
  list(name = name, kind = kind, values = as.vector(values[!is_missing]), missing = is_missing)
}
