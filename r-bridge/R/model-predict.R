#' Predict with a fitted model
#'
#' Works as [e1071::predict.svm()] does, and needs no Python except for a named
#' [sentence model][text-terms]. The one difference is that every row gets a result: `NA` if it
#' lacks a predictor. Columns are found by name, and a response among them is never read.
#'
#' There is a warning, by column, if many rows lie beyond the range of a number that the fit has
#' seen, as when a date has moved on, or seem to be in another unit. Their answers may be wrong
#' however sure they look.
#'
#' @param object A model from [s4vm()].
#' @param newdata Rows in the form that the model was fitted to. By default, its fitted values are
#'   returned.
#' @param decision.values Whether to attach the decision values, a column for each pair of classes.
#'   If the committee predicts, they are log odds.
#' @param probability Whether to attach class probabilities. A model with no committee must have
#'   been fitted with `probability = TRUE`.
#' @param ... Ignored with a warning, unless one looks like a misspelling.
#' @param na.action `na.omit` drops the rows that lack a predictor, and `na.fail` refuses them. A
#'   model whose fit fills blanks, as one with unlabeled rows does, fills them here too.
#' @param unseen What to do about a level that the model has not seen: `"error"`, `"missing"` for
#'   `NA` in that row, or `"ignore"` to guess a known level from the row's other predictors.
#' @param type `"class"`, or `"prob"` for a matrix with a column of probabilities for each class.
#'   It has no effect beside `decision.values` or `probability`, which ask for e1071's form.
#' @param text.model The sentence model of the fit, if it must be passed again; see
#'   [use.text.model()].
#' @return A factor, numbers, or for one-classification logicals, named by row, with the attributes
#'   `"decision.values"` and `"probabilities"` if they were asked for.
#' @examplesIf interactive() || s4vm_ready()
#' few <- iris
#' few$Species[-c(1:5, 51:55, 101:105)] <- NA
#' model <- s4vm(Species ~ ., data = few)
#' predict(model, iris[c(10, 60, 110), ], decision.values = TRUE)
#' @export
predict.s4vm <- function(object, newdata, decision.values = FALSE, probability = FALSE, ...,
                         na.action = na.pass, unseen = "error", type = "class", text.model = NULL) {
  object <- if (is.null(text.model)) upgraded(object) else use.text.model(object, text.model)
  if (missing(newdata)) refuse_misnamed_rows(...)
  ignore_in_predict(...names(), type)
  if (isTRUE(grepl("^prob", type)) && !probability && !decision.values) {
    if (missing(newdata)) fail("A model does not hold its rows: pass them as `newdata`.")
    if (is_unmeasured(object)) fail(lack_of_probabilities(object))
    predicted <- predict(
      object, newdata, probability = has_probabilities(object), na.action = na.action,
      unseen = unseen
    )
    return(`rownames<-`(shares_by_level(predicted, object$levels), names(predicted)))
  }
  if (missing(newdata)) return(fitted(object))
  if (probability && !has_probabilities(object)) {
    caution(lack_of_probabilities(object), kind = "fit")
    probability <- FALSE
  }
  check_unseen(unseen)
  if (imputes(na.action) && is.null(object$fills)) {
    fail("The model has no values to fill gaps with: fit it with na.action = \"impute\".")
  }
  x <- new_matrix(object, newdata, unseen = unseen)
  refuse_infinite(x)
  if (is.null(na.action) || imputes(na.action)) na.action <- na.pass
  acted <- as_na_function(na.action)(ifelse(is_complete(x), 0, NA))
  dropped <- attr(acted, "na.action")
  if (inherits(dropped, "omit")) x <- x[-dropped, , drop = FALSE]
  caution_if_beyond_range(object, x)
  predict_matrix(object, x, decision.values, probability)
}

lack_of_probabilities <- function(model) {
  remedy <- if (is_unmeasured(model)) "label some rows" else "fit it with `probability = TRUE`"
  paste0("The model has no probabilities: ", remedy, ".")
}

check_unseen <- function(unseen) {
  if (!isTRUE(unseen %in% c("error", "missing", "ignore"))) {
    fail("`unseen` must be \"error\", \"missing\" or \"ignore\".")
  }
}

# predict.svm() would answer for the rows of the fit.
refuse_misnamed_rows <- function(...) {
  is_rows <- function(value) length(value) > 1 || is.list(value)
  given <- list(...)
  for (name in names(given)[names(given) %in% c("data", "x") | vapply(given, is_rows, TRUE)]) {
    fail("There is no argument `", name, "`. Did you mean `newdata`?")
  }
}

# Published scripts hand predict.svm() the arguments of other models' methods.
ignore_in_predict <- function(names, type) {
  for (name in setdiff(names, c("", "na.rm", "se.fit", "interval", "level"))) {
    ignore_option(name, if (name != "probabilities") names(formals(predict.s4vm)))
  }
  if (!isTRUE(grepl("^(class|prob|response|raw|numeric)", type))) {
    caution("`type` is neither \"class\" nor \"prob\", so it is ignored, as svm() ignores it.",
            kind = "fit")
  }
}

#' @export
fitted.s4vm <- function(object, ...) upgraded(object)[["fitted"]]

new_matrix <- function(model, newdata, argument = "newdata", unseen = "error") {
  if (!is.null(model[["raw"]])) newdata <- prepared_rows(model$raw, newdata, argument)
  if (is.null(model$terms)) {
    return(filled_matrix(model, align_columns(newdata, no_rows(model), argument)))
  }
  table <- model_table(model, newdata, argument)
  if (!nrow(table)) return(no_rows(model))
  with_read_guesses(formula_matrix(model, table, unseen), model[["guesses"]], table)
}

# The columns of `rows` that a model with a formula reads.
model_table <- function(model, rows, argument) {
  with_given_guesses(conform_table(rows, model$prototype, argument), model, rows)
}

filled_table <- function(model, rows, argument = "data") {
  fill_table(conform_table(rows, model$prototype, argument), model$fills)
}

no_rows <- function(model) {
  x <- matrix(0, 0, length(model$scaled), dimnames = list(NULL, model$columns))
  if (model$sparse) Matrix::Matrix(x, sparse = TRUE) else x
}

most_block_cells <- 2^22

# A block of rows at a time, since e1071 holds every row's value for every pair of classes.
predict_matrix <- function(model, x, decision.values = FALSE, probability = FALSE) {
  width <- max(length(model$rho), if (!model$sparse) ncol(x), NROW(model$surrogate$weights))
  # e1071 copies the support vectors for each block.
  size <- ceiling(max(most_block_cells, length(model$SV)) / width)
  blocks <- lapply(seq(0, max(nrow(x) - 1, 0), by = size), function(start) {
    rows <- x[start + seq_len(min(size, nrow(x) - start)), , drop = FALSE]
    rownames(rows) <- NULL  # or every step would copy them
    predict_block(model, rows, decision.values, probability && !is.null(model$levels))
  })
  result <- setNames(unscale_response(model, do.call(c, blocks)), rownames(x))
  for (name in intersect(c("decision.values", "probabilities"), names(attributes(blocks[[1]])))) {
    attr(result, name) <- `rownames<-`(do.call(rbind, lapply(blocks, attr, name)), rownames(x))
  }
  result
}

# Rows that are not complete get NA in their place.
predict_block <- function(model, x, decision.values, probability) {
  complete <- is_complete(x)
  rows <- if (all(complete)) x else x[complete, , drop = FALSE]
  # e1071 needs a row to predict, and the result's shape is wanted even if there is none.
  if (!any(complete)) rows <- rbind(rows, 0)
  predict_rows <- if (predicts_by_committee(model)) predict_by_committee else predict_from_svm
  if (has_guessing(model)) predict_rows <- predict_by_guesses
  predicted <- predict_rows(model, scale_rows(model, rows), decision.values, probability)
  place <- replace(cumsum(complete), !complete, NA)
  in_place <- function(name) attr(predicted, name)[place, , drop = FALSE]
  structure(
    unname(predicted[place]),
    decision.values = in_place("decision.values"), probabilities = in_place("probabilities")
  )
}

predict_from_svm <- function(model, rows, decision.values, probability) {
  by_surrogate <- probability && !is.null(model[["surrogate"]])
  predicted <- predict_by_svm(model, rows, decision.values, probability && !by_surrogate)
  if (by_surrogate) attr(predicted, "probabilities") <- shares_beside_svm(model, rows, predicted)
  predicted
}

predict_by_svm <- function(model, rows, decision.values, probability) {
  by_pairs <- decision.values && has_many_classes(model)
  predicted <- predict(
    as_unscaled_svm(model), if (is_sparse(rows)) as_csr(rows) else unname(rows),
    decision.values = decision.values && !by_pairs, probability = probability
  )
  if (by_pairs) attr(predicted, "decision.values") <- pair_values(model, rows)
  predicted
}

# A column for each level, in their order. A class that had no labeled row gets 0.
shares_by_level <- function(predicted, levels) {
  known <- attr(predicted, "probabilities")
  if (is.null(known)) fail(lack_of_probabilities(NULL))
  shares <- matrix(0 * known[, 1], nrow(known), length(levels), dimnames = list(NULL, levels))
  shares[, colnames(known)] <- known
  shares
}

scaling_of <- function(model) {
  zeros <- numeric(length(model$scaled))
  list(
    center = replace(zeros, model$scaled, model$x.scale[["scaled:center"]]),
    spread = replace(zeros + 1, model$scaled, model$x.scale[["scaled:scale"]])
  )
}

scale_rows <- function(model, x) {
  if (!model$sparse) x <- as.matrix(x)
  if (!any(model$scaled)) return(x)
  scaling <- scaling_of(model)
  # A sparse matrix is never centered.
  if (is_sparse(x)) return(x %*% Matrix::Diagonal(x = 1 / scaling$spread))
  t((t(x) - scaling$center) / scaling$spread)
}

unscale_rows <- function(model, x) {
  scaling <- scaling_of(model)
  x <- t(t(as.matrix(x)) * scaling$spread + scaling$center)
  align_columns(unname(x), no_rows(model), "data")
}

# The model as one of e1071's own, for a matrix that is already scaled and a response left so.
as_unscaled_svm <- function(model) {
  model$scaled[] <- FALSE
  structure(unclass(model), class = "svm")
}

unscale_response <- function(model, values) {
  if (is.null(model$y.scale)) return(values)
  values * model$y.scale[["scaled:scale"]] + model$y.scale[["scaled:center"]]
}
