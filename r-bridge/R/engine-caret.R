#' Train with caret
#'
#' A model list for the `method` argument of `caret::train()`. It tunes `cost` and `gamma`. Give
#' `train()` the labeled rows, and the others as `unlabeled`; that and any other argument of
#' [s4vm()] is passed on to each fit, and `unseen` to [predict.s4vm()]. `train()`'s `weights` are
#' those of [s4vm()].
#'
#' The unlabeled rows go through the same formula, `preProcess` or recipe as the labeled ones.
#'
#' A character column of prose is read as [text][text-terms], and `text.columns` names any others.
#' Give `train()` a data frame and the response, or a recipe with `strings_as_factors = FALSE`: its
#' formula would make a column for each text.
#'
#' @return A list in caret's format for custom models.
#' @examplesIf requireNamespace("caret", quietly = TRUE) && (interactive() || s4vm_ready())
#' labeled <- c(1:5, 51:55, 101:105)
#' caret::train(
#'   iris[labeled, 1:4], iris$Species[labeled],
#'   unlabeled = iris[-labeled, 1:4], n.starts = 10, method = caret_s4vm(),
#'   tuneGrid = data.frame(cost = c(1, 10), gamma = 0.25),
#'   trControl = caret::trainControl("cv", number = 3)
#' )
#' @export
caret_s4vm <- function() {
  coding <- NULL
  list(
    label = "Safe Semi-Supervised Support Vector Machine",
    library = "s4vm",
    type = c("Classification", "Regression"),
    parameters = data.frame(
      parameter = c("cost", "gamma"), class = "numeric", label = c("Cost", "Gamma")
    ),
    grid = caret_grid,
    # train() calls this first. The fits may run in other processes, out of its formula's sight.
    check = function(...) {
      coding <<- caret_coding()
      TRUE
    },
    # nolint start: object_name_linter. caret names these arguments.
    fit = function(x, y, wts, param, lev, last, classProbs, ..., unlabeled = NULL, unseen = NULL) {
      # nolint end
      n_given <- NROW(unlabeled)
      if (!is.null(unlabeled)) unlabeled <- as_caret_rows(unlabeled, coding, parent.frame())
      if (n_given && !NROW(unlabeled)) fail_for_lost_rows(n_given)
      check_recipe_keeps_texts(
        parent.frame()$trained_rec, x, list(...)$text.columns,
        "recipe(..., strings_as_factors = FALSE)"
      )
      model <- s4vm_with_text_columns(
        x, y, cost = param$cost, gamma = param$gamma, probability = classProbs, ...,
        weights = wts, unlabeled = unlabeled
      )
      structure(with_unseen(model, unseen), class = c("s4vm_in_caret", class(model)))
    },
    predict = caret_predict,
    prob = caret_probabilities,
    levels = function(x) x$levels,
    sort = function(x) x[order(x$cost, x$gamma), ]
  )
}

# caret writes the arguments of train() into each fit as `param`, the raw unlabeled rows among them.
#' @export
`$<-.s4vm_in_caret` <- function(x, name, value) {  # nolint: object_name_linter.
  if (name == "param") x else NextMethod()
}

caret_grid <- function(x, y, len = 3, search = "grid") {
  if (search == "grid") {
    steps <- seq_len(len) - 1
    return(expand.grid(cost = 4^steps, gamma = 4^(steps - (len - 1) %/% 2) / ncol(x)))
  }
  data.frame(cost = 2^stats::runif(len, -2, 8), gamma = 2^stats::runif(len, -4, 3) / ncol(x))
}

# The blueprint by which train() has turned its formula into a matrix, if it was given one.
caret_coding <- function() {
  training <- frame_of_caller(utils::getS3method("train", "formula", envir = asNamespace("caret")))
  if (is.null(training)) return(NULL)
  terms <- stats::delete.response(training$Terms)
  data <- as_table(training$data)
  coding <- new_coding(terms, stats::.getXlevels(terms, training$m), training$cons, data)
  without_caller(coding, names(data), nrow(data))
}

new_coding <- function(terms, xlevels, contrasts, data) {
  prototype <- data[0, intersect(all.vars(terms), names(data)), drop = FALSE]
  list(terms = terms, xlevels = xlevels, contrasts = contrasts, prototype = prototype)
}

# caret does not tell a model what it did to the labeled rows, but its caller holds the steps.
as_caret_rows <- function(rows, coding, caller) {
  if (!is.null(caller$trained_rec)) return(recipes::bake(caller$trained_rec, as_table(rows)))
  if (!"ppObj" %in% names(caller)) {
    fail("This version of caret hides how it transforms rows, so `unlabeled` cannot be used.")
  }
  if (!is.null(coding)) {
    rows <- as.matrix(formula_matrix(coding, conform_table(rows, coding$prototype, "unlabeled")))
  }
  if (is.null(caller$ppObj)) rows else predict(caller$ppObj, rows)
}

# nolint start: object_name_linter. caret names these arguments.
caret_predict <- function(modelFit, newdata, submodels = NULL) {
  predict_in_engine(modelFit, newdata, "train()")
}

caret_probabilities <- function(modelFit, newdata, submodels = NULL) {
  shares <- predict_in_engine(modelFit, newdata, "train()", type = "prob")
  data.frame(shares, row.names = NULL, check.names = FALSE)
}
# nolint end
