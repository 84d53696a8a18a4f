#' Resample a table that has unlabeled rows
#'
#' Splits the labeled rows with a function of \pkg{rsample}, and puts the unlabeled ones in every
#' analysis set and in no assessment or calibration set.
#'
#' Copies of a labeled row stay together, since a fit that has seen one knows the other. They are
#' rows with the same text, or where there is no prose, rows that differ only in `outcome`.
#'
#' @param data A data frame of labeled and unlabeled rows.
#' @param outcome The name of the column that is missing or blank in the unlabeled rows.
#' @param resampler A function such as `vfold_cv`, `bootstraps`, `initial_split` or
#'   `initial_validation_split`.
#' @param ... Arguments of `resampler`, such as `v` and `strata`.
#' @param unlabeled `FALSE` leaves the unlabeled rows out, for a model that cannot take them. After
#'   the same [set.seed()] the folds are the same, so a `workflow_set` can compare the two.
#' @return Resamples for `tune::tune_grid()`, or one split for `tune::last_fit()`.
#' @seealso [parsnip_s4vm()] for the engine.
#' @examplesIf requireNamespace("rsample", quietly = TRUE)
#' few <- iris
#' few$Species[-c(1:5, 51:55, 101:105)] <- NA
#' resample_labeled(few, "Species", v = 3)
#' @export
resample_labeled <- function(data, outcome, resampler = rsample::vfold_cv, ..., unlabeled = TRUE) {
  if (!is.data.frame(data)) fail("`data` must be a data frame.")
  is_name <- isTRUE(tryCatch(outcome %in% names(data), error = function(error) FALSE))
  if (!is_name) fail("`outcome` must be the name of a column of `data`, in quotes.")
  if (!isTRUE(unlabeled) && !isFALSE(unlabeled)) fail("`unlabeled` must be TRUE or FALSE.")
  is_blank <- is.na(read_column(data[[outcome]], outcome))
  labeled <- which(!is_blank)
  copies <- split(labeled, first_copies(as_table(data)[labeled, names(data) != outcome, FALSE]))
  made <- resampler(data[vapply(copies, min, 1L), , drop = FALSE], ...)
  widen <- function(split) widen_split(split, data, copies, which(is_blank & unlabeled))
  if (inherits(made, "rsplit")) return(widen(made))
  if (inherits(made, "three_way_split")) {
    return(widen_three_way_split(made, data, copies, which(is_blank & unlabeled)))
  }
  if (!inherits(made, "rset") || inherits(made, "nested_cv")) {
    fail("`resampler` must make one split or plain resamples, as rsample::vfold_cv does.")
  }
  folds <- rsample::new_rset(lapply(made$splits, widen), made[grep("^id", names(made))])
  # tune finds the resampler's arguments here, and workflowsets the folds' fingerprint.
  kept <- setdiff(names(attributes(made)), c("names", "row.names"))
  attributes(folds)[kept] <- attributes(made)[kept]
  folds
}

most_copies <- 10  # of a text, on average

# For each of the `rows`, the first of its copies.
first_copies <- function(rows) {
  # Copies would make a text look like a category. One that many rows share is one.
  texts <- lapply(Filter(is.character, rows), unique)
  prose <- find_prose(~ ., texts[lengths(texts) * most_copies >= nrow(rows)], NULL)
  as_keys <- function(column) if (length(dim(column)) == 2) asplit(column, 1) else column
  codes <- lapply(if (length(prose)) rows[prose] else rows, function(column) {
    match(as_keys(column), as_keys(column))
  })
  keys <- do.call(paste, unname(codes))
  firsts <- match(keys, keys)
  if (length(prose)) {
    is_empty <- Reduce(`&`, lapply(rows[prose], function(texts) is.na(read_column(texts))))
    return(ifelse(is_empty, seq_along(firsts), firsts))
  }
  # Rows of a few categories are equal by chance, which Python judges.
  are_copies <- anyDuplicated(firsts) && !is.null(ask_python(
    "copies", dataset = as_dataset(matrix_problem(do.call(cbind, codes), NULL, NULL, na.omit))
  )$groups)
  if (are_copies) firsts else seq_len(nrow(rows))
}

# Its test set is whatever the other two leave. rsample has no constructor for such a split.
widen_three_way_split <- function(split, data, copies, unlabeled) {
  kept <- sort(c(rows_of(copies, TRUE), unlabeled))
  split$data <- data[kept, , drop = FALSE]
  split$train_id <- match(c(rows_of(copies, split$train_id), unlabeled), kept)
  split$val_id <- match(rows_of(copies, split$val_id), kept)
  split
}

rows_of <- function(copies, chosen) as.integer(unlist(copies[chosen], use.names = FALSE))

# A split of the distinct labeled rows, as one of their `copies` in `data` that also fits the
# `unlabeled` rows.
widen_split <- function(split, data, copies, unlabeled) {
  wide <- rsample::make_splits(list(
    analysis = c(rows_of(copies, as.integer(split, data = "analysis")), unlabeled),
    assessment = rows_of(copies, as.integer(split, data = "assessment"))
  ), data = data, class = c("s4vm_split", setdiff(class(split), "rsplit")))
  wide$unlabeled <- unlabeled
  wide
}

register_rsample <- function() {
  generic <- "internal_calibration_split"
  if (!generic %in% getNamespaceExports("rsample")) return()
  registerS3method(generic, "s4vm_split", calibration_split, envir = asNamespace("rsample"))
}

# A postprocessor is calibrated on labeled rows alone.
calibration_split <- function(x, ...) {
  unlabeled <- x$data[x$unlabeled, , drop = FALSE]
  x$in_id <- x$in_id[!x$in_id %in% x$unlabeled]
  class(x) <- class(x)[-1]
  inner <- rsample::internal_calibration_split(x, ...)
  n <- nrow(inner$data)
  widen_split(inner, rbind(inner$data, unlabeled), seq_len(n), n + seq_len(nrow(unlabeled)))
}
