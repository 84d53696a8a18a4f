# The SVM's decision values by matrix products, for where e1071's are too slow.

# e1071 names the pairs of classes in a time that grows with the square of their number: for 300
# classes, many seconds at every call.
has_many_classes <- function(model) model$nclasses > 100

# The positions of each pair's `first` and `second` class in libsvm's order, and e1071's `names`.
class_pairs <- function(classes) {
  n_later <- rev(seq_along(classes)) - 1
  first <- rep(seq_along(classes), n_later)
  second <- sequence(n_later, seq_along(classes) + 1)
  list(first = first, second = second, names = paste0(classes[first], "/", classes[second]))
}

# The SVM's values for scaled `rows`, with a column for each pair.
pair_values <- function(model, rows) {
  kernel <- kernel_between(model, rows, support_vectors(model))
  class_of_vector <- rep(seq_len(model$nclasses), model$nSV)
  # For each class in turn, what its support vectors say against each of the other classes.
  parts <- do.call(cbind, lapply(seq_len(model$nclasses), function(class) {
    vectors <- class_of_vector == class
    kernel[, vectors, drop = FALSE] %*% model$coefs[vectors, , drop = FALSE]
  }))
  part <- function(class, other) {
    parts[, (class - 1) * (model$nclasses - 1) + other - (other > class), drop = FALSE]
  }
  pairs <- class_pairs(model$levels[model$labels])
  values <- part(pairs$first, pairs$second) + part(pairs$second, pairs$first)
  `colnames<-`(values - rep(model$rho, each = nrow(rows)), pairs$names)
}

# Each row's position in the model's `labels`. A tie goes to the earlier class, as in libsvm.
voted_classes <- function(model, rows) {
  pairs <- class_pairs(model$labels)
  first_wins <- t(unname(pair_values(model, rows)) > 0)
  votes <- rowsum(rbind(first_wins, !first_wins) + 0, c(pairs$first, pairs$second))
  max.col(t(votes), "first")
}

kernel_between <- function(model, a, b) {
  switch(svm_kernels[model$kernel + 1],
    linear = products(a, b),
    polynomial = (model$gamma * products(a, b) + model$coef0)^model$degree,
    radial = exp(-model$gamma * abs(squared_distances(a, b))),
    sigmoid = tanh(model$gamma * products(a, b) + model$coef0)
  )
}
