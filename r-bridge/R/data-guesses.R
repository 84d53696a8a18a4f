# A level for a row that has none, from its other predictors. Python learns the blueprint's
# `guesser`, whose fields s4vm_formula/_tables/design/guessing.py describes, and R applies it.

guess_digits <- 6

# From the complete ones among the `rows`. `leveled` names the variables that have levels.
learn_guesser <- function(variables, leveled, rows) {
  is_factor <- names(variables) %in% leveled | vapply(variables, is_truth, TRUE)
  if (!any(is_factor)) return(NULL)
  rows <- rows[do.call(stats::complete.cases, unname(variables))[rows]]
  widths <- vapply(variables, count_features, 1)
  plan <- ask_python("plan_guesser", widths = widths, is_factor = is_factor, n_rows = length(rows))
  if (!plan$n.levels) return(NULL)
  ask_python(
    "learn_guesser", inputs = plan$inputs, widths = widths[plan$inputs + 1],
    n_levels = plan$n.levels, features = features_of(variables[plan$inputs + 1], rows[plan$rows + 1])
  )$guesser
}

with_guessed_levels <- function(variables, guesser) {
  if (is.null(guesser)) return(variables)
  inputs <- guesser$inputs + 1
  owner <- rep(inputs, vapply(variables[inputs], count_features, 1))[seq_len(ncol(guesser$weights))]
  rows <- unique(unlist(lapply(variables[unique(owner)], attr, "ignored")))
  if (!length(rows)) return(variables)
  centered <- sweep(features_of(variables[inputs], rows), 2, guesser$center)
  centered[!is.finite(centered)] <- 0
  scores <- sweep(centered %*% guesser$weights, 2, guesser$center[seq_along(owner)], "+")
  for (i in unique(owner)) {
    ignored <- attr(variables[[i]], "ignored")
    if (!length(ignored)) next
    own <- round(scores[match(ignored, rows), owner == i, drop = FALSE], guess_digits)
    codes <- replace(unclass(variables[[i]]), ignored, max.col(own, ties.method = "first"))
    variables[[i]] <- structure(with_cells(variables[[i]], codes), ignored = NULL)
  }
  variables
}

is_truth <- function(variable) is.logical(variable) && is.null(dim(variable))

count_features <- function(variable) {
  if (is.factor(variable)) nlevels(variable) else if (is_truth(variable)) 2 else NCOL(variable)
}

# An indicator for every level, which is NA where the level is not known, and numbers as they are.
features_of <- function(variables, rows) {
  do.call(cbind, lapply(unname(variables), function(variable) {
    block <- as.matrix(unclass(variable))[rows, , drop = FALSE] + 0
    if (is.factor(variable) || is_truth(variable)) {
      block <- outer(c(block) + is_truth(variable), seq_len(count_features(variable)), "==") + 0
    }
    block[rows %in% attr(variable, "ignored"), ] <- NA
    block
  }))
}
