#' How right are the inferred labels?
#'
#' A fit cannot know how many of its labels are right. An *audit* finds out, from a person's labels
#' for a random sample of the rows. Audit once the model is final.
#'
#' `audit.rows()` draws unlabeled rows at random. It does not show the model's labels, which would
#' sway the person who answers. `audit()` compares their true labels with the model's inferred
#' ones, or with its predictions for `newdata`. Any other random sample will do too; rows
#' that cannot be one get a warning, and then nothing is accepted. A true label that the model has
#' no class for counts as wrong. Keep a row that the auditor skipped, with a blank or "?": it may
#' be a hard one, so it counts against the labels in each interval's lower end and in accepting, and
#' for them in the upper end.
#'
#' `accept()` flags the surest rows, as many as the audit can vouch for, and warns if that is none.
#' In at most 5% of random audits is less than `precision` of the flagged labels right. That is
#' about the flagged rows together or, with `by.class`, about those of every label apart. It needs
#' these arguments and the size of the audit to be chosen beforehand. An audited row is never
#' flagged if it was found wrong or left blank.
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
#'   `accept()` gives a flag for each row of `data`, which is `FALSE` where the label was given. If
#'   the audited rows are those of `newdata` or `unlabeled`, it is for each row of that table.
#'   `audit()` gives a list that prints in plain words, and plots the precision of the surest rows
#'   against their share. Its figures are fractions, each an `estimate` with a 95% interval from
#'   `low` to `high`:
#' \item{accuracy, balanced.accuracy}{The share of the inferred labels that is right, and the mean
#'   of the classes' recalls.}
#' \item{gain, balanced.gain}{Those less the plain SVM's, on the same rows.}
#' \item{shares}{A data frame of each class's true share of the unlabeled rows.}
#' \item{by.class}{A data frame of each class's `precision` and `recall`, with the ends of their
#'   intervals. An estimate that rests on no row is missing.}
#' \item{n.audited, n.blank}{How many rows were answered, and how many were not.}
#' \item{is.random}{`FALSE` if the rows cannot be a random sample.}
#' @seealso [label.table()], [shares.by()], [tidy.s4vm_audit()]
#' @examplesIf interactive() || s4vm_ready()
#' few <- iris
#' few$Species[-c(1:5, 51:55, 101:105)] <- NA
#' model <- s4vm(Species ~ ., data = few)
#' checked <- audit.rows(model, few, n = 80)
#' checked$label <- iris$Species[checked$row]
#' result <- audit(model, few, checked)
#' result
#' plot(result, precision = 0.8)
#' head(few[accept(result, precision = 0.8), ])
#' delivered <- label.table(model, few, audit = result, precision = 0.8)
#' table(delivered$source, delivered$accepted)
#' @export
audit <- function(model, data, labels, y = NULL, unlabeled = NULL, weights = NULL, newdata = NULL,
                  unseen = "error") {
  if (missing(labels)) fail("Pass the answers as `labels`; without `data`, do so by name.")
  rows <- read_labeled("audit", model, data, y, unlabeled, weights, newdata, unseen)
  if (!length(rows$inferred)) fail("The model inferred no label, so there is nothing to audit.")
  about <- list(
    marker = trimws(rows$model$marker),
    variables = as.character(c(names(rows$model$prototype), rows$model$columns))
  )
  found <- ask_python(
    "audit", inferred = rows$infer(), rows = rows$inferred,
    labels = answer_cells(labels, rows), model = about, asked = rows$asked()
  )
  found$evidence$rows <- audited_table_rows(rows)
  new_audit(found$described, found$evidence)
}

new_audit <- function(described, evidence) {
  for (name in c("shares", "by.class")) {
    described[[name]] <- data.frame(described[[name]], row.names = described$classes)
  }
  described$classes <- NULL
  structure(c(described, list(evidence = evidence)), class = "s4vm_audit")
}

# The answers as text, for Python to read. Anything but a table or a named vector has no column.
answer_cells <- function(labels, rows) {
  is_named <- is.atomic(labels) && !is.null(names(labels))
  is_table <- is.list(labels) || inherits(labels, "ArrowTabular")
  table <- if (is_named) list(label = labels) else if (is_table) as_table(labels)
  as_text <- function(cells) {
    text <- as.character(cells)
    replace(text, is.na(cells) | is.na(text), "")
  }
  is_plain <- function(cells) is.atomic(cells) && is.null(dim(cells))
  list(
    columns = lapply(Filter(is_plain, table), as_text),
    is.factor = is.factor(table[["label"]]),
    names = if (is_named) as_text(names(labels)),
    row.names = if (is_named) as.character(rownames(rows$x)[rows$inferred])
  )
}

# The `positions` of the inferred rows among the `n` rows of the one table that has them all, and
# that table's row `names`. NULL if some are in `data` and some in `unlabeled`.
audited_table_rows <- function(rows) {
  is_in_data <- unique(rows$in_data[rows$inferred])
  if (length(is_in_data) > 1) return(NULL)
  table <- which(rows$in_data == is_in_data)
  list(positions = match(rows$inferred, table), n = length(table), names = rownames(rows$x)[table])
}

# For what has an entry for each row of the audited table.
rows_of_audit <- function(audit) {
  if (!inherits(audit, "s4vm_audit")) fail("`x` must come from audit().")
  rows <- audit$evidence[["rows"]]
  if (is.null(rows)) {
    fail(
      "This audit is not of the rows of one table: they are in both `data` and `unlabeled`, or ",
      "an earlier release made it. Use label.table(audit = ), which has every row, or fit and ",
      "audit them as one table."
    )
  }
  rows
}

ask_about_audit <- function(task, audit, ...) {
  ask_python(task, evidence = audit$evidence[c("inferred", "answers")], ...)
}

ask_to_accept <- function(task, audit, precision, by.class) {
  ask_about_audit(
    task, audit,
    precision = read_option(precision, "precision"), by_class = read_option(by.class, "by.class")
  )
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
  rows <- rows_of_audit(x)
  flags <- ask_to_accept("accept", x, precision, by.class)$flags
  setNames(replace(logical(rows$n), rows$positions, flags), rows[["names"]])
}

# The table of label.table() with what the audit found in its `rows`, whose labels are `inferred`.
with_audit <- function(table, rows, inferred, audit, precision, by.class) {
  if (!inherits(audit, "s4vm_audit")) fail("`audit` must come from audit().")
  audited <- audit$evidence$inferred
  if (!identical(as.numeric(audited$labels), as.numeric(inferred$labels))) {
    fail("`audit` is of other labels than these. Pass the model and the rows that were audited.")
  }
  found <- ask_to_accept("audited_table", audit, precision, by.class)
  for (name in names(found$factors)) {
    column <- found$factors[[name]]
    levels(table[[name]]) <- column$levels
    table[[name]][rows$inferred] <- column$levels[column$codes + 1]
  }
  table$accepted <- table$source == "given"
  found$changed <- as.logical(found$changed)
  found$probability[is.nan(found$probability)] <- NA
  for (name in c("changed", "probability", "accepted")) {
    table[[name]][rows$inferred] <- found[[name]]
  }
  table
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
  accepted <- mean(suppressWarnings(ask_to_accept("accept", x, precision, FALSE))$flags)
  call_with(graphics::plot, list(...), list(
    x = x$curve$share, y = x$curve$precision, type = "s", col = class_colours(1), las = 1,
    xlim = 0:1, ylim = range(x$curve$precision, precision), ylab = "precision in the audit",
    xlab = sprintf("rows accepted, surest first (shaded: %.0f%% can be)", 100 * accepted)
  ))
  graphics::rect(0, -1, accepted, 2, col = "#009E7326", border = NA)
  graphics::abline(h = precision, lty = 2, col = "grey35")
  invisible(x)
}
