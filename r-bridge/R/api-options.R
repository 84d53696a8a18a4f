# The arguments of a fit. Python checks their values; this only makes them fit to send.

svm_types <- c(
  "C-classification", "nu-classification", "one-classification", "eps-regression", "nu-regression"
)

svm_kernels <- c("linear", "polynomial", "radial", "sigmoid")

e1071_options <- function() {
  arguments <- names(formals(s4vm.default))
  arguments[seq(match("scale", arguments), match("...", arguments) - 1)]
}

# Those that come through the dots.
s4vm_options <- c(
  "cost.unlabeled", "balance", "class.prior", "risk.aversion", "search", "search.kernel", "metric",
  "n.starts", "n.separators", "search.rows", "groups", "weights", "random.state", "n.jobs",
  "progress", "predictor"
)

# Those that say how to read the table, and are not sent with the others.
table_arguments <- function() c(row_arguments, "text.model", "text.tuning")

# What other packages call our arguments.
synonyms <- c(c = "cost", seed = "random.state", cv = "cross")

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
  is_known <- names(options) %in% c(e1071_options(), s4vm_options, table_arguments())
  known <- c(
    e1071_options(), s4vm_options, "formula", "data", "unlabeled", "subset", "na.action",
    table_arguments()
  )
  for (name in names(options)[!is_known]) ignore_option(name, known)
  options <- options[is_known & !names(options) %in% table_arguments()]
  Map(read_option, options, names(options))
}

# svm() ignores what it does not know, and published scripts rely on that.
ignore_option <- function(name, known) {
  known <- as.character(known)
  spelled <- chartr("_", ".", tolower(name))
  distances <- drop(utils::adist(spelled, known))
  is_near <- distances <= ceiling(nchar(name) / 3) | startsWith(known, spelled)
  guess <- intersect(c(synonyms[spelled], known[is_near][order(distances[is_near])]), known)
  if (identical(guess[1], name)) fail("`", name, "` cannot be given here.")
  if (length(guess)) fail("There is no argument `", name, "`. Did you mean `", guess[1], "`?")
  caution("There is no argument `", name, "`, so it is ignored, as svm() ignores it.", kind = "fit")
}

read_option <- function(value, name) {
  cells <- plain_cells(value, name)
  is_plain <- is.null(cells) || is.numeric(cells) || is.logical(cells) || is.character(cells)
  if (!is_plain || anyNA(cells)) fail("`", name, "` must be numbers, text or logicals, and not NA.")
  is_by_class <- name %in% c("class.weights", "class.prior") && !is.null(names(cells))
  if (is_by_class) as.list(c(cells)) else as.vector(cells)
}

# e1071::tune() passes text as a factor, and an integer64 is not the number that it stores.
plain_cells <- function(value, name) {
  if (is.list(value)) return(unlist(lapply(value, plain_cells, name)))
  if (is.factor(value)) return(as.character(value))
  if (is.numeric(value)) setNames(values_of(value, name), names(value)) else value
}

# An unknown type is left for Python to refuse.
choose_type <- function(type, y) {
  if (is.null(type) && is.numeric(y)) check_numbered(y)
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
