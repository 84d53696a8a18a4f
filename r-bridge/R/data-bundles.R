# Very wide tables. terms() needs memory and stack by the square of the number of variables, so
# the columns that only `.` stands for are bundled, and each bundle is one matrix variable.

most_unbundled <- 2000
most_interacting <- 10000

# A list of runs of column names, named by the variable that stands for each. A column of `prose`
# stays apart.
bundle_columns <- function(formula, data, prose = NULL, most = most_unbundled) {
  right <- formula[[length(formula)]]
  if (length(data) <= most || !"." %in% all.vars(right)) return(NULL)
  if (!only_adds_dot(right)) {
    if (length(data) <= most_interacting) return(NULL)
    fail("With over ", most_interacting, " columns, `.` can only be added, as in y ~ . + a:b.")
  }
  is_vector <- vapply(data, function(column) is.atomic(column) && is.null(dim(column)), TRUE)
  loose <- unname(is_vector) & !names(data) %in% c(all.vars(formula), prose)
  # With no intercept, model.matrix() gives the first factor a column for every level.
  has_contrasts <- function(column) {
    is_categorical(column) && (!is.character(column) || length(unique(na.omit(column))) > 1)
  }
  loose[which(loose)[Position(has_contrasts, data[loose], nomatch = 0)]] <- FALSE
  runs <- split(names(data)[loose], cumsum(!loose)[loose])
  setNames(runs, paste0(".columns", seq_along(runs)))
}

only_adds_dot <- function(part) {
  if (!is.call(part) || !"." %in% all.vars(part)) return(TRUE)
  deparse1(part[[1]]) %in% c("+", "-", "(") && all(vapply(as.list(part)[-1], only_adds_dot, TRUE))
}

# What terms() expands `.` to.
bundled_names <- function(data, bundles) {
  if (is.null(bundles)) return(data)
  bundle <- rep(names(bundles), lengths(bundles))[match(names(data), unlist(bundles))]
  names <- unique(ifelse(is.na(bundle), names(data), bundle))
  list2DF(setNames(rep(list(logical()), length(names)), names))
}

# The columns that model.matrix() would give these variables, each with its `contrasts`.
code_bundle <- function(variables, contrasts) {
  labels <- as_term_labels(names(variables))
  contrasts <- as.list(contrasts)[names(variables)]
  blocks <- Map(code_bundled_variable, variables, labels, contrasts)
  widths <- vapply(blocks, ncol, 1L)
  scalable <- rep(vapply(contrasts, is.null, TRUE), widths)
  structure(do.call(cbind, unname(blocks)), scalable = scalable, sources = rep(labels, widths))
}

as_term_labels <- function(names) ifelse(make.names(names) == names, names, paste0("`", names, "`"))

code_bundled_variable <- function(variable, label, contrasts) {
  kept <- !seq_along(variable) %in% attr(variable, "ignored")
  if (is.null(contrasts)) return(matrix(as.numeric(variable) * kept, dimnames = list(NULL, label)))
  if (is.logical(variable)) variable <- factor(variable, c(FALSE, TRUE))
  coding <- stats::contrasts(`attr<-`(variable, "contrasts", contrasts))
  suffixes <- if (is.null(colnames(coding))) seq_len(ncol(coding)) else colnames(coding)
  block <- coding[as.integer(variable), , drop = FALSE] * kept
  `dimnames<-`(block, list(NULL, paste0(label, suffixes)))
}
