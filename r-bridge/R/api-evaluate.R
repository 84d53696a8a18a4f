#' Does the S4VM beat the plain SVM on these data?
#'
#' Hides all but a few labels, fits the plain SVM and the S4VM, and scores both on the labels that
#' were hidden. It repeats that for many draws, and compares the two with a paired t-test. The gain
#' is that of the whole method, so it may come from the method's other kernels and costs as well as
#' from the unlabeled rows.
#'
#' If the package \pkg{evaluate} is attached too, call this one as `s4vm::evaluate()`.
#'
#' @param x A formula, or the rows as in [s4vm()]. For the methods, a result of `evaluate()`.
#' @param y The classes, if `x` is not a formula.
#' @param data A data frame, if `x` is a formula. Rows that have no label join every fit.
#' @param n.labeled How many labels to keep: one number or several. By default 4, 10 and 25 for
#'   each class, as far as the data allow.
#' @param repeats The number of draws.
#' @param ... Arguments of [s4vm()]. The scores follow `metric`, and with `groups` no row is
#'   scored whose group kept a label. For `plot()`, graphical parameters.
#' @param unlabeled,na.action As in [s4vm()].
#' @return A list of class `s4vm_evaluation`, which prints as a table and plots as the gain
#'   against zero. `as.data.frame()` gives its `table`.
#' \item{table}{For each `n.labeled`, the mean accuracy in percent of the `svm` and the `s4vm`, the
#'   `gain`, its 95% interval from `low` to `high`, and its `p.value`.}
#' \item{draws}{The two accuracies in each draw.}
#' \item{verdict}{The answer in plain words.}
#' @examplesIf interactive() || s4vm_ready()
#' set.seed(1)
#' result <- evaluate(Species ~ ., data = iris, n.labeled = c(6, 15), repeats = 5, n.starts = 10)
#' result
#' plot(result)
#' @export
evaluate <- function(x, y = NULL, data = NULL, n.labeled = NULL, repeats = 30, ...,
                     unlabeled = NULL, na.action = "impute") {
  options <- read_options(...)
  problem <- read_problem(
    x, y, data, unlabeled, na.action, row_values_in(...), sentence_options(...)
  )
  options$type <- choose_type(options[["type"]], problem$y)
  problem <- settle_problem(problem, options$type, na.action)
  caution_if_labels_are_lost(problem)
  result <- ask_python(
    "evaluate",
    dataset = as_dataset(problem),
    options = with_seed(options),
    draws = list(
      n_labeled = read_option(n.labeled, "n.labeled"), repeats = read_option(repeats, "repeats")
    )
  )
  result$table <- as.data.frame(result$table)
  result$draws <- as.data.frame(result$draws)
  result$draws$draw <- result$draws$draw + 1
  result$baseline <- if (is_guided(problem$blueprint)) "Guesses" else "SVM"
  result$report <- evaluation_report(result, repeats)
  structure(result, class = "s4vm_evaluation")
}

evaluation_report <- function(result, repeats) {
  table <- result$table
  table$p.value <- sprintf("%.2g", table$p.value)
  points <- c("svm", "s4vm", "gain", "low", "high")
  table[points] <- lapply(table[points], sprintf, fmt = "%.2f")
  lines <- c(
    paste(result$baseline, "against S4VM over", repeats, "draws of labels:"), "",
    utils::capture.output(print(table, row.names = FALSE)), "",
    strwrap(result$verdict, 88), "", strwrap(result$caveat, 88)
  )
  paste(lines, collapse = "\n")
}

#' @rdname evaluate
#' @export
print.s4vm_evaluation <- function(x, ...) {
  writeLines(x$report)
  invisible(x)
}

#' @export
summary.s4vm_evaluation <- function(object, ...) object

#' @export
as.data.frame.s4vm_evaluation <- function(x, ...) as.data.frame(x$table, ...)

#' @rdname evaluate
#' @export
plot.s4vm_evaluation <- function(x, ...) {
  table <- x$table
  sizes <- table$n.labeled
  colour <- class_colours(1)
  # A point either way is always in view, so that noise looks as small as it is.
  span <- range(-1, 1, table$gain, table$low, table$high, finite = TRUE)
  call_with(graphics::plot, list(...), list(
    x = sizes, y = table$gain, pch = 16, cex = 1.3, col = colour, xaxt = "n", las = 1,
    xlim = range(sizes) + c(-1, 1) * max(1, 0.15 * diff(range(sizes))),
    ylim = grDevices::extendrange(span, f = c(0.05, 0.2)), xlab = "labeled rows",
    ylab = "gain in points, with its 95% interval"
  ))
  graphics::axis(1, sizes)
  graphics::abline(h = 0, lty = 2, col = "grey35")
  graphics::segments(sizes, table$low, sizes, table$high, col = colour, lwd = 2)
  graphics::text(
    sizes, pmax(table$gain, table$high, na.rm = TRUE), pos = 3, cex = 0.85,
    sprintf("S4VM %.1f%%\n%s %.1f%%", table$s4vm, c(x[["baseline"]], "SVM")[1], table$svm)
  )
  invisible(x)
}
