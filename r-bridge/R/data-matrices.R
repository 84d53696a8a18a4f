# The matrix interface, dense and sparse.

matrix_problem <- function(x, y, unlabeled, na.action, subset = NULL, given = list(),
                           sentences = list(), type = NULL) {
  marker <- attr(given, "marker")
  y <- unmark_at_fit(y, marker)
  guidance <- attr(given, "guidance")
  values <- structure(read_row_values(given, x, unlabeled), marker = marker, guidance = guidance)
  aside <- colnames(x) %in% named_columns(given)
  if (any(aside)) x <- (if (is.data.frame(x)) as_table(x) else x)[, !aside, drop = FALSE]
  force(sentences)  # it tells Python what to start with
  check_apart(x, y, subset)
  if (needs_coding(x) || length(guidance$guesses)) {
    formula <- stats::as.formula("~ .", baseenv())
    return(formula_problem(formula, x, unlabeled, na.action, subset, y, values, sentences, type))
  }
  refuse_idle_sentence_model(sentences)
  names <- if (is.data.frame(x)) names(x)
  x <- as_numbers(x, "x")
  if (!nrow(x) || !ncol(x)) fail("`x` has no rows or no columns.")
  n_data <- nrow(x)
  labels <- or_also(guided_response(y, "y", guidance, n_data, type), refuse_infinite(x))
  is_svm <- is_svm_fit(na.action, has_unlabeled_rows(labels, type, x, unlabeled, values$weights))
  if (!is.null(unlabeled)) x <- rbind(x, align_columns(unlabeled, x, "unlabeled"))
  running <- if (!is_svm) running_columns(as.data.frame(x), NULL, intersect(names, colnames(x)))
  if (length(running)) x <- x[, !colnames(x) %in% running, drop = FALSE]
  problem <- new_problem(x, labels, n_data, rep(TRUE, ncol(x)), column_names(x), list())
  problem$blueprint$marker <- marker
  rows <- chosen_rows(subset, rownames(x), n_data)
  problem <- with_guidance(take_rows(with_row_values(problem, values), rows), guidance, labels)
  if (!fills_blanks(na.action, is_svm)) return(problem)
  refuse_empty(column_names(x)[column_sums(is.na(problem$x)) == nrow(problem$x)])
  problem$blueprint$fills <- column_medians(problem$x)
  spacers <- rows %in% spacer_rows(x, labels, NULL, x)
  codes <- as_numeric_codes(problem$y)[which(!spacers)]
  problem$blueprint$imputer <- learn_number_imputer(problem$x[!spacers, , drop = FALSE], codes)
  problem$x <- filled_matrix(problem$blueprint, problem$x)
  if (any(spacers)) problem$x[spacers, ] <- NA
  problem
}

# Text has levels and times have units, which a blueprint keeps.
needs_coding <- function(x) {
  if (!is.data.frame(x)) return(is.character(x) || is.factor(x) || is_time(x))
  !all(vapply(x, holds_numbers, TRUE))
}

holds_numbers <- function(column) is.numeric(column) || is.logical(column)

is_sparse <- function(x) inherits(x, "sparseMatrix")

# A matrix of doubles or a dgCMatrix, with row names.
as_numbers <- function(x, argument) {
  if (inherits(x, "matrix.csr")) x <- from_csr(x)
  if (inherits(x, "simple_triplet_matrix")) {
    x <- Matrix::sparseMatrix(x$i, x$j, x = x$v, dims = c(x$nrow, x$ncol), dimnames = x$dimnames)
  }
  if (is_sparse(x)) {
    x <- Reduce(methods::as, c("dMatrix", "generalMatrix", "CsparseMatrix"), x)
  } else {
    x <- as_dense_numbers(x, argument)
  }
  if (is.null(rownames(x))) rownames(x) <- seq_len(nrow(x))
  x
}

as_dense_numbers <- function(x, argument) {
  if (is.null(x) || is.function(x)) fail("`", argument, "` must be a matrix or a data frame.")
  as_plain <- function(column) if (is.atomic(column)) unclass(column) else column
  if (is.data.frame(x)) {
    x <- map_columns(as_table(x), conform_column, list(numeric()), names(x), argument)
    x <- new_table(lapply(x, as_plain), .row_names_info(x, 0L))
  } else if (!is.factor(x)) {
    x <- as_plain(read_column(x, argument))
  }
  x <- as.matrix(x)
  if (!is.numeric(x) && !is.logical(x)) fail("`", argument, "` must hold numbers.")
  storage.mode(x) <- "double"
  x
}

# Rows with the columns of `like`: found by name if the two share any, and otherwise by position.
align_columns <- function(rows, like, argument) {
  wanted <- colnames(like)
  if (inherits(rows, "SpatRaster")) rows <- as_table(rows)
  if (is.vector(rows, "numeric") && ncol(like) > 1) rows <- t(rows)
  # The columns of a matrix column have their names only once it is spread out.
  if (is.data.frame(rows) && any(vapply(rows, is.matrix, TRUE))) {
    rows <- as_numbers(Filter(holds_numbers, as_table(rows)), argument)
  }
  given <- colnames(rows)
  if (all(nzchar(wanted)) && any(wanted %in% given) && !identical(wanted, given)) {
    absent <- setdiff(wanted, given)
    if (length(absent)) fail("`", argument, "` lacks the column ", quoted(absent), ".")
    refuse_duplicate_names(given, wanted)
    rows <- (if (is.data.frame(rows)) as_table(rows) else rows)[, wanted, drop = FALSE]
  }
  rows <- as_numbers(rows, argument)
  if (ncol(rows) != ncol(like)) {
    fail("`", argument, "` must have ", ncol(like), " columns, not ", ncol(rows), ".")
  }
  if (are_real_names(wanted) && are_real_names(given) && !any(wanted %in% given)) {
    fail(
      "`", argument, "` has the columns ", quoted(given, 3), ", but the model's are ",
      quoted(wanted, 3), ". Give them the model's names, or pass unname(as.matrix(...)) to read ",
      "them by position."
    )
  }
  colnames(rows) <- wanted
  if (is_sparse(like)) methods::as(rows, "CsparseMatrix") else as.matrix(rows)
}

# Those that R makes up for a table, such as V1 and V2, say only the position.
are_real_names <- function(names) {
  is_made_up <- function(stem) identical(names, paste0(stem, seq_along(names)))
  any(nzchar(names)) && !any(vapply(c("V", "X", "Var"), is_made_up, TRUE))
}

row_sums <- function(x) if (is_sparse(x)) Matrix::rowSums(x) else rowSums(x)

column_sums <- function(x) if (is_sparse(x)) Matrix::colSums(x) else colSums(x)

is_complete <- function(x) if (anyNA(x)) unname(row_sums(is.na(x)) == 0) else rep(TRUE, nrow(x))

column_names <- function(x) if (is.null(colnames(x))) paste0("V", seq_len(ncol(x))) else colnames(x)

refuse_infinite <- function(x) {
  is_infinite <- is.infinite(x)
  map_all(function(column) {
    row <- rownames(x)[match(TRUE, is_infinite[, column])]
    fail("Column ", quoted(column_names(x)[column]), " is infinite in row ", quoted(row), ".")
  }, utils::head(which(column_sums(is_infinite) > 0), most_faults + 1))
}

# A sparse matrix travels to and from Python as its cells, counted from 0.
as_cells <- function(x) {
  if (!is_sparse(x)) return(x)
  x <- methods::as(methods::as(x, "generalMatrix"), "TsparseMatrix")
  list(i = x@i, j = x@j, x = x@x, dim = dim(x))
}

from_cells <- function(cells) {
  Matrix::sparseMatrix(cells$i, cells$j, x = cells$x, dims = cells$dim, index1 = FALSE)
}

# e1071 keeps sparse rows in SparseM's format.
as_csr <- function(x) {
  if (!requireNamespace("SparseM", quietly = TRUE)) {
    fail("Sparse matrices need the package SparseM: run install.packages(\"SparseM\").")
  }
  x <- methods::as(methods::as(x, "generalMatrix"), "RsparseMatrix")
  # The format needs a cell, even if every row is zero.
  if (!length(x@x)) x <- Matrix::sparseMatrix(1, 1, x = 0, dims = dim(x), repr = "R")
  class <- methods::getClass("matrix.csr", where = asNamespace("SparseM"))
  methods::new(class, ra = x@x, ja = x@j + 1L, ia = x@p + 1L, dimension = dim(x))
}

from_csr <- function(x) {
  Matrix::sparseMatrix(j = x@ja, p = x@ia - 1L, x = x@ra, dims = x@dimension)
}
