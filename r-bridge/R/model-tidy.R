#' Tidy a fitted model
#'
#' Methods for `tidy()`, `glance()` and `augment()`, which \pkg{generics}, \pkg{broom} and
#' \pkg{tidymodels} export.
#'
#' @param x A model from [s4vm()].
#' @param data,newdata,new_data The rows to predict, under any of these names.
#' @param ... For `augment()`, `unseen` of [predict.s4vm()].
#' @return A tibble.
#' \item{tidy}{For a model that has [coef.s4vm()], each `term` and its `estimate`. Otherwise each
#'   `class`, with its `n.support` vectors, and the `n.inferred` unlabeled rows that were given it,
#'   `n.changed` of them against the plain SVM. A model without classes has one row.}
#' \item{glance}{One row: the settings, the fields of `safety`, and the result of `cross`.}
#' \item{augment}{The rows with `.pred_class` or `.pred`, and any probabilities as `.pred_<class>`.}
#' @examplesIf requireNamespace("generics", quietly = TRUE) && (interactive() || s4vm_ready())
#' generics::glance(s4vm(Species ~ ., iris, cross = 3))
#' @exportS3Method generics::tidy
tidy.s4vm <- function(x, ...) {
  x <- upgraded(x)
  if (has_hyperplane(x)) return(as_tibble(term = names(coef(x)), estimate = coef(x)))
  if (is.null(x$levels)) return(as_tibble(n.support = x$tot.nSV))
  count <- function(codes) tabulate(codes, length(x$levels))
  inferred <- as.integer(x$transduction)
  as_tibble(
    class = factor(x$levels, x$levels), n.support = count(rep(x$labels, x$nSV)),
    n.inferred = count(inferred),
    n.changed = count(inferred[inferred != as.integer(x$baseline$transduction)])
  )
}

#' @rdname tidy.s4vm
#' @exportS3Method generics::glance
glance.s4vm <- function(x, ...) {
  x <- upgraded(x)
  as_tibble(
    type = type_of(x), kernel = svm_kernels[x$kernel + 1], cost = x$cost, gamma = x$gamma,
    n.support = x$tot.nSV, n.unlabeled = length(x$transduction),
    x$safety[c("n.changed", "worst.case.gain", "fell.back")],
    tot.accuracy = c(x$tot.accuracy, NA_real_)[1], tot.MSE = c(x$tot.MSE, NA_real_)[1]
  )
}

#' @rdname tidy.s4vm
#' @exportS3Method generics::augment
augment.s4vm <- function(x, data = NULL, newdata = data, new_data = newdata, ...) {
  x <- model_with_rows(x, !is.null(new_data))
  rows <- as_table(new_data)
  rows[[if (is.null(x$levels)) ".pred" else ".pred_class"]] <- unname(predict(x, new_data, ...))
  if (has_probabilities(x) && !is.null(x$levels)) {
    rows[paste0(".pred_", x$levels)] <- as.data.frame(predict(x, new_data, ..., type = "prob"))
  }
  as_tibble(rows)
}

#' Tidy an audit
#'
#' @param x A result of [audit()].
#' @param ... Ignored.
#' @return A tibble with a row for each figure: its `term`, its `class` if it has one, its
#'   `estimate`, and the ends `conf.low` and `conf.high` of its 95% interval. The terms are
#'   `accuracy`, `gain`, `balanced.accuracy` and `balanced.gain`, and then each class's `share`,
#'   `precision` and `recall`.
#' @examplesIf requireNamespace("generics", quietly = TRUE) && (interactive() || s4vm_ready())
#' few <- iris
#' few$Species[-c(1:5, 51:55, 101:105)] <- NA
#' model <- s4vm(Species ~ ., data = few)
#' checked <- transform(audit.rows(model, few, n = 60), label = iris$Species[row])
#' generics::tidy(audit(model, few, checked))
#' @exportS3Method generics::tidy
tidy.s4vm_audit <- function(x, ...) {
  x <- upgraded_audit(x)
  terms <- c("accuracy", "guess.accuracy", "gain", "balanced.accuracy", "balanced.gain")
  overall <- Filter(length, x[terms])
  of_classes <- list(share = x$shares, precision = x$by.class[1:3], recall = x$by.class[4:6])
  figures <- lapply(c(overall, of_classes), function(figure) unname(as.matrix(data.frame(figure))))
  ends <- do.call(rbind, figures)
  classes <- rownames(x$shares)
  as_tibble(
    term = rep(names(figures), vapply(figures, nrow, 1L)),
    class = factor(c(rep(NA, length(overall)), rep(classes, length(of_classes))), classes),
    estimate = ends[, 1], conf.low = ends[, 2], conf.high = ends[, 3]
  )
}

as_tibble <- function(...) {
  table <- data.frame(..., row.names = NULL, check.names = FALSE)
  structure(table, class = c("tbl_df", "tbl", "data.frame"))
}
