#' @section From a few labels to a labeled table:
#' [labeling()] runs the whole job through spreadsheets that people fill in. It is made of these
#' steps, which you can also call yourself:
#' 1. [first.labels()] chooses the rows to label first.
#' 2. [s4vm()] fits, and [tune.s4vm()] tunes.
#' 3. [next.labels()] chooses more rows, and [suspect.labels()] finds labels to check.
#' 4. [audit.rows()] and [audit()] measure how accurate the result is.
#' 5. [label.table()] gives every row with its label, and [shares.by()] the shares in each group.
#'
#' `vignette("s4vm")` follows these steps. See [text-terms] for columns of text, [parsnip_s4vm()]
#' for tidymodels, [mlr_learners_classif.s4vm] for mlr3 and [caret_s4vm()] for caret.
#'
#' Python does the fitting, and the first fit sets it up. If that fails, see [install_s4vm()].
#' @section Warnings:
#' Each has the class `s4vm_warning`, and one of `s4vm_data_warning` (how the data were read),
#' `s4vm_drift_warning` (rows unlike the labeled ones), `s4vm_fit_warning` (an argument or the fit),
#' `s4vm_audit_warning` and `s4vm_sheet_warning`. Mute one with `suppressWarnings(classes = )`.
#' @importFrom e1071 tune.control
#' @importFrom stats coef fitted na.omit na.pass predict setNames
"_PACKAGE"

#' The settings of the paper
#'
#' The arguments that make [s4vm()] the method as Li and Zhou published it. They assume that the
#' labeled rows have the true class shares; the defaults do not.
#'
#' @format A list of `cost`, `cost.unlabeled`, `balance`, `scale` and `gamma`.
#' @examplesIf interactive() || s4vm_ready()
#' few <- iris
#' few$Species[-c(1:3, 51:53, 101:103)] <- NA
#' do.call(s4vm, c(list(Species ~ ., data = few), PAPER))
#' @export
PAPER <- list(cost = 100, cost.unlabeled = 0.1, balance = 0.1, scale = "range", gamma = "distance")

# None of these packages is loaded for this, and each may be loaded before or after.
.onLoad <- function(libname, pkgname) {
  when_loaded("reticulate", function() {
    if (!reticulate::py_available()) declare_requirements(python_requirements())
  })
  when_loaded("parsnip", register_parsnip)
  when_loaded("rsample", register_rsample)
  when_loaded("mlr3", register_mlr3)
  when_loaded("mlr3pipelines", register_pipeop)
  when_loaded("knitr", register_explanation)
  lapply(c("randomForest", "ranger"), share_method, "importance", importance.s4vm)
  lapply(c("dplyr", "generics"), share_method, "explain", explain.s4vm)
}

# Attaching e1071 may just have masked the tune() of tidymodels or mlr3tuning.
.onAttach <- function(libname, pkgname) {
  homes <- utils::find("tune", mode = "function")
  if (length(homes) < 2 || homes[1] != "package:e1071") return()
  assign("tune", shared_tune(get("tune", homes[2])), pos = "package:s4vm")
}

# Each call goes to the tune() that it was written for: e1071's takes a function, and then data.
shared_tune <- function(masked) {
  force(masked)
  function(...) {
    call <- sys.call()
    given <- match.call(e1071::tune, call, envir = parent.frame())
    is_theirs <- is.null(given$train.x) || is.null(given$METHOD) ||
      is.environment(eval(given$METHOD, parent.frame()))
    call[[1]] <- if (is_theirs) masked else quote(e1071::tune)
    eval(call, parent.frame())
  }
}

# Attaching this package must not take a generic's name from another's objects.
call_masked <- function(generic, arguments) {
  homes <- utils::find(generic, mode = "function")
  ours <- get(generic, topenv())
  others <- Filter(function(f) !identical(f, ours), lapply(homes, get, x = generic))
  if (!length(others)) fail("`model` must come from s4vm().")
  # From the top level, or the other generic would find our default method again.
  do.call(others[[1]], arguments, TRUE, globalenv())
}

# Nor must attaching the other `package` take it from ours.
share_method <- function(package, generic, method) {
  when_loaded(package, function() {
    for (class in c("s4vm", fit_classes)) {
      registerS3method(generic, class, method, envir = asNamespace(package))
    }
  })
}

when_loaded <- function(package, register) {
  setHook(packageEvent(package, "onLoad"), function(...) register())
  if (isNamespaceLoaded(package)) register()
}
