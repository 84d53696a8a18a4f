#' Do unlabeled rows help on these data?
#'
#' Hides all but a few labels, fits the plain SVM and the S4VM, and scores both on the labels that
#' were hidden. It repeats that for many draws, and compares the two with a paired t-test.
#'
#' If the package \pkg{evaluate} is attached too, call this one as `s4vm::evaluate()`.
#'
#' @param x A formula, or the rows as in [s4vm()]. For the methods, a result of `evaluate()`.
#' @param y The classes, if `x` is not a formula.
#' @param data A data frame, if `x` is a formula. Rows that have no label join every fit.
#' @param n.labeled How many labels to keep: one number or several. By default 4, 10 and 25 for
#'   each class, as far as the data allow.
#' @param repeats The number of draws.
#' @param ... Arguments of [s4vm()]. For `plot()`, graphical parameters.
#' @param unlabeled As in [s4vm()].
#' @return A list of class `s4vm_evaluation`, which prints as a table and plots as a learning curve:
#' \item{table}{For each `n.labeled`, the mean accuracy in percent of the `svm` and the `s4vm`, the
#'   `gain`, its 95% interval from `low` to `high`, and its `p.value`.}
#' \item{draws}{The two accuracies in each draw.}
#' \item{verdict}{The answer in plain words.}
#' @examples
#' set.seed(1)
#' result <- evaluate(Species ~ ., data = iris, n.labeled = c(6, 15), repeats = 5, n.starts = 10)
#' result
#' plot(result)
#' @export
evaluate <- function(x, y = NULL, data = NULL, n.labeled = NULL, repeats = 30, ...,
                     unlabeled = NULL) {
  options <- read_options(...)
  problem <- read_problem(x, y, data, unlabeled)
  options$type <- choose_type(options[["type"]], problem$y)
  result <- ask_python(
    "evaluate",
    dataset = as_dataset(problem, options$type),
    options = with_seed(options),
    draws = list(
      n_labeled = read_option(n.labeled, "n.labeled"), repeats = read_option(repeats, "repeats")
    )
  )
  result$table <- as.data.frame(result$table)
  result$draws <- as.data.frame(result$draws)
  result$draws$draw <- result$draws$draw + 1
  result$report <- evaluation_report(result, repeats)
  structure(result, class = "s4vm_evaluation")
}

evaluation_report <- function(result, repeats) {
  table <- result$table
  table$p.value <- sprintf("%.2g", table$p.value)
  points <- c("svm", "s4vm", "gain", "low", "high")
  table[points] <- lapply(table[points], sprintf, fmt = "%.2f")
  lines <- c(
    paste("SVM against S4VM over", repeats, "draws of labels:"), "",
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

#' @rdname evaluate
#' @export
plot.s4vm_evaluation <- function(x, ...) {
  sizes <- x$table$n.labeled
  # The draws are paired, so the bars show the gain's interval, not each accuracy's own.
  low <- x$table$svm + x$table$low
  high <- x$table$svm + x$table$high
  colours <- c(class_colours(1), "grey35")
  call_with(graphics::matplot, list(...), list(
    x = sizes, y = x$table[c("s4vm", "svm")], type = "o", pch = c(16, 0), lty = 1:2, col = colours,
    ylim = grDevices::extendrange(c(low, high, x$table$svm), f = 0.15), xaxt = "n",
    xlim = grDevices::extendrange(sizes), las = 1,
    xlab = "labeled rows", ylab = "accuracy on the hidden labels (%)"
  ))
  graphics::axis(1, sizes)
  graphics::segments(sizes, low, sizes, high, col = colours[1])
  graphics::text(sizes, high, sprintf("%+.1f", x$table$gain), pos = 3, col = colours[1])
  graphics::legend(
    "bottomright", c("S4VM, with the 95% interval of its gain", "SVM, labeled rows only"),
    pch = c(16, 0), lty = 1:2, col = colours, bty = "n"
  )
  invisible(x)
}
