# From a formula to the matrix that svm() builds: model.matrix() without the intercept.
#
# A blueprint is what that takes for new rows: `terms`, `xlevels`, `contrasts`, a `prototype` of
# the columns that the formula reads, and where they apply the `units` of durations, `bundles`,
# `fills` and whether the formula `sees.blanks` before them, a `imputer` of blanks, the encoders of
# `texts`, their `sentence.model`, the `marker` of unlabeled rows, and its `guesses` and
# `descriptions`. Its `variables` say which columns of the matrix belong together. A model holds
# these fields itself.

# `y` is the response, if the formula has none. `given` may have `weights` and `groups`.
# `sentences` is from sentence_options().
formula_problem <- function(formula, data, unlabeled, na.action, subset = NULL, y = NULL,
                            given = list(), sentences = list(), type = NULL) {
  force(sentences)  # it tells Python what to start with
  if (!is.null(data)) data <- as_table(data)
  values <- read_row_values(given, data, unlabeled)
  apart <- split_guesses(formula, attr(given, "guidance")$guesses)
  guidance <- guidance_within(attr(given, "guidance"), apart$guesses, data, unlabeled)
  formula <- without_in_dot(apart$formula, named_columns(given))
  data <- with_absent_response(data, formula, guidance)
  prose <- find_prose(formula, data, unlabeled)
  bundles <- bundle_columns(formula, data, prose)
  terms <- read_terms(formula, data, bundles, prose)
  if (!calls_text(attr(terms, "variables"))) refuse_idle_sentence_model(sentences)
  response <- if (attr(terms, "response")) terms[[2]]
  marker <- attr(given, "marker")
  home <- environment(terms)
  cells <- if (is.null(response)) y else response_at_fit(response, data, home, marker, subset)
  name <- if (is.null(response)) "y" else deparse1(response)
  y <- attempt(guided_response(cells, name, guidance, NROW(data), type))
  labels <- if (!is_fault(y)) y
  is_svm <- is_svm_fit(
    na.action,
    length(apart$guesses) || has_unlabeled_rows(labels, type, data, unlabeled, values$weights),
    calls_text(attr(terms, "variables"))
  )
  used <- columns_in(terms, bundles)
  in_dot <- setdiff(used, all.vars(formula))
  if (is_svm) caution_if_saved_row_names(data, in_dot)
  running <- if (!is_svm) running_columns(data, unlabeled, in_dot, length(used))
  if (length(running)) {
    formula <- without_in_dot(formula, running)
    bundles <- bundle_columns(formula, data, prose)
    terms <- read_terms(formula, data, bundles, prose)
  }
  bare <- intersect(names(data), c(attr(terms, "term.labels"), unlist(bundles)))
  or_also(
    together(
      if (is_fault(y)) stop(y),
      coded <- code_table(
        terms, data, bundles, unlabeled, fills_blanks(na.action, is_svm), subset, NROW(cells),
        labels, sentences
      )
    ),
    if (length(bare)) refuse_infinite(as_numbers(Filter(is.numeric, data[bare]), "data"))
  )
  x <- coded$x
  blueprint <- coded$blueprint
  blueprint$marker <- marker
  blueprint$terms <- with_response_class(blueprint$terms, stats::.MFclass(cells))
  problem <- new_problem(x, y, coded$n_data, attr(x, "scalable"), attr(x, "sources"), blueprint)
  problem$cells <- coded$cells
  with_guidance(take_rows(with_row_values(problem, values), coded$rows), guidance, y, coded$rows)
}

# The matrix `x` of the `n_data` rows and the unlabeled, its `blueprint`, and the chosen `rows`.
# The response `y` only says what a blank means.
code_table <- function(terms, data, bundles, unlabeled, is_filled, subset, n_responses, y,
                       sentences) {
  variables <- read_variables(terms, data, bundles, n_responses)
  table <- variables$table
  row_names <- rownames(table)
  n_data <- nrow(table)
  if (!is.null(unlabeled)) {
    more <- conform_table(unlabeled, table[0, , drop = FALSE], "unlabeled")
    if (!is.data.frame(unlabeled)) unlabeled <- more
    table <- stack_tables(table, more)
    row_names <- c(row_names, rownames(more))
  }
  chosen <- chosen_rows(subset, row_names, n_data)
  spacers <- if (is_filled) spacer_rows(data, y, unlabeled, table)
  rows <- chosen[!chosen %in% spacers]
  fills <- if (is_filled) learn_fills(table[rows, , drop = FALSE], variables$calls)
  if (is_filled) fills[names(Filter(is_texts, table))] <- ""
  has_gaps <- vapply(table[rows, names(fills), drop = FALSE], is_partly_missing, TRUE)
  given <- if (length(spacers)) table[-spacers, , drop = FALSE] else table
  blueprint <- learn_blueprint(
    terms, variables$calls, given, fill_table(given, fills[has_gaps]), bundles, fills
  )
  predictors <- read_predictors(blueprint, table)
  codes <- as_numeric_codes(y)[seq_len(nrow(table))]
  if (is_filled) {
    blueprint$xlevels <- without_idle_blanks(blueprint$xlevels, predictors$variables, codes, rows)
  }
  texts <- learn_texts(blueprint, predictors$table, predictors$variables, rows, sentences)
  blueprint$texts <- texts$encoders
  blueprint$sentence.model <- texts$sentence_model
  variables <- conform_variables(blueprint, predictors, "error", texts$blocks)
  is_factor <- names(variables) %in% names(blueprint$xlevels) | vapply(variables, is_truth, TRUE)
  is_text <- names(variables) %in% vapply(names(blueprint$texts), text_label, "")
  is_number <- !is_factor & !is_text & is_filled & is.null(bundles)
  blueprint$imputer <- learn_imputer(variables, is_factor, is_number, rows, codes)
  x <- code_variables(blueprint, predictors$frame, variables)
  if (length(spacers)) x <- with_blank_rows(x, spacers)
  blueprint$contrasts <- attr(x, "contrasts")
  blueprint$variables <- matrix_variables(blueprint, attr(x, "sources"))
  rownames(x) <- row_names
  cells <- cells_to_tune(blueprint, predictors$table, sentences)
  list(x = x, blueprint = blueprint, rows = chosen, n_data = n_data, cells = cells)
}

# A sparse matrix would lose its attributes.
with_blank_rows <- function(x, rows) {
  kept <- attributes(x)[c("scalable", "sources", "contrasts")]
  x[rows, 1] <- NA
  structure(x, scalable = kept$scalable, sources = kept$sources, contrasts = kept$contrasts)
}

is_partly_missing <- function(column) anyNA(column) && !all(is.na(column))

with_response_class <- function(terms, class) {
  if (!attr(terms, "response")) return(terms)
  classes <- c(setNames(class, deparse1(terms[[2]])), attr(terms, "dataClasses"))
  structure(terms, dataClasses = classes)
}

# `table` has the `given` rows with their `fills`.
learn_blueprint <- function(terms, calls, given, table, bundles, fills) {
  refuse_lists(table[intersect(names(table), as.character(Filter(is.name, as.list(calls))))])
  response <- if (attr(terms, "response")) terms[[2]]
  reading <- function(calls) {
    structure(terms, predvars = as.call(append(as.list(calls), response, after = 1)))
  }
  frame_of <- function(rows) model_frame(reading(calls), rows, bundles)
  # Some functions, poly() among them, take missing values only once they have been fitted.
  frame <- tryCatch(frame_of(table), error = function(error) frame_of(na.omit(table)))
  if (!is.null(fills)) frame <- with_blanks_seen(frame, given)
  learned <- c(calls[[1]], unname(Map(stats::makepredictcall, frame, as.list(calls)[-1])))
  variables <- variables_of(frame, table, bundles, fills)
  check_predictors(variables, filled = !is.null(fills))
  blueprint <- list(
    terms = structure(reading(learned), dataClasses = vapply(frame, stats::.MFclass, "")),
    xlevels = learn_levels(variables, filled = !is.null(fills)),
    contrasts = Filter(length, lapply(variables, attr, "contrasts")),
    prototype = table[0, , drop = FALSE]
  )
  durations <- lapply(Filter(is_duration, variables), units)
  optional <- list(
    units = if (length(durations)) durations, bundles = bundles, fills = fills,
    sees.blanks = if (!is.null(fills)) TRUE
  )
  c(blueprint, Filter(Negate(is.null), optional))
}

learn_levels <- function(variables, filled) {
  has_levels <- function(column) is.factor(column) || is.character(column)
  lapply(Filter(has_levels, variables), function(column) {
    levels <- levels(as.factor(column))
    if (filled) levels[order(levels %in% missing_level)] else levels
  })
}

# Each bundle has a placeholder. So has each text, which is missing where the text is.
model_frame <- function(terms, table, bundles) {
  columns <- c(table[!names(table) %in% unlist(bundles)], lapply(bundles, function(bundle) {
    numeric(nrow(table))
  }))
  terms <- stats::delete.response(terms)
  texts <- texts_in(attr(terms, "predvars"))
  for (i in which(!is.na(texts))) {
    attr(terms, "predvars")[[i + 1]] <- as.name(texts[i])
    columns[[texts[i]]] <- ifelse(is.na(table[[texts[i]]]), NA_real_, 0)
  }
  rows <- new_table(columns, attr(table, "row.names"))
  frame <- stats::model.frame(terms, rows, na.action = na.pass)
  if (nrow(frame) != nrow(table)) {
    fail("The formula gives ", nrow(frame), " values for ", nrow(table), " rows.")
  }
  frame
}

# The predictors before they are coded: those of the frame, and the columns in its bundles.
variables_of <- function(frame, table, bundles, fills) {
  variables <- c(Map(read_variable, frame, names(frame)), table[unlist(bundles)])
  if (is.null(fills)) return(variables)
  lapply(variables, function(variable) {
    if (!is.logical(variable) || !is.null(dim(variable))) return(variable)
    fill_column(factor(variable, c(FALSE, TRUE)), missing_level)
  })
}

# What the formula's functions return may have a class too.
read_variable <- function(variable, name) {
  if (is.object(variable) && !is.factor(variable)) read_column(variable, name) else variable
}

formula_matrix <- function(blueprint, table, unseen = "error") {
  predictors <- read_predictors(blueprint, table)
  text_blocks <- encode_texts(blueprint, predictors$table)
  variables <- conform_variables(blueprint, predictors, unseen, text_blocks)
  code_variables(blueprint, predictors$frame, variables)
}

# The `table` with its fills, its model `frame`, and the `variables` to code.
read_predictors <- function(blueprint, table) {
  filled <- fill_table(table, blueprint$fills)
  frame <- model_frame(with_tolerant_splines(blueprint$terms), filled, blueprint$bundles)
  if (isTRUE(blueprint[["sees.blanks"]])) frame <- with_blanks_seen(frame, table)
  variables <- variables_of(frame, filled, blueprint$bundles, blueprint$fills)
  list(table = filled, frame = frame, variables = variables)
}

# With the levels and the units of the fit. `text_blocks` has the columns of each text.
conform_variables <- function(blueprint, predictors, unseen, text_blocks) {
  variables <- predictors$variables
  leveled <- names(blueprint$xlevels)
  variables[leveled] <- map_all(
    with_known_levels, variables[leveled], blueprint$xlevels, leveled, unseen,
    filled = !is.null(blueprint$fills)
  )
  timed <- names(blueprint$units)
  variables[timed] <- Map(in_units, variables[timed], blueprint$units)
  texts <- texts_in(predictor_calls(blueprint$terms))
  for (i in which(!is.na(texts))) variables[[i]] <- text_blocks[[texts[i]]]
  blanks <- attr(predictors$frame, "blanks")
  for (i in which(lengths(blanks) > 0)) attr(variables[[i]], "blank") <- blanks[[i]]
  variables
}

code_variables <- function(blueprint, frame, variables) {
  variables <- with_imputed_cells(variables, blueprint[["imputer"]])
  contrasts <- contrasts_of(variables, blueprint$contrasts)
  for (name in names(blueprint$bundles)) {
    variables[[name]] <- code_bundle(variables[blueprint$bundles[[name]]], contrasts)
  }
  frame <- `attributes<-`(variables[seq_along(frame)], attributes(frame))
  structure(code_sparingly(frame, contrasts), contrasts = if (length(contrasts)) contrasts)
}

# The attribute `ignored` has the rows with no known level. Unless one is guessed, all their
# indicators are 0.
with_known_levels <- function(column, levels, name, unseen, filled) {
  cells <- as.character(column)
  codes <- match(cells, levels)
  is_new <- is.na(codes) & !is.na(column)
  ignored <- which(is_new & (unseen == "ignore" | (filled & cells %in% missing_level)))
  codes[ignored] <- 1L
  if (unseen == "error" && anyNA(codes[is_new])) {
    fail_for_unseen(
      "Column ", quoted(name), " has the level ", quoted(unique(cells[is_new & is.na(codes)])),
      ", which the model has not seen; it knows ", quoted(levels), "."
    )
  }
  # One level has no contrasts: it is a constant column.
  if (length(levels) == 1) return(structure(as.numeric(codes), ignored = ignored))
  structure(codes, levels = levels, class = c(if (is.ordered(column)) "ordered", "factor"),
            ignored = ignored)
}

contrasts_of <- function(variables, given) {
  coded <- Filter(function(variable) is.factor(variable) || is.logical(variable), variables)
  Map(function(variable, contrasts) {
    if (is.null(contrasts)) getOption("contrasts")[[1 + is.ordered(variable)]] else contrasts
  }, coded, as.list(given)[names(coded)])
}

# The attribute `scalable` is false for the columns of a text or a factor's main effect, and
# `sources` has each column's term.
code_frame <- function(frame, contrasts) {
  terms <- attr(frame, "terms")
  contrasts <- contrasts[intersect(names(frame), names(contrasts))]
  x <- stats::model.matrix(terms, frame, contrasts.arg = if (length(contrasts)) contrasts)
  term <- attr(x, "assign")
  scalable <- rep(TRUE, ncol(x))
  sources <- attr(terms, "term.labels")[term]
  for (i in seq_along(frame)) {
    columns <- attr(terms, "factors")[i, term] > 0
    ignored <- attr(frame[[i]], "ignored")
    if (length(ignored)) x[ignored, columns] <- x[ignored, columns] * 0
    if (names(frame)[i] %in% names(contrasts)) {
      scalable[columns & attr(terms, "order")[term] == 1] <- FALSE
    }
    if (!is.null(attr(frame[[i]], "scalable"))) scalable[columns] <- attr(frame[[i]], "scalable")
    if (!is.null(attr(frame[[i]], "sources"))) {
      sources[columns] <- attr(frame[[i]], "sources")
      colnames(x)[columns] <- colnames(frame[[i]])
    }
  }
  structure(x, scalable = scalable, sources = sources)
}
