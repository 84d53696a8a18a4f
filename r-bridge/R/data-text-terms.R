# The `text()` terms of a formula, and the columns that they read. The call is only a mark, as
# survival's strata() is. It is never evaluated, since `text` is a function of graphics.

most_characters <- 1e6

# The column's name if `call` is text(name), and otherwise NA.
text_in <- function(call) {
  is_text <- is.call(call) && identical(call[[1]], quote(text)) && length(call) == 2 &&
    is.null(names(call)) && is.name(call[[2]])
  if (is_text) as.character(call[[2]]) else NA_character_
}

text_label <- function(name) deparse1(call("text", as.name(name)))

calls_text <- function(call) {
  is.call(call) && "text" %in% all.names(call) &&
    (identical(call[[1]], quote(text)) || any(vapply(as.list(call), calls_text, TRUE)))
}

# For each of the predictors' `calls`, the column that it reads as text, or NA.
texts_in <- function(calls) vapply(as.list(calls)[-1], text_in, "")

predictor_calls <- function(terms) attr(stats::delete.response(terms), "predvars")

# The columns of prose on the right of the formula. Python judges them, on the unlabeled rows too.
find_prose <- function(formula, data, unlabeled) {
  right <- formula[[length(formula)]]
  in_dot <- if ("." %in% all.vars(right)) setdiff(names(data), all.vars(formula))
  is_plain_text <- function(column) is.character(column) && is.null(dim(column))
  columns <- Filter(is_plain_text, as.list(data)[names(data) %in% c(in_dot, all.vars(right))])
  if (!length(columns)) return(character())
  more <- if (!is.null(unlabeled)) as_table(name_bare_rows(unlabeled, data), "unlabeled")
  columns <- Map(function(column, name) {
    texts <- as_utf8(c(as.character(column), as.character(more[[name]])))
    distinct <- setdiff(texts, c(NA, "NA"))
    list(codes = match(texts, distinct) - 1, levels = distinct, kind = "text")
  }, columns, names(columns))
  names(columns)[unlist(ask_python("find_prose", columns = setNames(columns, seq_along(columns))))]
}

# With text(a) for each bare `a` that is `prose`, or is in text() too, as in `. + text(a)`.
with_text_terms <- function(terms, prose) {
  variables <- as.list(attr(terms, "variables"))[-1]
  texts <- c(prose, na.omit(texts_in(attr(terms, "variables"))))
  is_bare_text <- function(variable) is.name(variable) && as.character(variable) %in% texts
  bare <- setdiff(which(vapply(variables, is_bare_text, TRUE)), attr(terms, "response"))
  if (!length(bare)) return(terms)
  factors <- attr(terms, "factors")
  for (i in bare) {
    variables[[i]] <- call("text", variables[[i]])
    label <- deparse1(variables[[i]])
    colnames(factors)[colnames(factors) == rownames(factors)[i]] <- label
    rownames(factors)[i] <- label
  }
  is_first <- !duplicated(colnames(factors))
  structure(
    terms, variables = as.call(c(quote(list), unique(variables))),
    factors = rowsum(factors, rownames(factors), reorder = FALSE)[, is_first, drop = FALSE],
    term.labels = colnames(factors)[is_first], order = attr(terms, "order")[is_first]
  )
}

# A text is a whole term, and the only use of its column, which must be among the `columns`.
check_text_terms <- function(terms, calls, columns) {
  texts <- texts_in(calls)
  calls <- as.list(calls)[-1]
  for (call in Filter(calls_text, calls[is.na(texts)])) {
    fail(
      "text() must be a predictor of its own, with the name of one column inside, but the formula ",
      "has ", quoted(deparse1(call)), ". Work it out in a column of the data."
    )
  }
  uses <- attr(stats::delete.response(terms), "factors") > 0
  for (name in na.omit(texts)) {
    if (!name %in% columns) fail("The formula names ", quoted(name), ", which is not in the data.")
    reads_it <- vapply(calls, function(call) name %in% all.vars(call), TRUE)
    is_other <- colSums(uses[reads_it, , drop = FALSE]) > 0 &
      colSums(uses[!texts %in% name, , drop = FALSE]) > 0
    for (term in colnames(uses)[is_other]) {
      fail(
        "Column ", quoted(name), " is read as text, so it must be a term of its own and in no ",
        "other, but the formula has ", quoted(term), "."
      )
    }
  }
}

# A column of the rows of a fit.
read_texts <- function(column, name) {
  if (is.numeric(column) && !all(is.na(column))) {
    fail("Column ", quoted(name), " holds numbers, but text() needs texts.")
  }
  as_texts(column, name)
}

# In UTF-8, with a class that tells them from categories: an empty text is not a missing one.
as_texts <- function(column, name) {
  if (!is.atomic(column) || NCOL(column) > 1 || is_time(column)) {
    contents <- if (is.list(column)) "lists" else paste(class(column)[1], "values")
    fail("Column ", quoted(name), " holds ", contents, ", but text() needs a text in each cell.")
  }
  # read.csv() makes numbers of new texts that are all digits.
  is_number <- is.double(column) && !is.object(column)
  texts <- as_utf8(if (is_number) sprintf("%.15g", column) else as.character(column))
  texts[is.na(column) | texts %in% "NA"] <- NA
  for (row in which(!validUTF8(texts))) {
    fail(
      "Column ", quoted(name), " has a text that is not valid UTF-8, at position ", row, "; give ",
      "the file's encoding, as in read.csv(..., fileEncoding = \"latin1\")."
    )
  }
  longest <- max(0, nchar(texts), na.rm = TRUE)
  if (longest > most_characters) {
    fail(
      "Column ", quoted(name), " has a text of ", with_commas(longest), " characters, and the ",
      "limit is ", with_commas(most_characters), "; cut it short."
    )
  }
  structure(texts, class = "s4vm_texts")
}

is_texts <- function(column) inherits(column, "s4vm_texts")

#' @export
`[.s4vm_texts` <- function(x, ...) structure(NextMethod(), class = class(x))

# Bytes that mean nothing in the locale, as in the C locale, are taken for UTF-8. enc2utf8() would
# spell them out as "<c3><a9>".
as_utf8 <- function(texts) {
  encodings <- Encoding(texts)
  texts[encodings == "latin1"] <- enc2utf8(texts[encodings == "latin1"])
  native <- which(encodings == "unknown")
  converted <- iconv(texts[native], "", "UTF-8")
  texts[native[!is.na(converted)]] <- converted[!is.na(converted)]
  if (length(texts)) Encoding(texts) <- "UTF-8"
  texts
}
