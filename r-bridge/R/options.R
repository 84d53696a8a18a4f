# The arguments of a fit. Python checks their values; this only makes them fit to send.

svm_types <- c(
  "C-classification", "nu-classification", "one-classification", "eps-regression", "nu-regression"
)

e1071_options <- function() {
  arguments <- names(formals(s4vm.default))
  arguments[seq(match("scale", arguments), match("...", arguments) - 1)]
}

read_options <- function(...) {
  options <- list(...)
  if (sum(nzchar(names(options))) < length(options)) {
    fail("Arguments after the data must be named, as in `cost = 10`.")
  }
  # svm() takes abbreviations, such as `prob = TRUE`.
  full <- e1071_options()[pmatch(names(options), e1071_options(), duplicates.ok = TRUE)]
  names(options) <- ifelse(is.na(full), names(options), full)
  twice <- names(options)[duplicated(names(options))]
  if (length(twice)) fail("`", twice[1], "` is given twice.")
  Map(read_option, options, names(options))
}

read_option <- function(value, name) {
  if (is.factor(value)) value <- as.character(value)  # as e1071::tune() passes text
  cells <- if (is.list(value)) unlist(value) else value
  is_plain <- is.null(cells) || is.numeric(cells) || is.logical(cells) || is.character(cells)
  if (!is_plain || anyNA(cells)) fail("`", name, "` must be numbers, text or logicals, and not NA.")
  is_by_class <- name %in% c("class.weights", "class.prior") && !is.null(names(cells))
  if (is_by_class) as.list(c(cells)) else as.vector(cells)
}

# An unknown type is left for Python to refuse.
choose_type <- function(type, y) {
  if (is.null(type)) return(svm_types[if (is.null(y)) 3 else if (is.factor(y)) 1 else 4])
  full <- svm_types[pmatch(tolower(type[1]), tolower(svm_types))]
  if (is.na(full) || length(type) > 1) type else full
}

is_classification <- function(type) isTRUE(type %in% svm_types[1:2])

is_regression <- function(type) isTRUE(type %in% svm_types[4:5])

with_seed <- function(options) {
  if (is.null(options[["random.state"]])) {
    options$random.state <- sample.int(.Machine$integer.max, 1)
  }
  options
}
