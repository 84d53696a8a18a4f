# What `na.action` does about missing predictors.
#
# Where blanks are filled, a blueprint has `fills`: a median for each column of a matrix, or for a
# formula a list with the fill of each variable.

missing_level <- "(missing)"
most_numbered_classes <- 20

imputes <- function(na.action) identical(na.action, "impute")

# Where svm() could make the fit, every column is used and no blank is filled, as there.
is_svm_fit <- function(na.action, has_unlabeled, has_text = FALSE) {
  !(imputes(na.action) || has_unlabeled || has_text)
}

fills_blanks <- function(na.action, is_svm) {
  imputes(na.action) || (identical(na.action, "auto") && !is_svm)
}

# Whether a row of `table` or `unlabeled` awaits a label. A row with nothing in any cell does not.
has_unlabeled_rows <- function(y, type, table, unlabeled, weights) {
  if (!may_classify(y, type)) return(FALSE)
  if (NROW(unlabeled) || any(weights %in% 0)) return(TRUE)
  if (NROW(table) != length(y)) return(anyNA(y))
  sum(is.na(y)) > length(empty_rows(table, which(is.na(y))))
}

# Those among the `rows` that have nothing in any cell.
empty_rows <- function(table, rows) {
  if (is.null(dim(table)) || is_sparse(table)) return(integer())
  for (j in seq_len(ncol(table))) {
    if (!length(rows)) break
    cells <- if (is.data.frame(table)) table[rows, j, drop = FALSE][[1]] else table[rows, j]
    rows <- rows[rowSums(as.matrix(!is.na(without_blanks(cells, levels(cells))))) == 0]
  }
  rows
}

# The empty rows of `data` and then `unlabeled`, like the gaps in a spreadsheet, which are not to be
# filled. Where each of the `predictors` has other blanks too, they are rows like the others.
spacer_rows <- function(data, y, unlabeled, predictors) {
  without_label <- if (is.null(y)) seq_len(NROW(data)) else which(is.na(y[seq_len(NROW(data))]))
  n_data <- nrow(predictors) - NROW(unlabeled)
  in_unlabeled <- empty_rows(unlabeled, seq_len(NROW(unlabeled)))
  empty <- c(empty_rows(data, without_label), n_data + in_unlabeled)
  if (!length(empty)) return(empty)
  has_blanks <- vapply(as.data.frame(predictors[-empty, , drop = FALSE]), anyNA, TRUE)
  if (all(has_blanks)) integer() else empty
}

# Only classification learns from unlabeled rows. With no `type`, numbers may be classes' codes.
may_classify <- function(y, type) {
  if (!is.null(type) || !is.numeric(y)) return(is_classification(choose_type(type, y)))
  anyNA(y) && all(y %% 1 == 0, na.rm = TRUE) && length(unique(na.omit(y))) <= most_numbered_classes
}

# After imputing, a row is left out only if the formula's functions make it missing.
as_na_function <- function(na.action) {
  if (is.function(na.action)) return(na.action)
  if (is.null(na.action) || fills_blanks(na.action, is_svm = FALSE)) return(na.omit)
  is_name <- is.character(na.action) && length(na.action) == 1
  if (is_name && na.action %in% c("omit", "fail")) na.action <- paste0("na.", na.action)
  if (!is_name || !exists(na.action, mode = "function")) {
    fail(
      "`na.action` must be \"impute\", \"omit\", \"fail\", \"auto\" or a function such as ",
      "na.exclude."
    )
  }
  get(na.action, mode = "function")
}

# A logical gets its level once the formula's functions are done. If one of them needs it, the
# commoner value fills it instead.
learn_fills <- function(table, calls) {
  needed <- computed_with(calls)
  fill_of <- function(column, name) {
    if (!is.atomic(column) || (is.logical(column) && !name %in% needed)) return(NULL)
    if (is.factor(column) || is.character(column)) return(missing_level)
    medians <- column_medians(as.matrix(unclass(column)))
    if (is.logical(column)) medians > 0.5 else medians
  }
  Filter(length, Map(fill_of, table, names(table)))
}

fill_table <- function(table, fills) {
  if (!length(fills)) return(table)
  map_columns(table, fill_column, fills[names(table)])
}

# The `frame` was worked out from filled variables. Its calls see the blanks of `table` all the
# same, as is.na(a) must, and keep the fills' result only where they then have no number. The
# attribute `blanks` has those rows, for each predictor that is one number.
with_blanks_seen <- function(frame, table) {
  terms <- attr(frame, "terms")
  calls <- as.list(attr(terms, "predvars"))[-1]
  with_blanks <- names(Filter(function(column) anyNA(column) && !is_texts(column), table))
  blanks <- vector("list", length(calls))
  for (i in which(vapply(calls, function(call) any(all.vars(call) %in% with_blanks), TRUE))) {
    # Some functions, poly() among them, take missing values only once they have been fitted.
    seen <- tryCatch(eval(calls[[i]], table, environment(terms)), error = function(error) NULL)
    if (NROW(seen) != nrow(frame)) next
    gaps <- is.na(seen) & !is_categorical(seen)
    if (NCOL(seen) == 1 && any(gaps)) blanks[[i]] <- which(gaps)
    if (is.name(calls[[i]])) next
    frame[[i]] <- if (any(gaps)) replace(frame[[i]], !gaps, seen[!gaps]) else seen
  }
  has_levels <- vapply(frame, function(column) is.factor(column) || is.character(column), TRUE)
  for (i in which(has_levels)) frame[[i]] <- fill_column(frame[[i]], missing_level)
  structure(frame, blanks = blanks)
}

# Blanks are a level of their own if the labels `y` of the `rows` call for it. Otherwise theirs is
# guessed.
without_idle_blanks <- function(xlevels, variables, y, rows) {
  names <- names(Filter(function(levels) missing_level %in% levels && length(levels) > 1, xlevels))
  if (!length(names)) return(xlevels)
  is_blank <- lapply(variables[names], function(variable) variable[rows] %in% missing_level)
  found <- ask_python("blanks_tell", is_blank = do.call(cbind, is_blank) + 0, y = y[rows])
  idle <- names[!found$tell]
  replace(xlevels, idle, lapply(xlevels[idle], setdiff, missing_level))
}

fill_column <- function(column, fill) {
  if (is.null(fill) || !anyNA(unclass(column))) return(column)
  if (is.factor(column)) {
    filled <- with_levels(column, union(levels(column), fill))
    return(replace(filled, is.na(filled), fill))
  }
  with_cells(column, fill_matrix(as.matrix(unclass(column)), fill))
}

column_medians <- function(x) {
  # A sparse column's median is 0 unless at least half of its cells are stored.
  columns <- if (is_sparse(x)) which(diff(x@p) >= nrow(x) / 2) else seq_len(ncol(x))
  medians <- vapply(columns, function(j) as.double(stats::median(x[, j], na.rm = TRUE)), 1)
  replace(numeric(ncol(x)), columns, medians)
}

filled_matrix <- function(blueprint, x) {
  fill_matrix(with_guessed_numbers(x, blueprint[["imputer"]]), blueprint$fills)
}

fill_matrix <- function(x, fills) {
  if (is.null(fills)) return(x)
  if (is_sparse(x)) {
    gaps <- is.na(x@x)
    x@x[gaps] <- rep(fills, diff(x@p))[gaps]
    return(x)
  }
  gaps <- which(is.na(x))
  replace(x, gaps, fills[(gaps - 1) %/% nrow(x) + 1])
}

# A function may refuse missing predictors or fill them in. Rows that still lack one are left out.
apply_na_action <- function(problem, na.action) {
  na.action <- as_na_function(na.action)
  gaps <- which(column_sums(is.na(problem$x)) > 0)
  if (!length(gaps)) return(problem)
  cells <- as.matrix(problem$x[, gaps, drop = FALSE])
  acted <- tryCatch(na.action(cells), error = function(error) {
    fail(
      "Column ", quoted(unique(problem$sources[gaps])), " has missing values, which `na.action` ",
      "refused: ", conditionMessage(error), "."
    )
  })
  if (identical(dim(acted), dim(cells))) problem$x[, gaps] <- acted
  problem
}

# Of any labeled row that is left out, and of many unlabeled ones.
caution_if_labels_are_lost <- function(problem) {
  is_lost <- !is_complete(problem$x)
  lost <- is_labeled(problem) & is_lost
  if (any(lost)) {
    caution(
      sum(lost), if (!is.null(problem$y)) " labeled", ngettext(sum(lost), " row is", " rows are"),
      left_out_for(problem, lost)
    )
  }
  is_unlabeled <- !is_labeled(problem)
  lost <- is_unlabeled & is_lost
  if (are_many_lost(lost, sum(is_unlabeled))) {
    caution(
      sum(lost), " of the ", sum(is_unlabeled), " unlabeled rows get no label: they are",
      left_out_for(problem, lost)
    )
  }
}

# For first.labels(), which is to choose `n` rows, and whose `.` may hold a column of labels.
caution_if_choices_are_lost <- function(problem, n) {
  lost <- !is_complete(problem$x)
  if (!are_many_lost(lost, length(lost)) && !(any(lost) && sum(!lost) < n)) return()
  caution(
    "There are only ", sum(!lost), " rows to choose from, as ", sum(lost), " more are",
    left_out_for(problem, lost),
    " If such a column holds the labels, name it as the response, as in y ~ ."
  )
}

# For advice that `caller` gives on the unlabeled rows of a fit.
refuse_if_unlabeled_are_lost <- function(problem, caller) {
  lost <- !is_labeled(problem)
  if (!any(lost) || any(is_complete(problem$x)[lost])) return()
  fail(
    "`", caller, "` chooses among the unlabeled rows, but the fit left out all ", sum(lost),
    " of them for a missing predictor. To fill the gaps, fit with na.action = \"impute\"."
  )
}

# Python has the same rule.
are_many_lost <- function(lost, n_rows) sum(lost) >= max(10, 0.2 * n_rows)

# Names the predictors that the `lost` rows lack, the most often missing first.
left_out_for <- function(problem, lost) {
  n_gaps <- column_sums(is.na(problem$x[lost, , drop = FALSE]))
  sources <- problem$sources[utils::head(order(-n_gaps), sum(n_gaps > 0))]
  paste0(
    " left out for a missing ", quoted(unique(sources), 3), ".", advice_on_gaps(problem$blueprint)
  )
}

advice_on_gaps <- function(blueprint) {
  if (is.null(blueprint$fills)) " Pass na.action = \"impute\" to fill the gaps."
}

# The rows of the data that have no fitted value, as na.omit() and na.exclude() record them.
omitted_rows <- function(problem, na.action) {
  omitted <- which(setNames(problem$in_data & !is_fitted(problem), rownames(problem$x)))
  how <- if (identical(as_na_function(na.action), stats::na.exclude)) "exclude" else "omit"
  if (length(omitted)) structure(omitted, class = how)
}

# bs() and ns() take missing values only beside a known one, which new rows may all lack. In the
# terms that are returned, each spline of a fit gives missing values then.
with_tolerant_splines <- function(terms) {
  rewrite <- function(part) {
    if (!is.call(part)) return(part)
    if ("Boundary.knots" %in% names(part)) as.call(c(spline_or_blanks, as.list(part))) else part
  }
  structure(terms, predvars = as.call(lapply(attr(terms, "predvars"), rewrite)))
}

spline_or_blanks <- function(basis_of, x, ...) {
  if (!all(is.na(x))) return(basis_of(x, ...))
  basis_of(list(...)$Boundary.knots[1], ...)[rep(NA_integer_, length(x)), , drop = FALSE]
}
