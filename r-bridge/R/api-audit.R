#' How right are the inferred labels?
#'
#' `audit.rows()` draws unlabeled rows at random. It does not show the model's labels, which would
#' sway the person who answers. `audit()` compares their true labels with the model's
#' `transduction`; rows that were chosen in any other way prove nothing. A true label that the model
#' has no class for counts as wrong. Blank answers are counted, and left out of the figures.
#'
#' `accept()` flags the surest rows, as many as the audit can vouch for, and warns if that is none.
#' In at most 5% of random audits is less than `precision` of the flagged labels right. That is
#' about the flagged rows together, not about each row or each class. It needs `precision` and the
#' size of the audit to be chosen beforehand, and blanks that are no harder than other rows. An
#' audited row counts like any other, but is never flagged if it was found wrong.
#'
#' @inheritParams next.labels
#' @param n How many rows to draw. With one seed, a larger draw begins with the smaller.
#' @param random.state A seed, in place of one drawn from R's generator.
#' @param labels The table of `audit.rows()` with the true labels in a column `label`, or those
#'   labels named by row.
#' @param x A result of `audit()`.
#' @param precision The share of the flagged labels that must be right.
#' @param ... For `plot()`, graphical parameters.
#' @return `audit.rows()` gives a data frame with the rows' names, and their positions in `row`.
#'   `accept()` gives a flag for each entry of `transduction`. `audit()` gives a list that prints
#'   in plain words, and plots the precision of the surest rows against their share. Its figures
#'   are fractions, each an `estimate` with a 95% interval from `low` to `high`:
#' \item{accuracy}{The share of the inferred labels that is right.}
#' \item{gain}{That less the plain SVM's, on the same rows.}
#' \item{shares}{A data frame of each class's true share of the unlabeled rows.}
#' \item{n.audited, n.blank}{How many rows were answered, and how many were not.}
#' @examples
#' few <- iris
#' few$Species[-c(1:5, 51:55, 101:105)] <- NA
#' model <- s4vm(Species ~ ., data = few)
#' checked <- audit.rows(model, few, n = 80)
#' checked$label <- iris$Species[checked$row]
#' result <- audit(model, few, checked)
#' result
#' table(accept(result, precision = 0.8))
#' plot(result, precision = 0.8)
#' @export
audit <- function(model, data, labels, y = NULL, unlabeled = NULL, weights = NULL) {
  given <- read_advised("audit", model, data, y, unlabeled, weights)
  evidence <- list(answers = read_answers(labels, given), inferred = inferred_of(given))
  result <- do.call(ask_python, c("audit", evidence))
  result$shares <- data.frame(result$shares, row.names = result$classes)
  result$classes <- NULL
  result$evidence <- evidence
  result$unlabeled <- !is.na(given$model$transduction)
  structure(result, class = "s4vm_audit")
}

#' @rdname audit
#' @export audit.rows
audit.rows <- function(model, data, n = 200, y = NULL, unlabeled = NULL, weights = NULL,
                       random.state = NULL) {
  given <- read_advised("audit.rows", model, data, y, unlabeled, weights)
  drawn <- ask_python(
    "audit_rows", n_rows = length(given$inferred), n = read_option(n, "n"),
    options = with_seed(read_options(random.state = random.state))
  )
  advice_table(given$problem, given$inferred[drawn$places + 1])
}

#' @rdname audit
#' @export
accept <- function(x, precision = 0.95) {
  if (!inherits(x, "s4vm_audit")) fail("`x` must come from audit().")
  precision <- list(precision = read_option(precision, "precision"))
  replace(x$unlabeled, x$unlabeled, do.call(ask_python, c("accept", precision, x$evidence))$flags)
}

#' @export
print.s4vm_audit <- function(x, ...) {
  writeLines(x$report)
  invisible(x)
}

#' @export
summary.s4vm_audit <- function(object, ...) object

#' @rdname audit
#' @export
plot.s4vm_audit <- function(x, precision = 0.95, ...) {
  accepted <- mean(suppressWarnings(accept(x, precision))[x$unlabeled])
  call_with(graphics::plot, list(...), list(
    x = x$curve$share, y = x$curve$precision, type = "s", col = class_colours(1), las = 1,
    xlim = 0:1, ylim = range(x$curve$precision, precision), ylab = "precision in the audit",
    xlab = sprintf("rows accepted, surest first (shaded: %.0f%% can be)", 100 * accepted)
  ))
  graphics::rect(0, -1, accepted, 2, col = "#009E7326", border = NA)
  graphics::abline(h = precision, lty = 2, col = "grey35")
  invisible(x)
}

# The answers as text, with their places among the inferred rows.
read_answers <- function(labels, given) {
  if (setequal(setdiff(names(labels), "from"), c("row", "label", "score"))) {
    fail(
      "`labels` is a table of next.labels(), whose rows are not random and so prove nothing. ",
      "Draw them with audit.rows()."
    )
  }
  if (is.data.frame(labels) && all(c("row", "label") %in% names(labels))) {
    keys <- given$inferred
    labels <- setNames(labels$label, as.integer(labels$row))
  } else if (is.atomic(labels) && !is.null(names(labels))) {
    keys <- rownames(given$problem$x)[given$inferred]
  } else {
    fail("`labels` must be the table of audit.rows() with a column `label`, or be named by row.")
  }
  refuse <- function(is_odd, why) if (any(is_odd)) fail(why, quoted(names(labels)[is_odd]), ".")
  refuse(
    !names(labels) %in% keys,
    "`labels` names a row that is not one of the unlabeled rows that got a label: "
  )
  refuse(
    names(labels) %in% keys[duplicated(keys)],
    "Pass the table of audit.rows() as `labels`, since several unlabeled rows have the name "
  )
  refuse(duplicated(names(labels)), "`labels` names a row twice: ")
  answers <- unmarked(labels, given$model$marker)
  answers <- replace(as.character(answers), is.na(answers) | is.na(as.character(answers)), "")
  list(places = match(names(labels), keys) - 1, labels = answers)
}
