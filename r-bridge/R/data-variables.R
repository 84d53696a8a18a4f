# Which columns of the design matrix make one variable, and of what kind. The method gives a text or
# a column of vectors experts of its own. s4vm_formula/_base/variables.py describes the fields.

# `sources` has each column's term. Columns count from 0, and a variable ends before its `stop`.
matrix_variables <- function(blueprint, sources) {
  terms <- stats::delete.response(blueprint$terms)
  calls <- attr(terms, "predvars")
  bundled <- unlist(blueprint$bundles, use.names = FALSE)
  labels <- c(rownames(attr(terms, "factors")), as_term_labels(bundled))
  names <- c(vapply(as.list(attr(terms, "variables"))[-1], deparse1, ""), bundled)
  texts <- texts_in(calls)[seq_along(labels)]
  has_vectors <- function(call) is.name(call) && NCOL(blueprint$prototype[[deparse1(call)]]) > 1

  kinds <- rep(NA_character_, length(labels))
  kinds[vapply(as.list(blueprint$contrasts)[names], identical, TRUE, "contr.treatment")] <- "factor"
  kinds[which(vapply(as.list(calls)[-1], has_vectors, TRUE))] <- "vector"
  kinds[!is.na(texts)] <- "text"

  runs <- rle(sources)
  variable <- match(runs$values, labels)
  told <- !is.na(kinds[variable])
  if (!any(told)) return(NULL)
  stops <- cumsum(runs$lengths)
  list(
    kind = kinds[variable][told], start = (stops - runs$lengths)[told], stop = stops[told],
    n.sentence.columns = length(blueprint$sentence.model$probe) * !is.na(texts[variable][told]),
    n.score.columns = rep(0, sum(told))  # until a fit has tuned
  )
}
