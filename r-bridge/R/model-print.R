#' Print, summarize and take coefficients from a fitted model
#'
#' `print()` shows what it shows for an [e1071::svm()] model, and then how many labels the
#' unlabeled rows changed. `summary()` begins with what to do next, what became of the unlabeled
#' rows, what predicts new rows, and how the labels were found. Then comes \pkg{e1071}'s summary,
#' and after `cross` each class's recall and precision. `coef()` gives the hyperplane of a linear
#' kernel, in the scaled columns, for two classes or a regression. It refuses a model that predicts
#' by its committee, as one with a text does unless `predictor` is `"svm"`.
#'
#' @param x,object A model from [s4vm()].
#' @param ... Ignored.
#' @return `print()` returns the model invisibly, `summary()` an object to print, and `coef()` a
#'   named vector with the intercept first.
#' @examplesIf interactive() || s4vm_ready()
#' two <- droplevels(iris[51:150, ])
#' two$Species[-c(1:4, 51:54)] <- NA
#' model <- s4vm(Species ~ ., data = two, kernel = "linear")
#' summary(model)
#' coef(model)
#' @export
print.s4vm <- function(x, ...) {
  model <- upgraded(x)
  writeLines(svm_lines(model, identity))
  print_texts(model)
  for (note in note_on_left_out(model)) writeLines(c(strwrap(note), ""))
  if (!is.null(model$separators) || has_guessing(model)) {
    cat("Unlabeled rows: ", sum(!is.na(model$transduction)), ", of which ", model$safety$n.changed,
        " are labeled differently than by the ", baseline_name(model), "\n",
        note_on_predictor(model), "\n", sep = "")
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
  print_findings(x)
  lines <- svm_lines(x, summary)
  if (identical(x$settings$metric, "balanced_accuracy") && !is.null(x$levels)) {
    lines <- sub("^(Total|Single) Accurac", "\\1 Balanced Accurac", lines)
  }
  writeLines(lines)
  print_by_class(x$by.class)
  print_texts(x)
  invisible(x)
}

#' @rdname print.s4vm
#' @export
coef.s4vm <- function(object, ...) {
  object <- upgraded(object)
  if (object$kernel == 0) refuse_committee(object, "it has no coefficients")
  if (!has_hyperplane(object)) {
    fail("Coefficients exist only for a linear kernel, with two classes or a regression.")
  }
  weights <- column_sums(support_vectors(object) * drop(object$coefs))
  c("(Intercept)" = -object$rho, setNames(weights, column_names(no_rows(object))))
}

has_hyperplane <- function(model) {
  model$kernel == 0 && model$nclasses == 2 && !predicts_by_committee(model)
}

print_findings <- function(model) {
  findings <- model$findings
  points <- c(note_on_left_out(model), unlist(findings$to.check))
  as_list <- function(items) unlist(lapply(items, strwrap, initial = " - ", prefix = "   "))
  sections <- list(
    "What to do next:" = as_list(points),
    "Guesses:" = as_list(unlist(findings[["guesses"]])),
    "Unlabeled rows:" = strwrap(findings$unlabeled.rows, prefix = " "),
    "New rows:" = strwrap(findings$new.rows, prefix = " "),
    "Method:" = strwrap(findings[["method"]], prefix = " ")
  )
  for (title in names(sections)) {
    if (any(nzchar(trimws(sections[[title]])))) writeLines(c("", title, sections[[title]]))
  }
}

most_classes_shown <- 30

print_by_class <- function(report) {
  if (is.null(report)) return()
  table <- report$table
  note <- report$note
  if (nrow(table) > most_classes_shown) {
    note <- paste(
      "These are the", most_classes_shown, "of", nrow(table), "classes with the least recall.", note
    )
    table <- table[sort(order(table$recall)[seq_len(most_classes_shown)]), ]
  }
  table[c("recall", "precision")] <- lapply(table[c("recall", "precision")], function(shares) {
    ifelse(is.na(shares), "never predicted", sprintf("%.1f%%", 100 * shares))
  })
  writeLines("Held-out rows by class:")
  print(table)
  writeLines(c(strwrap(note, prefix = " "), ""))
}

print_texts <- function(model) {
  if (is.null(model$texts)) return()
  source <- model$sentence.model$source
  sentence_model <- if (is.character(source)) {
    is_tuned <- any(vapply(model$texts, function(encoder) !is.null(encoder$tuned), TRUE))
    paste0(quoted(source), if (is_tuned) ", tuned on the labels", ", so predicting needs Python")
  } else if (!is.null(model$sentence.model)) {
    "a function"
  }
  writeLines(c(
    paste0("Read as text: ", quoted(names(model$texts)), ". The model holds words of the data."),
    paste0("Sentence model: ", sentence_model, ".", recycle0 = TRUE), ""
  ))
}

baseline_name <- function(model) if (has_guessing(model)) "guesses" else "plain SVM"

note_on_predictor <- function(model) {
  if (has_guessing(model)) return(NULL)
  if (predicts_by_committee(model)) {
    "New rows get the committee's answer. The SVM above is the plain one.\n"
  } else if (model$safety$fell.back) {
    "New rows get the plain SVM's answer; see summary().\n"
  }
}

note_on_left_out <- function(model) {
  counts <- c(labeled = model$n.incomplete, unlabeled = sum(is.na(model$transduction)))
  if (!any(counts > 0)) return(character())
  paste0(
    "Rows left out for a missing predictor: ",
    paste(paste(counts, names(counts))[counts > 0], collapse = " and "), ".", advice_on_gaps(model)
  )
}

# What e1071 prints of `shown(model)`. With guesses there is no SVM to tell of.
svm_lines <- function(model, shown) {
  lines <- trimmed_lines(shown(as_printable_svm(model)))
  if (!has_guessing(model)) return(lines)
  cross <- lines[cumsum(grepl("-fold cross-validation", lines)) > 0]
  c(lines[seq_len(match("Parameters:", lines) - 2)], cross)
}

# e1071::tune() gives its best model a call of its own, which may hold whole tables.
as_printable_svm <- function(model) {
  model$call <- without_values(model$call)
  structure(unclass(model), class = "svm")
}

# e1071 ends with a varying number of empty lines.
trimmed_lines <- function(x) {
  lines <- utils::capture.output(print(x))
  c(lines[seq_len(max(which(nzchar(lines))))], "")
}
