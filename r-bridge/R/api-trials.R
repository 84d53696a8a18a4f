# The search of tune.s4vm(). Python fits and scores; `tunecontrol`'s functions are applied here.

# An e1071 result with its splits and its grid but no scores, so that after set.seed() both are
# those of tune.svm().
plan_tuning <- function(n_labeled, grid, control, has_validation) {
  control[c("best.model", "performances", "nrepeat")] <- list(FALSE, TRUE, 1)
  control$error.fun <- function(true, predicted) 0
  if (has_validation) control$fix <- 1
  rows <- cbind(seq_len(n_labeled))
  # e1071 cannot draw from a table of one column.
  padding <- if (length(grid) == 1 && !is.logical(control$random)) list(padding = 0)
  if (!length(grid)) control$random <- FALSE
  plan <- e1071::tune(
    function(x, y, ...) NULL, rows, c(rows), ranges = if (length(grid)) c(grid, padding),
    predict.func = function(...) 0, tunecontrol = control
  )
  plan$best.parameters$padding <- NULL
  plan
}

# e1071 knows nothing of groups, so with them the splits are Python's.
with_splits <- function(plan, dataset, options, control, has_validation) {
  if (is.null(dataset$groups)) {
    # A seed is added to `random.state`.
    return(list(plan = plan, seeds = seq_len(control$nrepeat) - 1))
  }
  sent <- unclass(control)[c("sampling", "cross", "fix", "nboot", "boot.size", "nrepeat")]
  drawn <- ask_python(
    "splits", dataset = dataset, options = options, has_validation = has_validation,
    control = setNames(sent, chartr(".", "_", names(sent)))
  )
  plan$train.ind <- lapply(unname(drawn$train), function(rows) as.integer(rows) + 1L)
  plan$sampling <- drawn$sampling
  list(plan = plan, seeds = drawn$seeds)
}

# The complete rows of a validation set that have a response. A class that is new counts as missed.
read_validation <- function(problem, x, y) {
  if (is.null(x)) return(NULL)
  form <- c(problem$blueprint, list(
    scaled = problem$scalable, columns = colnames(problem$x), sparse = is_sparse(problem$x)
  ))
  rows <- new_matrix(form, x, "validation.x")
  given <- response_in(form, as_table(if (!is.null(form$terms)) x))
  if (is.null(given)) given <- unmarked(y, form$marker)
  y <- respelled(read_column(given, "validation.y", levels(problem$y)), levels(problem$y))
  if (length(y) != nrow(rows)) {
    fail("`validation.x` needs a response for each row: in its own column, or in `validation.y`.")
  }
  if (is.factor(problem$y)) y <- factor(y, union(levels(problem$y), levels(factor(y))))
  if (is.numeric(problem$y) && is_categorical(y)) fail("`validation.y` must be numbers.")
  kept <- is_complete(rows) & !is.na(y)
  if (!any(kept)) fail("The validation set has no complete row with a response to score.")
  refuse_infinite(rows)
  cells <- if (length(problem$cells)) cells_to_tune(form, filled_table(form, x), list())
  list(
    x = as_cells(rows[kept, , drop = FALSE]), y = as_numeric_codes(y)[kept], levels = levels(y),
    texts = texts_to_tune(form, lapply(cells, `[`, kept))
  )
}

# The `scores` of each setting, and the errors of the `constants`, which need no predictor.
score_settings <- function(dataset, settings, splits, validation, control) {
  numbered <- function(items) setNames(as.list(items), seq_along(items))
  is_custom <- is.function(control$error.fun)
  trials <- ask_python(
    "trials", dataset = dataset, settings = numbered(settings), seeds = splits$seeds,
    train = numbered(lapply(splits$plan$train.ind, `-`, 1)), validation = validation,
    error_fun = if (is_custom) TRUE else read_option(control$error.fun, "error.fun")
  )
  levels <- union(dataset$levels, validation$levels)
  custom_error <- function(true, predicted) {
    control$error.fun(from_codes(true, levels), from_codes(predicted, levels))
  }
  sum_up <- function(repeats) {
    by_repeat <- lapply(repeats, function(run) {
      if (is_custom) mapply(custom_error, trials$truths, run$predicted) else run$splits
    })
    errors <- apply(do.call(cbind, by_repeat), 1, control$repeat.aggregate)
    pooled <- unlist(lapply(repeats, `[[`, "pooled"))
    error <- if (length(pooled)) control$repeat.aggregate(pooled)
    if (is.null(error)) error <- control$sampling.aggregate(errors)
    # Rounded, so that the order of a sum cannot break a tie between settings.
    c(signif(error, 12), control$sampling.dispersion(errors))
  }
  scores <- vapply(unname(trials$settings), function(trial) {
    if (!is.null(trial$failure)) return(rep(NA_real_, 3))
    unname(c(sum_up(trial$model), sum_up(trial$baseline)[1]))
  }, c(error = 0, dispersion = 0, baseline.error = 0))
  report_failures(unlist(lapply(trials$settings, `[[`, "failure")), scores["error", ])
  # A function of the user's, such as a correlation, need not have a value for a constant.
  constants <- lapply(trials$constants, function(repeats) {
    tryCatch(suppressWarnings(sum_up(repeats)[1]), error = function(error) NA_real_)
  })
  list(scores = as.data.frame(t(scores)), constants = constants)
}

report_failures <- function(failures, errors) {
  if (all(is.na(errors))) fail("Every setting failed. ", c(failures, "Its error is NA.")[1])
  if (length(failures)) {
    caution(length(failures), " of ", length(errors), " settings failed. ", failures[1],
            kind = "fit")
  }
}
