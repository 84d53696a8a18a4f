#' Print, summarize and take coefficients from a fitted model
#'
#' `print()` and `summary()` show what they show for an [e1071::svm()] model, and then what the
#' unlabeled rows changed. After `cross`, `summary()` adds each class's recall and precision.
#' `coef()` gives the hyperplane of a linear kernel, in the scaled columns,
#' for two classes or a regression.
#'
#' @param x,object A model from [s4vm()].
#' @param ... Ignored.
#' @return `print()` returns the model invisibly, `summary()` an object to print, and `coef()` a
#'   named vector with the intercept first.
#' @examples
#' two <- droplevels(iris[51:150, ])
#' two$Species[-c(1:4, 51:54)] <- NA
#' model <- s4vm(Species ~ ., data = two, kernel = "linear")
#' summary(model)
#' coef(model)
#' @export
print.s4vm <- function(x, ...) {
  model <- upgraded(x)
  writeLines(trimmed_lines(as_printable_svm(model)))
  print_texts(model)
  print_left_out(model)
  if (!is.null(model$separators)) {
    cat("Unlabeled rows: ", sum(!is.na(model$transduction)), ", of which ", model$safety$n.changed,
        " are labeled differently than by the plain SVM\n",
        if (model$safety$fell.back) "New rows get the plain SVM's answer; see summary().\n", "\n",
        sep = "")
  }
  invisible(x)
}

#' @rdname print.s4vm
#' @export
summary.s4vm <- function(object, ...) {
  structure(unclass(upgraded(object)), class = c("summary.s4vm", "summary.svm"))
}

#' @export
print.summary.s4vm <- function(x, ...) {
  lines <- trimmed_lines(summary(as_printable_svm(x)))
  if (identical(x$settings$metric, "balanced_accuracy") && !is.null(x$levels)) {
    lines <- sub("^(Total|Single) Accurac", "\\1 Balanced Accurac", lines)
  }
  writeLines(lines)
  print_by_class(x$by.class)
  print_texts(x)
  print_left_out(x)
  writeLines(c("Unlabeled rows:", strwrap(x$explanation, prefix = " "), ""))
  invisible(x)
}

#' @rdname print.s4vm
#' @export
coef.s4vm <- function(object, ...) {
  object <- upgraded(object)
  if (!has_hyperplane(object)) {
    fail("Coefficients exist only for a linear kernel, with two classes or a regression.")
  }
  weights <- column_sums(support_vectors(object) * drop(object$coefs))
  c("(Intercept)" = -object$rho, setNames(weights, column_names(no_rows(object))))
}

has_hyperplane <- function(model) model$kernel == 0 && model$nclasses == 2

print_by_class <- function(report) {
  if (is.null(report)) return()
  table <- report$table
  table[c("recall", "precision")] <- lapply(table[c("recall", "precision")], function(shares) {
    ifelse(is.na(shares), "never predicted", sprintf("%.1f%%", 100 * shares))
  })
  writeLines("Held-out rows by class:")
  print(table)
  writeLines(c(strwrap(report$note, prefix = " "), ""))
}

print_texts <- function(model) {
  if (is.null(model$texts)) return()
  source <- model$sentence.model$source
  sentence_model <- if (is.character(source)) {
    paste0(quoted(source), ", so predicting needs Python")
  } else if (!is.null(model$sentence.model)) {
    "a function"
  }
  writeLines(c(
    paste0("Read as text: ", quoted(names(model$texts)), ". The model holds words of the data."),
    paste0("Sentence model: ", sentence_model, ".", recycle0 = TRUE), ""
  ))
}

print_left_out <- function(model) {
  counts <- c(labeled = model$n.incomplete, unlabeled = sum(is.na(model$transduction)))
  if (any(counts > 0)) {
    cat("Rows left out for a missing predictor: ", sep = "",
        paste(paste(counts, names(counts))[counts > 0], collapse = " and "),
        "\n", paste0(advice_on_gaps(model), "\n", recycle0 = TRUE), "\n")
  }
}

# do.call() and e1071::tune() put whole tables in the call.
as_printable_svm <- function(model) {
  shorten <- function(part) {
    is_short <- is.language(part) || (is.atomic(part) && length(part) <= 10) || is.null(part)
    if (is_short) part else as.name(paste0("<", class(part)[1], ">"))
  }
  model$call <- as.call(lapply(model$call, shorten))
  structure(unclass(model), class = "svm")
}

# e1071 ends with a varying number of empty lines.
trimmed_lines <- function(x) {
  lines <- utils::capture.output(print(x))
  c(lines[seq_len(max(which(nzchar(lines))))], "")
}
