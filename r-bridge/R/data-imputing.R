# A value for a cell that has none, from its row's other predictors. Python learns the blueprint's
# `imputer`, whose fields s4vm_formula/_tables/design/imputing.py describes, and R applies it.
#
# A variable's blank rows are its attribute `ignored` if it has levels, and else `blank`.

guess_digits <- 6

# From the complete ones among the `rows`, whose response is `y`. The flags say which variables
# have levels, and which are numbers that may be guessed.
learn_imputer <- function(variables, is_factor, is_number, rows, y) {
  if (!any(is_factor | is_number)) return(NULL)
  rows <- rows[do.call(stats::complete.cases, unname(variables))[rows]]
  has_blanks <- vapply(variables, function(variable) any(blank_rows(variable) %in% rows), TRUE)
  planned_imputer(
    vapply(variables, count_features, 1), is_factor, is_number, has_blanks, y[rows],
    function(sample, inputs) features_of(variables[inputs], rows[sample])
  )
}

# The same where each predictor is a column of `x`.
learn_number_imputer <- function(x, y) {
  if (is_sparse(x)) return(NULL)
  is_number <- rep(TRUE, ncol(x))
  planned_imputer(
    rep(1, ncol(x)), !is_number, is_number, colSums(is.na(x)) > 0, y,
    function(sample, inputs) x[sample, inputs, drop = FALSE]
  )
}

planned_imputer <- function(widths, is_factor, is_number, has_blanks, y, features) {
  plan <- ask_python(
    "plan_imputer", widths = widths, is_factor = is_factor, is_number = is_number,
    has_blanks = has_blanks, y = y
  )
  if (!plan$n.targets) return(NULL)
  ask_python(
    "learn_imputer", inputs = plan$inputs, widths = widths[plan$inputs + 1],
    n_targets = plan$n.targets, features = features(plan$rows + 1, plan$inputs + 1)
  )$imputer
}

estimates_of <- function(imputer, features) {
  finite <- function(values) replace(values, !is.finite(values), 0)
  offsets <- finite(finite(sweep(features, 2, imputer$center)) %*% imputer$weights)
  sweep(offsets, 2, imputer$center[seq_len(ncol(offsets))], "+")
}

within_bounds <- function(values, bounds) pmin(pmax(values, bounds[1]), bounds[2])

with_imputed_cells <- function(variables, imputer) {
  if (is.null(imputer)) return(variables)
  inputs <- imputer$inputs + 1
  owner <- rep(inputs, vapply(variables[inputs], count_features, 1))[seq_len(ncol(imputer$weights))]
  rows <- unique(unlist(lapply(variables[unique(owner)], blank_rows)))
  if (!length(rows)) return(variables)
  found <- estimates_of(imputer, features_of(variables[inputs], rows))
  for (i in Filter(function(i) length(blank_rows(variables[[i]])), unique(owner))) {
    blank <- blank_rows(variables[[i]])
    own <- found[match(blank, rows), owner == i, drop = FALSE]
    guesses <- if (is.null(attr(variables[[i]], "ignored"))) {
      within_bounds(own, imputer$bounds[, owner == i])
    } else {
      max.col(round(own, guess_digits), ties.method = "first")
    }
    cells <- replace(unclass(variables[[i]]), blank, guesses)
    variables[[i]] <- structure(with_cells(variables[[i]], cells), ignored = NULL)
  }
  variables
}

# The same where each predictor is a column of `x`.
with_guessed_numbers <- function(x, imputer) {
  if (is.null(imputer) || !anyNA(x)) return(x)
  inputs <- imputer$inputs + 1
  rows <- which(!is_complete(x))
  found <- estimates_of(imputer, as.matrix(x[rows, inputs, drop = FALSE]))
  for (j in seq_len(ncol(found))) {
    lacks <- is.na(x[rows, inputs[j]])
    x[rows[lacks], inputs[j]] <- within_bounds(found[lacks, j], imputer$bounds[, j])
  }
  x
}

blank_rows <- function(variable) c(attr(variable, "ignored"), attr(variable, "blank"))

is_truth <- function(variable) is.logical(variable) && is.null(dim(variable))

# Blanks are filled before any tuning, so the scores of a tuned text do not count.
count_features <- function(variable) {
  if (is.factor(variable)) return(nlevels(variable))
  if (is_truth(variable)) 2 else NCOL(variable) - sum(attr(variable, "n.scores"))
}

# An indicator for every level, and numbers as they are. A blank is NA.
features_of <- function(variables, rows) {
  do.call(cbind, lapply(unname(variables), function(variable) {
    block <- as.matrix(unclass(variable))[rows, , drop = FALSE] + 0
    if (is.factor(variable) || is_truth(variable)) {
      block <- outer(c(block) + is_truth(variable), seq_len(count_features(variable)), "==") + 0
    }
    block[rows %in% blank_rows(variable), ] <- NA
    block[, seq_len(count_features(variable)), drop = FALSE]
  }))
}
