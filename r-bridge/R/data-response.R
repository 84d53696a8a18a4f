# The response: which labels are classes, and which mean unlabeled. Python has the rules for text.

fewest_compared_rows <- 20  # in fewer, a predictor may equal the response by chance

# NULL, numbers or a factor. The attribute `note` says how its text was read.
read_response <- function(y, name, needs_labels = TRUE) {
  if (is.null(y)) return(NULL)
  if (NCOL(y) != 1) fail("The response ", quoted(name), " must be one column, not ", NCOL(y), ".")
  y <- drop(read_column(if (is.data.frame(y)) y[[1]] else y, name, "NA"))
  if (is.atomic(y) && !is.factor(y)) y <- as.vector(unclass(y))
  if (anyNA(levels(y))) y <- factor(y, na.omit(levels(y)))
  if (!is.numeric(y) && !is_categorical(y)) {
    fail("The response ", quoted(name), " must hold classes or numbers, not ", kind_of(y), ".")
  }
  if (!is.numeric(y) && !all(is.na(y))) y <- read_classes(y, name)
  if (needs_labels && all(is.na(y))) {
    fail("No row is labeled: the response ", quoted(name), " is always missing.")
  }
  if (any(is.infinite(y))) fail("The response ", quoted(name), " has an infinite value.")
  y
}

read_classes <- function(y, name) {
  read <- ask_python("read_labels", labels = as_codes(y), name = name)
  if (!is.character(y)) return(unname(as.factor(y)))
  structure(from_codes(read$codes, own_texts(read$levels, y)), note = Filter(nzchar, read$note))
}

# Python returns UTF-8, which in another locale is not equal to the text that it was sent.
own_texts <- function(texts, cells) {
  own <- unique(as.character(cells))
  at <- match(texts, enc2utf8(own))
  ifelse(is.na(at), texts, own[at])
}

# Other rows' labels in the spelling of a model's `classes`, and NA where they give no answer.
respelled <- function(y, classes) {
  if (!length(classes) || !(is.character(y) || is.factor(y)) || all(y %in% c(classes, NA))) {
    return(y)
  }
  read <- ask_python("respell_labels", labels = as_codes(y), classes = classes)
  own_texts(read$levels, classes)[read$codes + 1]
}

# The cells of a formula's response at a fit, whose rows are those of `subset`.
response_at_fit <- function(response, data, home, marker, subset) {
  tags <- summands(response)
  if (length(tags) > 1 && all(vapply(tags, is_tag, TRUE, data, home))) {
    ask_python("refuse_tags", tags = vapply(tags, deparse1, ""))
  }
  cells <- response_cells(response, data, home, marker, unmark_at_fit)
  check_not_inferred(data, cells, all.vars(response)[1], subset)
  cells
}

summands <- function(call) {
  is_sum <- is.call(call) && deparse1(call[[1]]) %in% c("+", "(")
  if (is_sum) do.call(c, lapply(as.list(call)[-1], summands)) else list(call)
}

is_tag <- function(call, data, home) {
  cells <- eval(call, data, home)
  length(cells) > 1 && (is_categorical(cells) || all(cells %in% c(0, 1, NA)))
}

# A delivered table has a model's own labels, which must not pass for given ones.
check_not_inferred <- function(data, y, name, subset = NULL) {
  sources <- if (is.data.frame(data)) grep("source$", names(data), value = TRUE)
  if (!length(sources) || NROW(y) != nrow(data) || NCOL(y) != 1) return()
  rows <- chosen_rows(subset, rownames(data), nrow(data))
  rows <- rows[!is.na(read_column(y, name))[rows]]
  counts <- lapply(as.list(data)[sources], function(source) sum(source[rows] %in% "inferred"))
  if (any(counts > 0)) ask_python("check_sources", n_inferred = counts, response = name)
}

# For `x` and `y` that are given apart.
check_apart <- function(x, y, subset) {
  check_not_inferred(x, y, "y", subset)
  if (is.null(colnames(x)) || is_sparse(x) || NCOL(y) != 1 || NROW(y) != nrow(x)) return()
  if (nrow(x) < fewest_compared_rows) return()
  if (is.data.frame(y)) y <- y[[1]]
  is_copy <- function(at, rows) {
    cells <- if (is.data.frame(x)) x[[at]][rows] else x[rows, at]
    identical(as.character(cells), as.character(y[rows]))
  }
  suspects <- Filter(function(at) is_copy(at, seq_len(fewest_compared_rows)), seq_len(ncol(x)))
  for (at in Filter(function(at) is_copy(at, TRUE), suspects)) {
    fail("The response is also the column ", quoted(colnames(x)[at]), " of `x`; drop it from `x`.")
  }
}

# svm() takes numbers for a regression, which is rarely meant when classes are numbered.
check_numbered <- function(y, name = "y", are_classes = FALSE) {
  if (are_classes || anyNA(y) || -1 %in% y) {
    ask_python("check_numbered", values = as.vector(y), name = name, are_classes = are_classes)
  }
}
