# The fits of a labeling job, and the matrices from which it chooses rows.
#
# A `state` comes from Python. It has the `classes`, the `labels` of the table's rows as codes, and
# the `order` of the rows that take part.

# The last model again, if the labels are still the same.
fit_job <- function(job, state) {
  labels <- state[c("labels", "classes")]
  if (!identical(job$last$labels, labels)) {
    job$last$has.warned <- FALSE
    job$last$labels <- NULL
    job$last$model <- withCallingHandlers(
      fit_state(job, state),
      warning = function(warning) job$last$has.warned <- TRUE
    )
    job$last$model$call <- job$call
    if (!is.null(job$last$model$baseline)) job$last$model$baseline$call <- job$call
    job$last$labels <- labels
  }
  job$last$model
}

fit_state <- function(job, state, ...) {
  rows <- list(rows = rows_to_fit(job, state), in.id.order = state$order + 1)
  arguments <- job_arguments(job, state)
  arguments[names(list(...))] <- list(...)
  call <- as.call(c(
    list(quote(s4vm), job$formula, data = quote(rows), subset = quote(in.id.order)),
    list(na.action = job$na.action), arguments
  ))
  knowing_renames(keeping_vectors(job, eval(call, rows, topenv())), state$renames)
}

# The guesses of new rows may have former names.
knowing_renames <- function(model, renames) {
  renamed <- Filter(function(name) name %in% model[["guesses"]]$classes, renames)
  if (!length(renamed)) return(model)
  model$guesses$renamed <- renamed
  if (!is.null(model$baseline)) model$baseline$guesses$renamed <- renamed
  model
}

# With `classes`, guesses bring no class that the job lacks.
job_arguments <- function(job, state) {
  classes <- if (is.null(state$descriptions)) {
    state$classes
  } else {
    setNames(state$descriptions, state$classes)
  }
  c(job$arguments, if (state$is.guided) list(classes = classes))
}

# For each row of the state's `order`, the code that a quick fit infers, or NA. What a fit has to
# say is for the steps that give its results.
inferred_codes <- function(job, state) {
  rows <- state$order + 1
  by_row <- names(Filter(Negate(is_column_name), do.call(row_values_in, job$arguments)))
  job$arguments[by_row] <- lapply(job$arguments[by_row], `[`, rows)
  job$table <- job$table[rows, , drop = FALSE]
  state[c("labels", "order")] <- list(state$labels[rows], seq_along(rows) - 1)
  model <- tryCatch(
    suppressWarnings(fit_state(job, state, cross = 0, progress = FALSE, text.tuning = FALSE)),
    s4vm_error = function(error) NULL
  )
  places <- match(rownames(job$table), names(model$transduction))
  match(as.character(model$transduction)[places], state$classes) - 1
}

# Python gets the labels of today's model: those that the folder has kept, or else a fit's.
settle_model <- function(job, state) {
  inputs <- digest_of_inputs(job)
  if (is.null(inputs) || !ask_python("job_kept_model", inputs = inputs)$is.kept) {
    send_inferred(job, state, fit_job(job, state))
  }
}

# They mean the same wherever the formula was made.
plain_calls <- c("~", "+", "-", "*", ":", "(", "text", "guess", "factor")

called_in <- function(call) {
  if (is.call(call)) c(deparse1(call[[1]]), unlist(lapply(as.list(call)[-1], called_in)))
}

# NULL where the fit may depend on more: the caller's variables or functions, or a sentence model.
digest_of_inputs <- function(job) {
  is_plain <- function(value) is.null(value) || (is.atomic(value) && !is.object(value))
  settings <- c(job$arguments, list(job$na.action, getOption("contrasts")))
  variables <- all.vars(job$formula)
  is_sure <- all(variables %in% c(names(job$table), job$response, ".")) &&
    all(called_in(job$formula) %in% plain_calls) &&
    all(vapply(settings, is_plain, TRUE)) && is.null(job$sentences$source) &&
    !is.null(job$arguments[["random.state"]])
  if (!is_sure) return(NULL)
  if (is.null(job$last$digest)) {
    versions <- list(utils::packageDescription("s4vm")$Built, R.version.string, Sys.getlocale())
    path <- tempfile()
    on.exit(unlink(path))
    inputs <- list(job$table, deparse(job$formula), settings, versions)
    saveRDS(inputs, path, compress = FALSE, version = 2) # which spells out lazy vectors
    job$last$digest <- unname(tools::md5sum(path))
  }
  job$last$digest
}

send_inferred <- function(job, state, model) {
  is_inferred <- !is.na(model$transduction)
  rows <- names(model$transduction)[is_inferred]
  codes <- function(fit) as_numeric_codes(fit$transduction[is_inferred])
  certainty <- as.numeric(model[["certainty"]][is_inferred])
  if (length(certainty) < sum(is_inferred)) {
    dataset <- as_dataset(job_problem(job, state))
    certainty <- ask_python(
      "certainty", dataset = dataset, options = job$options, labels = codes(model)
    )$certainty
  }
  # Only a model with guesses looks at the matrix.
  x <- if (has_guessing(model)) job_problem(job, state)$x[rows, , drop = FALSE]
  inferred <- new_inferred(model, x, codes(model), codes(baseline_of(model)), certainty)
  ask_python(
    "job_model", rows = positions_in(job, rows), inferred = inferred,
    has_warned = job$last$has.warned
  )
}

# What Python chooses the rows of a round or a review from.
job_choices <- function(job, state) {
  problem <- job_problem(job, state)
  rows <- positions_in(job, rownames(problem$x)[is_complete(problem$x)])
  list(dataset = as_dataset(problem), rows = rows, options = job$options)
}

# Choosing rows takes the matrix, but no fit. Until there is a model, no label is read.
job_problem <- function(job, state) {
  rows <- rows_to_fit(job, state)
  formula <- job$formula
  na.action <- job$na.action
  values <- do.call(row_values_in, job_arguments(job, state))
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
  rows <- with_renamed_guesses(job, state)
  if (!job$id %in% all.vars(job$formula)) rows[[job$id]] <- NULL
  rows[[job$response]] <- from_codes(state$labels, state$classes)
  rows
}

with_renamed_guesses <- function(job, state) {
  rows <- job$table
  for (name in if (length(state$renames)) job$guesses) {
    cells <- guess_cells(rows[[name]], name)
    distinct <- unique(cells[!is.na(cells)])
    renamed <- ask_python("job_rename_guesses", guesses = distinct)$guesses
    rows[[name]] <- as.character(renamed)[match(cells, distinct)]
  }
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
