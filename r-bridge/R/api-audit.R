#' How right are the inferred labels?
#'
#' A fit cannot know how many of its labels are right. An *audit* finds out, from a person's labels
#' for a random sample of the rows. Audit once the model is final.
#'
#' `audit.rows()` draws unlabeled rows at random. It does not show the model's labels, which would
#' sway the person who answers. `audit()` compares their true labels with the model's inferred
#' ones, or with its predictions for `newdata`. Any other random sample will do too; rows
#' that cannot be one get a warning, and then nothing is accepted. A true label that the model has
#' no class for counts as wrong. Blank answers are counted, and left out of the figures.
#'
#' `accept()` flags the surest rows, as many as the audit can vouch for, and warns if that is none.
#' In at most 5% of random audits is less than `precision` of the flagged labels right. That is
#' about the flagged rows together or, with `by.class`, about those of every label apart. It needs
#' these arguments and the size of the audit to be chosen beforehand, and blanks that are no harder
#' than other rows. An audited row is never flagged if it was found wrong.
#'
#' The flags are for the unlabeled rows only. To pick rows of `data`, use the column `accepted` of
#' `label.table(model, data, audit = )`, which has an entry for every row.
#'
#' @inheritParams next.labels
#' @param newdata Another table, to audit `predict()` on it. Pass the same one, in the same order,
#'   to `audit.rows()`, `audit()` and [label.table()]. Then `data` may be left out.
#' @param unseen For `newdata`, as in [predict.s4vm()].
#' @param n How many rows to draw. With one seed, a larger draw holds the smaller.
#' @param random.state A seed, in place of one drawn from R's generator.
#' @param by.class For `audit.rows()`, whether to spread the rows evenly over the inferred labels,
#'   so that a rare one is checked too. For `accept()`, whether to vouch for each label apart.
#' @param labels The table of `audit.rows()` with the true labels in a column `label`, or those
#'   labels named by row.
#' @param x A result of `audit()`.
#' @param precision The share of the flagged labels that must be right.
#' @param ... For `plot()`, graphical parameters.
#' @return `audit.rows()` gives a data frame with the rows' names, and their positions in `row`.
#'   `accept()` gives a flag for each entry of `transduction`, or each row of `newdata`. `audit()`
#'   gives a list that prints in plain words, and plots the precision of the surest rows against
#'   their share. Its figures are fractions, each an `estimate` with a 95% interval from `low` to
#'   `high`:
#' \item{accuracy, balanced.accuracy}{The share of the inferred labels that is right, and the mean
#'   of the classes' recalls.}
#' \item{gain, balanced.gain}{Those less the plain SVM's, on the same rows.}
#' \item{shares}{A data frame of each class's true share of the unlabeled rows.}
#' \item{by.class}{A data frame of each class's `precision` and `recall`, with the ends of their
#'   intervals. An estimate that rests on no row is missing.}
#' \item{n.audited, n.blank}{How many rows were answered, and how many were not.}
#' \item{is.random}{`FALSE` if the rows cannot be a random sample.}
#' @seealso [label.table()], [tidy.s4vm_audit()]
#' @examplesIf interactive() || s4vm_ready()
#' few <- iris
#' few$Species[-c(1:5, 51:55, 101:105)] <- NA
#' model <- s4vm(Species ~ ., data = few)
#' checked <- audit.rows(model, few, n = 80)
#' checked$label <- iris$Species[checked$row]
#' result <- audit(model, few, checked)
#' result
#' plot(result, precision = 0.8)
#' delivered <- label.table(model, few, audit = result, precision = 0.8)
#' table(delivered$source, delivered$accepted)
#' @export
audit <- function(model, data, labels, y = NULL, unlabeled = NULL, weights = NULL, newdata = NULL,
                  unseen = "error") {
  if (missing(labels)) fail("Pass the answers as `labels`; without `data`, do so by name.")
  rows <- read_labeled("audit", model, data, y, unlabeled, weights, newdata, unseen)
  if (!length(rows$inferred)) fail("The model inferred no label, so there is nothing to audit.")
  inferred <- rows$infer()
  answers <- c(read_answers(labels, rows, inferred), list(asked = rows$asked()))
  evidence <- list(answers = answers, inferred = inferred)
  new_audit(do.call(ask_python, c("audit", evidence)), evidence, rows$is_inferred)
}

# `unlabeled` has a flag for each row without a given label: whether the model inferred one.
new_audit <- function(described, evidence, unlabeled) {
  for (name in c("shares", "by.class")) {
    described[[name]] <- data.frame(described[[name]], row.names = described$classes)
  }
  described$classes <- NULL
  structure(c(described, list(evidence = evidence, unlabeled = unlabeled)), class = "s4vm_audit")
}

#' @rdname audit
#' @export audit.rows
audit.rows <- function(model, data, n = 200, y = NULL, unlabeled = NULL, weights = NULL,
                       random.state = NULL, by.class = FALSE, newdata = NULL, unseen = "error") {
  rows <- read_labeled("audit.rows", model, data, y, unlabeled, weights, newdata, unseen)
  # A simple draw needs only the number of the labels.
  labels <- if (isTRUE(by.class)) rows$labels() else numeric(length(rows$inferred))
  drawn <- ask_python(
    "audit_rows", labels = labels,
    n = read_option(n, "n"), by_class = read_option(by.class, "by.class"),
    options = with_seed(read_options(random.state = random.state))
  )
  advice_table(rows, rows$inferred[drawn$places + 1])
}

#' @rdname audit
#' @export
accept <- function(x, precision = 0.95, by.class = FALSE) {
  if (!inherits(x, "s4vm_audit")) fail("`x` must come from audit().")
  replace(x$unlabeled, x$unlabeled, accepted_rows(x, precision, by.class))
}

# A flag for each inferred row.
accepted_rows <- function(audit, precision, by.class) {
  wanted <- list(
    precision = read_option(precision, "precision"), by_class = read_option(by.class, "by.class")
  )
  do.call(ask_python, c("accept", wanted, audit$evidence))$flags
}

# The table of label.table() with what the audit found in its `rows`, whose labels are `inferred`.
with_audit <- function(table, rows, inferred, audit, precision, by.class) {
  if (!inherits(audit, "s4vm_audit")) fail("`audit` must come from audit().")
  audited <- audit$evidence$inferred
  if (!identical(as.numeric(audited$labels), as.numeric(inferred$labels))) {
    fail("`audit` is of other labels than these. Pass the model and the rows that were audited.")
  }
  flags <- accepted_rows(audit, precision, by.class)
  audit <- upgraded_audit(audit)
  answered <- rows$inferred[audit$answered$places + 1]
  levels(table$label) <- rownames(audit$shares)
  levels(table$source) <- c(levels(table$source), "audited")
  table[answered, c("label", "source", "changed", "probability")] <- list(
    levels(table$label)[audit$answered$codes + 1], "audited", FALSE, NA_real_
  )
  table$accepted <- table$source %in% c("given", "audited")
  table$accepted[rows$inferred[flags]] <- TRUE
  table
}

# An audit that an earlier release made lacks some figures, but has the evidence for them.
upgraded_audit <- function(audit) {
  if (!is.null(audit$answered)) return(audit)
  described <- suppressWarnings(do.call(ask_python, c("audit", audit$evidence)))
  new_audit(described, audit$evidence, audit$unlabeled)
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

# The columns that only a table of advice has, and what makes it. Python's answers.py has the same.
advice_marks <- c(
  suggested = "suspect.labels", score = "next.labels", from = "next.labels", source = "label.table",
  changed = "label.table", probability = "label.table", unfamiliar = "label.table",
  accepted = "label.table"
)
# Users often have columns of these names too, so they mark advice only by these values.
marking_values <- list(source = c("inferred", "audited"), from = c("data", "unlabeled"))

# The answers as text, with their places among the inferred rows.
read_answers <- function(labels, rows, inferred) {
  is_table <- is.list(labels) || inherits(labels, "ArrowTabular")
  if (is_table) labels <- as_table(labels)
  marks <- if (is_table) marks_of(labels)
  # The model's variables may have been joined to the table, so their names mark no advice.
  refuse_advice(setdiff(marks, c(names(rows$model$prototype), rows$model$columns)))
  if (is_table && all(c("row", "label") %in% names(labels))) {
    keys <- rows$inferred
    labels <- setNames(labels$label, as.integer(as.character(labels$row)))
  } else if (is.atomic(labels) && !is.null(names(labels))) {
    keys <- rownames(rows$x)[rows$inferred]
  } else {
    fail("`labels` must be the table of audit.rows() with a column `label`, or be named by row.")
  }
  places <- places_among(keys, names(labels))
  answers <- unmarked(labels, rows$model$marker)
  answers <- replace(as.character(answers), is.na(answers) | is.na(as.character(answers)), "")
  # Such a name does mark advice if every answer is the model's own.
  if (identical(answers, inferred$levels[inferred$labels[places] + 1])) refuse_advice(marks)
  list(places = places - 1, labels = answers)
}

marks_of <- function(table) {
  is_marked <- function(name) {
    !name %in% names(marking_values) || any(table[[name]] %in% marking_values[[name]])
  }
  Filter(is_marked, intersect(names(advice_marks), names(table)))
}

refuse_advice <- function(marks) {
  if (!length(marks)) return()
  fail(
    "`labels` is a table of ", advice_marks[[marks[1]]], "(), whose rows are not random and whose ",
    "labels are the model's own, so it proves nothing. Draw the rows with audit.rows(), and put ",
    "the answers in a column `label`. If the column ", quoted(marks[1]), " is your own, drop it."
  )
}

# Where each of the `asked` rows is among the `keys` of the inferred ones.
places_among <- function(keys, asked) {
  refuse <- function(is_odd, why, ...) if (any(is_odd)) fail(why, quoted(asked[is_odd]), ".", ...)
  refuse(
    !asked %in% keys,
    "`labels` names a row that is not one of the unlabeled rows that got a label: ",
    " Rows that were drawn from `newdata` need the same `newdata` here."
  )
  refuse(
    asked %in% keys[duplicated(keys)],
    "Pass the table of audit.rows() as `labels`, since several unlabeled rows have the name "
  )
  refuse(duplicated(asked), "`labels` names a row twice: ")
  match(asked, keys)
}
