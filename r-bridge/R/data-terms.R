# A formula's terms, and the table of the variables that they read.

read_terms <- function(formula, data, bundles, prose) {
  refuse_unknown_variables(formula, data)
  terms <- used_terms(stats::terms(formula, data = bundled_names(data, bundles)))
  with_text_terms(terms, prose)
}

# The columns that the predictors read.
columns_in <- function(terms, bundles) {
  named <- all.vars(attr(stats::delete.response(terms), "variables"))
  c(setdiff(named, names(bundles)), unlist(bundles, use.names = FALSE))
}

refuse_unknown_variables <- function(formula, data) {
  named <- all.vars(formula)
  refuse_duplicate_names(names(data), if ("." %in% named) names(data) else named)
  # In `d$a` and in `function(a)`, `a` is not a variable.
  if (any(c("$", "@", "function", "with") %in% all.names(formula))) return()
  unknown <- Filter(
    function(name) !exists(name, environment(formula)), setdiff(named, c(".", names(data)))
  )
  if (!length(unknown)) return()
  fail(
    "The formula names ", quoted(unknown), ", which is not in the data",
    if (length(data)) c("; its columns are ", quoted(strtrim(names(data), 60))), ".",
    if (length(data) == 1) " If the file has more, give read.csv() its `sep`, or `skip` a title."
  )
}

# Forgets the variables of removed terms, so that `y ~ . - id` never reads `id`.
used_terms <- function(terms) {
  factors <- attr(terms, "factors")
  has_response <- attr(terms, "response") == 1
  if (length(factors) && has_response && any(factors[1, ] > 0)) {
    caution("The response is also on the right of the formula; it is dropped there.")
    factors <- factors[, factors[1, ] == 0, drop = FALSE]
  }
  if (!length(factors)) fail("The formula has no predictors.")
  used <- rowSums(factors) > 0 | seq_len(nrow(factors)) == has_response
  attr(terms, "order") <- attr(terms, "order")[attr(terms, "term.labels") %in% colnames(factors)]
  attr(terms, "term.labels") <- colnames(factors)
  attr(terms, "variables") <- attr(terms, "variables")[c(TRUE, used)]
  attr(terms, "factors") <- factors[used, , drop = FALSE]
  attr(terms, "offset") <- NULL
  attr(terms, "intercept") <- 0
  terms
}

# The `table` of the columns that the predictors read, from `data` or the formula's environment,
# and the `calls` that make each predictor from it.
read_variables <- function(terms, data, bundles, n_responses) {
  home <- environment(terms)
  calls <- attr(stats::delete.response(terms), "variables")
  outside <- function(calls) {
    lapply(setNames(nm = setdiff(all.vars(calls), c(names(data), names(bundles)))), get0, home)
  }
  if (is.null(data)) {
    n_rows <- if (n_responses) n_responses else max(vapply(outside(calls), count_rows, 1))
    data <- new_table(list(), seq_len(n_rows))
  }
  if (!nrow(data)) fail("The data have no rows.")
  members <- take_members(calls, list2env(outside(calls), parent = home), names(data), nrow(data))
  named <- setdiff(c(all.vars(members$calls), unlist(bundles)), names(members$columns))
  vectors <- Filter(function(value) NROW(value) == nrow(data), outside(members$calls))
  columns <- c(data[intersect(named, names(data))], members$columns, vectors)
  table <- new_table(columns[!duplicated(names(columns))], attr(data, "row.names"))
  check_text_terms(terms, members$calls, names(table))
  list(table = read_columns(table, members$calls), calls = members$calls)
}

# A function of the formula may read a list as it is.
read_columns <- function(table, calls) {
  rows <- attr(table, "row.names")
  is_bare <- !names(table) %in% computed_with(calls)
  texts <- texts_in(calls)
  columns <- Map(function(column, name, is_bare) {
    if (name %in% texts) return(attempt(read_texts(column, name)))
    attempt(read_column(if (is_bare) read_vectors(column, name, rows) else column, name))
  }, table, names(table), is_bare)
  or_also(refuse_all(columns), check_predictors(Filter(Negate(is_fault), columns[is_bare]), FALSE))
  new_table(columns, rows)
}

count_rows <- function(value) {
  if (is.list(value) && !is.data.frame(value)) max(0, vapply(value, NROW, 1)) else NROW(value)
}

# `d$a`, `d[["a"]]`, `d[, 1]` and `a[train]` become the column `a`, so that new rows can supply it.
take_members <- function(calls, home, in_data, n_rows) {
  found <- new.env()
  rewrite <- function(part) {
    if (!is.call(part)) return(part)
    name <- member_name(part, home, in_data, n_rows)
    if (is.null(name) || NROW(eval(part, home)) != n_rows) {
      return(as.call(c(part[[1]], lapply(as.list(part)[-1], rewrite))))
    }
    found[[deparse1(part)]] <- list(name = name, cells = eval(part, home))
    as.name(deparse1(part))
  }
  if (!any(c("$", "[[", "[") %in% all.names(calls))) return(list(calls = calls, columns = list()))
  calls <- rewrite(calls)
  found <- as.list(found, sorted = TRUE)
  names <- vapply(found, `[[`, "", "name")
  is_taken <- names %in% c(names[duplicated(names)], all.vars(calls))
  names[is_taken] <- names(names)[is_taken]
  list(
    calls = do.call(substitute, list(calls, lapply(names, as.name))),
    columns = setNames(lapply(found, `[[`, "cells"), names)
  )
}

# The name of the variable that `part` takes from outside the data, or NULL.
member_name <- function(part, home, in_data, n_rows) {
  if (!is.call(part) || !deparse1(part[[1]]) %in% c("$", "[[", "[")) return(NULL)
  base <- part[[2]]
  name <- if (is.name(base)) as.character(base) else member_name(base, home, in_data, n_rows)
  subscripts <- if (!identical(part[[1]], quote(`$`))) all.vars(part[-2])
  if (is.null(name) || any(c(if (is.name(base)) name, subscripts) %in% in_data)) return(NULL)
  whole <- if (is.name(base)) get0(name, home) else eval(base, home)
  # Taking rows from something shorter than the data is a look-up, which stays in the formula.
  if (count_rows(whole) < n_rows) return(NULL)
  if (is.list(whole)) return(column_taken(part, whole, home))
  if (NROW(whole) > n_rows) name
}

# The same subscript, on a single row that holds the names.
column_taken <- function(part, whole, home) {
  part[[2]] <- list2DF(as.list(setNames(nm = names(whole))))
  if (length(part) > 3) part[[3]] <- 1
  name <- tryCatch(eval(part, home), error = function(error) NULL)
  if (is.character(name) && isTRUE(name %in% names(whole))) name
}

# The variables that are arguments of a function, rather than predictors as they stand.
computed_with <- function(calls) unlist(lapply(Filter(is.call, as.list(calls)), all.vars))
