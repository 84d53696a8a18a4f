# The committee's answers for new rows. A model's `surrogate` is a kernel ridge regression that
# stands in for the committee. s4vm_formula/_method/predictors/ describes its fields, and computes
# the same. Logits have a column for each of the model's `labels`, and `classes` count those.

# As LIFT_BELOW and LIFT_ABOVE in s4vm_formula/_method/constants.py.
lift_below <- 0.1
lift_above <- 1.5

# Otherwise the model's SVM predicts, and a surrogate only gives probabilities.
predicts_by_committee <- function(model) !is.null(model[["surrogate"]][["margin"]])

refuse_committee <- function(model, consequence) {
  if (!predicts_by_committee(model)) return()
  if (has_guessing(model)) fail("A model from guesses has no SVM, so ", consequence, ".")
  fail(
    "The committee predicts for this model, so ", consequence, ". Fit it again with `predictor` ",
    "set to \"svm\"."
  )
}

has_probabilities <- function(model) {
  model$compprob || (!is.null(model[["surrogate"]]) && !is_unmeasured(model))
}

# What e1071 would give for these scaled `rows`.
predict_by_committee <- function(model, rows, decision.values, probability) {
  unguarded <- surrogate_logits(model$surrogate, rows)
  classes <- max.col(unguarded, "first")
  # Where one class is far ahead, no lift reaches the SVM's class, whichever that is.
  top <- cbind(seq_along(classes), classes)
  lead <- unguarded[top] - row_maxima(replace(unguarded, top, -Inf))
  close <- which(lead <= lift_above * model$surrogate$margin)
  if (length(close)) classes[close] <- voted_classes(model, rows[close, , drop = FALSE])
  predict_guarded(model, unguarded, classes, decision.values, probability)
}

# Each row's class among `classes` stands unless another clearly leads. A row may have NA.
predict_guarded <- function(model, unguarded, classes, decision.values, probability) {
  colnames(unguarded) <- model$levels[model$labels]
  logits <- unguarded
  known <- which(!is.na(classes))
  logits[known, ] <- guarded_logits(
    logits[known, , drop = FALSE], classes[known], model$surrogate$margin
  )
  structure(
    factor(colnames(logits)[max.col(logits, "first")], model$levels),
    decision.values = if (decision.values) log_odds(logits),
    probabilities = if (probability) true_shares(model$surrogate, logits, unguarded)
  )
}

# The surrogate's probabilities of these scaled `rows`, which have the classes `by_svm`.
shares_beside_svm <- function(model, rows, by_svm) {
  surrogate <- model$surrogate
  logits <- `colnames<-`(surrogate_logits(surrogate, rows), model$levels[model$labels])
  classes <- match(as.integer(by_svm), model$labels)
  true_shares(surrogate, if (surrogate$follows.svm) levelled_logits(logits, classes) else logits,
              logits)
}

# Where weights have tilted the `logits`, the probabilities still describe the population.
true_shares <- function(surrogate, logits, unguarded) {
  if (is.null(surrogate$untilt)) return(softmax(logits))
  softmax(unguarded + rep(surrogate$untilt, each = nrow(logits)))
}

surrogate_logits <- function(surrogate, rows) {
  if (!is.null(surrogate$features)) rows <- as_features(rows, surrogate$features)
  landmarks <- if (is.list(surrogate$rows)) from_cells(surrogate$rows) else surrogate$rows
  sums <- if (surrogate$reach) {
    weighted_likeness(distance_factors(rows, landmarks), surrogate$reach, surrogate$weights)
  } else {
    products(rows, landmarks) %*% surrogate$weights
  }
  sums + rep(surrogate$biases, each = nrow(rows))
}

# Large temporaries would set off R's full garbage collection.
most_likeness_cells <- 2^17

weighted_likeness <- function(factors, reach, weights) {
  rows <- seq_len(nrow(factors$left))
  right <- transposed(factors$right) / reach^2
  runs <- split(rows, (rows - 1L) %/% as.integer(ceiling(most_likeness_cells / nrow(weights))))
  do.call(rbind, lapply(unname(runs), function(run) {
    # In one expression, each step reuses the memory of the last. Rounding can pass 0.
    exp(-sqrt(abs(as.matrix(factors$left[run, , drop = FALSE] %*% right)))) %*% weights
  }))
}

# Some columns, each times its weight. The first ones become ranks, which are sums of ramps.
as_features <- function(rows, features) {
  values <- as.matrix(rows[, features$columns + 1, drop = FALSE])
  ranks <- rank_curves(features$middles, features$slopes)
  for (j in seq_len(ncol(features$middles))) {
    curve <- stats::approx(ranks$x[j, ], ranks$y[j, ], values[, j], rule = 2, ties = "ordered")
    values[, j] <- curve$y
  }
  values * rep(features$weights, each = nrow(values))
}

# A sum of ramps is straight between their ends. Each column gets a row of such points, in order.
rank_curves <- function(middles, slopes) {
  # Tied values lie at the middle of a ramp so steep that rounding its ends would move their rank.
  points <- rbind(middles - 1 / slopes, middles, middles + 1 / slopes)
  x <- t(array(points[order(col(points), points)], dim(points)))
  y <- 0 * x
  for (ramp in seq_len(nrow(middles))) {
    y <- y + within_bounds((x - middles[ramp, ]) * slopes[ramp, ], c(-1, 1))
  }
  list(x = x, y = y)
}

# The SVM's class is lifted so that it leads, unless another class leads it by the `margin`. The
# lift tapers off to both sides, so that clear rows keep their probabilities.
guarded_logits <- function(logits, classes, margin) {
  if (margin == 0) return(logits)
  kept <- cbind(seq_along(classes), classes)
  rivals_lead <- row_maxima(replace(logits, kept, -Inf)) - logits[kept]
  knots <- c(-min(margin, lift_below), margin, lift_above * margin)
  lift <- stats::approx(knots, c(0, margin, 0), rivals_lead, rule = 2)$y
  replace(logits, kept, logits[kept] + lift)
}

# Where the SVM's class does not lead, it is levelled with the leader.
levelled_logits <- function(logits, classes) {
  chosen <- cbind(seq_along(classes), classes)
  level <- (logits[chosen] + row_maxima(logits)) / 2
  # A trace of the old lead keeps the levelled rows in their order.
  replace(pmin(logits, level), chosen, level + 1e-6 / (1 + level - logits[chosen]))
}

# A column for each pair of classes.
log_odds <- function(logits) {
  pairs <- class_pairs(colnames(logits))
  values <- logits[, pairs$first, drop = FALSE] - logits[, pairs$second, drop = FALSE]
  `colnames<-`(values, pairs$names)
}

softmax <- function(logits) {
  odds <- exp(logits - row_maxima(logits))
  odds / rowSums(odds)
}

row_maxima <- function(x) x[cbind(seq_len(nrow(x)), max.col(x, "first"))]

squared_distances <- function(a, b) do.call(products, unname(distance_factors(a, b)))

# Two matrices whose rows' products are the squared distances. Moving the origin among the rows
# keeps the digits that the subtraction would cancel.
distance_factors <- function(a, b) {
  origin <- b[1, ] * (column_sums(b != 0) == nrow(b))
  a <- moved(a, origin)
  b <- moved(b, origin)
  list(left = cbind(a, row_sums(a^2), 1), right = cbind(-2 * b, 1, row_sums(b^2)))
}

# Sparse rows stay sparse.
moved <- function(x, origin) {
  if (!is_sparse(x)) return(x - rep(origin, each = nrow(x)))
  columns <- which(origin != 0)
  x[, columns] <- x[, columns] - rep(origin[columns], each = nrow(x))
  x
}

products <- function(a, b) as.matrix(a %*% transposed(b))

transposed <- function(x) if (is_sparse(x)) Matrix::t(x) else t(x)
