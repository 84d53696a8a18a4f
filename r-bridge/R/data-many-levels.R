# Factors with very many levels, whose indicators are coded sparsely, as Python codes them.

most_dense_levels <- 512

# model.matrix() sees two levels in such a factor's place, and so shows whether the first level
# gets a column.
code_sparingly <- function(frame, contrasts) {
  uses <- attr(attr(frame, "terms"), "factors") > 0
  is_lone <- rowSums(uses[, colSums(uses) > 1, drop = FALSE]) == 0
  is_treated <- vapply(as.list(contrasts)[names(frame)], identical, TRUE, "contr.treatment")
  many <- which(is_lone & is_treated & vapply(frame, nlevels, 1) > most_dense_levels)
  x <- code_frame(replace(frame, many, list(gl(2, 1, nrow(frame)))), contrasts)
  for (i in many) x <- with_indicators(x, frame[[i]], rownames(uses)[i])
  x
}

# `x` with an indicator for each level of `variable`, in place of the stand-in columns of `term`.
with_indicators <- function(x, variable, term) {
  is_of_term <- attr(x, "sources") == term
  rows <- setdiff(seq_along(variable), attr(variable, "ignored"))
  codes <- as.integer(variable)[rows]
  indicators <- Matrix::sparseMatrix(
    rows, replace(codes, is.na(codes), nlevels(variable)), x = ifelse(is.na(codes), NA_real_, 1),
    dims = c(nrow(x), nlevels(variable)), dimnames = list(NULL, paste0(term, levels(variable)))
  )
  if (sum(is_of_term) == 1) indicators <- indicators[, -1, drop = FALSE]
  added <- ncol(x) + seq_len(ncol(indicators))
  order <- append(which(!is_of_term), added, which(is_of_term)[1] - 1)
  structure(
    cbind(x, indicators)[, order, drop = FALSE],
    scalable = c(attr(x, "scalable"), logical(ncol(indicators)))[order],
    sources = c(attr(x, "sources"), rep(term, ncol(indicators)))[order]
  )
}
