#' Use s4vm in tidymodels
#'
#' Loading this package gives parsnip's `svm_rbf()`, `svm_linear()` and `svm_poly()` the engine
#' `"s4vm"`. Leave the unlabeled rows in the data, with `NA` as their outcome, so that a recipe
#' transforms them with the others. `resample_labeled()` makes resamples of such data: it splits
#' the labeled rows, and puts the unlabeled ones in every analysis set and in no assessment set.
#'
#' `rbf_sigma` and `scale_factor` are `gamma` in [s4vm()], and `margin` is `epsilon`. As with
#' kernlab, `svm_poly()` has `coef0 = 1`, and a classifier has `probability = TRUE`.
#' `set_engine()` takes any other argument of [s4vm()] except `unlabeled`. Case weights are
#' `weights`.
#'
#' @param data A data frame of labeled and unlabeled rows.
#' @param outcome The name of the column that is missing or blank in the unlabeled rows.
#' @param resampler A function of \pkg{rsample}, such as `vfold_cv`, `bootstraps` or
#'   `initial_split`.
#' @param ... Arguments of `resampler`, such as `v` and `strata`.
#' @return Resamples for `tune::tune_grid()`, or one split for `tune::last_fit()`.
#' @examplesIf requireNamespace("parsnip", quietly = TRUE) && requireNamespace("rsample")
#' few <- iris
#' few$Species[-c(1:5, 51:55, 101:105)] <- NA
#' spec <- parsnip::svm_rbf("classification", engine = "s4vm", cost = 10)
#' predict(parsnip::fit(spec, Species ~ ., few), iris[c(10, 60), ], type = "prob")
#' resample_labeled(few, "Species", v = 3)
#' @export
resample_labeled <- function(data, outcome, resampler = rsample::vfold_cv, ...) {
  if (!is.data.frame(data)) fail("`data` must be a data frame.")
  is_name <- isTRUE(tryCatch(outcome %in% names(data), error = function(error) FALSE))
  if (!is_name) fail("`outcome` must be the name of a column of `data`, in quotes.")
  is_unlabeled <- is.na(read_column(data[[outcome]], outcome))
  labeled <- which(!is_unlabeled)
  with_unlabeled <- function(split) {
    rsample::make_splits(list(
      analysis = c(labeled[as.integer(split, data = "analysis")], which(is_unlabeled)),
      assessment = labeled[as.integer(split, data = "assessment")]
    ), data = data, class = setdiff(class(split), "rsplit"))
  }
  made <- resampler(data[labeled, , drop = FALSE], ...)
  if (inherits(made, "rsplit")) return(with_unlabeled(made))
  if (!inherits(made, "rset") || inherits(made, "nested_cv")) {
    fail("`resampler` must make one split or plain resamples, as rsample::vfold_cv does.")
  }
  ids <- do.call(paste, c(as.list(made)[grep("^id", names(made))], sep = "."))
  rsample::manual_rset(lapply(made$splits, with_unlabeled), ids)
}

#' The fit of parsnip's engine
#'
#' parsnip needs an exported function to call. Use [s4vm()], or see [resample_labeled()].
#'
#' @param formula,data,... As in [s4vm()].
#' @return A model from [s4vm()].
#' @examples
#' parsnip_s4vm(Species ~ ., iris)
#' @keywords internal
#' @export
parsnip_s4vm <- function(formula, data, ...) {
  if (any(nzchar(...names()) & startsWith("unlabeled", as.character(...names())))) {
    fail(
      "Rows in `unlabeled` would miss the recipe and the workflow's formula. Put them in the data ",
      "with NA as their outcome, and make the resamples with resample_labeled()."
    )
  }
  s4vm(formula, data, ...)
}

# Each model's fixed arguments, and parsnip's names for ours with their functions in dials.
parsnip_models <- list(
  svm_linear = list(fixed = list(kernel = "linear")),
  svm_rbf = list(fixed = list(kernel = "radial"), arguments = list(
    rbf_sigma = list("gamma", fun = "rbf_sigma")
  )),
  svm_poly = list(fixed = list(kernel = "polynomial", coef0 = 1), arguments = list(
    degree = list("degree", fun = "degree_int", range = c(1L, 3L)),
    scale_factor = list("gamma", fun = "scale_factor")
  ))
)

parsnip_arguments <- list(
  cost = list("cost", fun = "cost", range = c(-2, 8)), margin = list("epsilon", fun = "svm_margin")
)

register_parsnip <- function() {
  for (model in names(parsnip_models)) {
    if ("s4vm" %in% parsnip::show_engines(model)$engine) next
    for (mode in c("classification", "regression")) register_parsnip_mode(model, mode)
    arguments <- c(parsnip_arguments, parsnip_models[[model]]$arguments)
    for (name in names(arguments)) {
      parsnip::set_model_arg(
        model, "s4vm", name, original = arguments[[name]][[1]],
        func = c(pkg = "dials", arguments[[name]][-1]), has_submodel = FALSE
      )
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
    defaults = c(parsnip_models[[model]]$fixed, if (classifies) list(probability = TRUE))
  ))
  parsnip::set_encoding(model, mode, "s4vm", list(
    predictor_indicators = "none", compute_intercept = FALSE, remove_intercept = FALSE,
    allow_sparse_x = FALSE
  ))
  set_prediction <- function(type, post, ...) {
    parsnip::set_pred(model, mode, "s4vm", type, list(
      pre = NULL, post = post, func = c(fun = "predict"),
      args = list(object = quote(object$fit), newdata = quote(new_data), ...)
    ))
  }
  set_prediction("raw", NULL)
  set_prediction(if (classifies) "class" else "numeric", function(result, object) unname(result))
  if (classifies) set_prediction("prob", parsnip_probabilities, probability = TRUE)
}

parsnip_probabilities <- function(result, object) as.data.frame(shares_by_level(result, object$lvl))
