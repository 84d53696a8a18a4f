#' Use s4vm in tidymodels
#'
#' Loading this package gives parsnip's `svm_rbf()`, `svm_linear()` and `svm_poly()` the engine
#' `"s4vm"`. Leave the unlabeled rows in the data, with `NA` as their outcome, so that a recipe
#' transforms them with the others, and make resamples with [resample_labeled()]. parsnip calls
#' `parsnip_s4vm()` and `parsnip_s4vm_predict()`; there is no need to.
#'
#' `rbf_sigma` and `scale_factor` are `gamma` in [s4vm()], and `margin` is `epsilon`. Their default
#' ranges suit scaled columns. As with kernlab, `svm_poly()` has `coef0 = 1`, and a classifier has
#' `probability = TRUE`. `set_engine()` takes any other argument of [s4vm()] except `unlabeled`,
#' as well as `unseen` and `risk.aversion = tune()`. Case weights are `weights`.
#'
#' A character column of prose is read as [text][text-terms], and `text.columns` names any others.
#' A recipe would make factors of them, so give `workflows::add_recipe()` the `blueprint`
#' `hardhat::default_recipe_blueprint(strings_as_factors = FALSE)`. `text()` itself works in the
#' formula of `fit()` on a model, or of `workflows::add_model()`, but not in that of
#' `workflows::add_formula()`.
#'
#' @param text.columns The names of columns to read by their words, as `text()` does.
#' @param formula,data,... As in [s4vm()].
#' @param object,newdata,unseen As in [predict.s4vm()].
#' @param range,trans As in `dials::new_quant_param()`.
#' @return A model from [s4vm()], or from `risk.aversion()` a parameter of \pkg{dials}.
#' @examplesIf requireNamespace("parsnip", quietly = TRUE) && (interactive() || s4vm_ready())
#' few <- iris
#' few$Species[-c(1:5, 51:55, 101:105)] <- NA
#' spec <- parsnip::svm_rbf("classification", engine = "s4vm", cost = 10)
#' predict(parsnip::fit(spec, Species ~ ., few), iris[c(10, 60), ], type = "prob")
#' @export
parsnip_s4vm <- function(formula, data, ..., unseen = NULL, text.columns = NULL) {
  if (any(nzchar(...names()) & startsWith("unlabeled", as.character(...names())))) {
    fail(
      "Rows in `unlabeled` would miss the recipe and the workflow's formula. Put them in the data ",
      "with NA as their outcome, and make the resamples with resample_labeled()."
    )
  }
  predictors <- setdiff(names(data), all.vars(formula[[2]]))
  formula <- with_text_columns(formula, text.columns, predictors)
  check_workflow(formula, data)
  y <- eval(formula[[2]], data, environment(formula))
  if (!leaves_classes_open(y, ...)) return(with_unseen(s4vm(formula, data, ...), unseen))
  with_unseen(s4vm(formula, data, ..., classes = levels(y)), unseen)
}

#' @rdname parsnip_s4vm
#' @export
parsnip_s4vm_predict <- function(object, newdata, ...) {
  predict_in_engine(object, newdata, "set_engine()", ...)
}

#' @rdname parsnip_s4vm
#' @export risk.aversion
risk.aversion <- function(range = c(1, 10), trans = NULL) {
  dials::new_quant_param(
    "double", range, c(TRUE, TRUE), trans = trans, label = c(risk.aversion = "Risk Aversion")
  )
}

# For each of parsnip's arguments: our name for it, and the function that describes its values.
dial <- function(original, fun, ..., pkg = "dials") {
  list(original = original, func = list(pkg = pkg, fun = fun, ...))
}

# On scaled columns, a good `gamma` is near 1 / their number.
parsnip_models <- list(
  svm_linear = list(fixed = list(kernel = "linear")),
  svm_rbf = list(fixed = list(kernel = "radial"), arguments = list(
    rbf_sigma = dial("gamma", "rbf_sigma", range = c(-3, 0))
  )),
  svm_poly = list(fixed = list(kernel = "polynomial", coef0 = 1), arguments = list(
    degree = dial("degree", "degree_int", range = c(1L, 3L)),
    scale_factor = dial("gamma", "scale_factor", range = c(-3, 0))
  ))
)

parsnip_arguments <- list(
  cost = dial("cost", "cost", range = c(-2, 8)), margin = dial("epsilon", "svm_margin"),
  # Under its own name, parsnip would take it out of set_engine().
  risk.aversion = dial("(engine)", "risk.aversion", pkg = "s4vm")
)

register_parsnip <- function() {
  for (model in names(parsnip_models)) {
    if ("s4vm" %in% parsnip::show_engines(model)$engine) next
    for (mode in c("classification", "regression")) register_parsnip_mode(model, mode)
    arguments <- c(parsnip_arguments, parsnip_models[[model]]$arguments)
    for (name in names(arguments)) {
      argument <- arguments[[name]]
      parsnip::set_model_arg(model, "s4vm", name, argument$original, argument$func, FALSE)
    }
  }
}

register_parsnip_mode <- function(model, mode) {
  classifies <- mode == "classification"
  parsnip::set_model_engine(model, mode, "s4vm")
  parsnip::set_dependency(model, "s4vm", "s4vm", mode = mode)
  # By any other interface, parsnip would drop the rows that have no outcome.
  parsnip::set_fit(model, mode, "s4vm", list(
    interface = "formula", protect = c("formula", "data", "weights"),
    func = c(pkg = "s4vm", fun = "parsnip_s4vm"),
    # parsnip expects probabilities even from a fit with no unlabeled rows, and so no committee.
    defaults = c(
      parsnip_models[[model]]$fixed,
      if (classifies) list(probability = TRUE) else list(type = "eps-regression")
    )
  ))
  parsnip::set_encoding(model, mode, "s4vm", list(
    predictor_indicators = "none", compute_intercept = FALSE, remove_intercept = FALSE,
    allow_sparse_x = FALSE
  ))
  set_prediction <- function(type, post, ...) {
    parsnip::set_pred(model, mode, "s4vm", type, list(
      pre = NULL, post = post, func = c(pkg = "s4vm", fun = "parsnip_s4vm_predict"),
      args = list(object = quote(object$fit), newdata = quote(new_data), ...)
    ))
  }
  set_prediction("raw", NULL)
  set_prediction(if (classifies) "class" else "numeric", function(result, object) unname(result))
  if (classifies) set_prediction("prob", parsnip_probabilities, probability = TRUE)
}

parsnip_probabilities <- function(result, object) as.data.frame(shares_by_level(result, object$lvl))
