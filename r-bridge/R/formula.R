# From a formula to the matrix that svm() builds: model.matrix() without the intercept.
#
# A blueprint is what that takes for new rows: `terms`, `xlevels`, `contrasts`, and a `prototype`
# of the columns that the formula reads. A model holds these fields itself.

formula_problem <- function(formula, data, unlabeled) {
  if (!is.null(data)) data <- as_table(data)
  refuse_unknown_variables(formula, data)
  terms <- used_terms(stats::terms(formula, data = data))
  response <- if (attr(terms, "response")) terms[[2]]
  y <- read_response(eval(response, data, environment(terms)), deparse1(response))
  table <- predictor_table(terms, data)
  row_names <- rownames(table)
  n_data <- nrow(table)
  if (!is.null(unlabeled)) {
    unlabeled <- as_table(unlabeled, "unlabeled")
    table <- stack_tables(table, unlabeled)
  }
  blueprint <- learn_blueprint(terms, table)
  x <- formula_matrix(blueprint, table)
  blueprint$contrasts <- attr(x, "contrasts")
  rownames(x) <- c(row_names, rownames(unlabeled))
  new_problem(x, y, n_data, !is_dummy(x, blueprint$terms), blueprint)
}

refuse_unknown_variables <- function(formula, data) {
  named <- all.vars(formula)
  refuse_duplicate_names(names(data), if ("." %in% named) names(data) else named)
  # In `d$a` and in `function(a)`, `a` is not a variable.
  if (any(c("$", "@", "function", "with") %in% all.names(formula))) return()
  unknown <- Filter(
    function(name) !exists(name, environment(formula)), setdiff(named, c(".", names(data)))
  )
  if (length(unknown)) fail("The formula names ", quoted(unknown), ", which is not in the data.")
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

# The columns that the predictors read: those of `data`, and vectors as long from the environment.
predictor_table <- function(terms, data) {
  named <- all.vars(attr(stats::delete.response(terms), "variables"))
  outside <- lapply(setNames(nm = setdiff(named, names(data))), get0, environment(terms))
  if (is.null(data)) data <- data.frame(row.names = seq_len(max(vapply(outside, NROW, 1))))
  table <- data[intersect(named, names(data))]
  for (name in names(outside)) {
    if (NROW(outside[[name]]) == nrow(table)) table[[name]] <- outside[[name]]
  }
  if (!nrow(table)) fail("The data have no rows.")
  table[] <- lapply(table, without_blanks)
  table
}

learn_blueprint <- function(terms, table) {
  lists <- Filter(function(column) identical(class(column), "list"), table)
  check_predictors(lists[intersect(names(lists), attr(terms, "term.labels"))])
  frame_of <- function(rows) {
    stats::model.frame(stats::delete.response(terms), rows, na.action = na.pass)
  }
  # Some functions, poly() among them, take missing values only once they have been fitted.
  frame <- tryCatch(frame_of(table), error = function(error) frame_of(na.omit(table)))
  check_predictors(frame)
  response <- if (attr(terms, "response")) terms[[2]]
  learned <- as.list(attr(attr(frame, "terms"), "predvars"))
  predvars <- as.call(append(learned, response, after = 1))
  classes <- vapply(frame, stats::.MFclass, "")
  list(
    terms = structure(terms, predvars = predvars, dataClasses = classes),
    xlevels = stats::.getXlevels(attr(frame, "terms"), frame),
    contrasts = Filter(length, lapply(frame, attr, "contrasts")),
    prototype = table[0, , drop = FALSE]
  )
}

formula_matrix <- function(blueprint, table) {
  terms <- stats::delete.response(blueprint$terms)
  frame <- stats::model.frame(terms, table, na.action = na.pass)
  for (name in names(blueprint$xlevels)) {
    column <- with_known_levels(frame[[name]], blueprint$xlevels[[name]], name)
    # One level has no contrasts: it is a constant column.
    frame[[name]] <- if (nlevels(column) == 1) as.numeric(column) else column
  }
  contrasts <- if (length(blueprint$contrasts)) blueprint$contrasts
  stats::model.matrix(terms, frame, contrasts.arg = contrasts)
}

# The columns of a factor's main effect, which are not scaled.
is_dummy <- function(x, terms) {
  labels <- attr(terms, "term.labels")[attr(x, "assign")]
  factors <- names(attr(x, "contrasts"))
  labels %in% c(factors, paste0("`", factors, "`"))
}
