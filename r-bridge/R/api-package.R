#' @keywords internal
#' @importFrom e1071 tune.control
#' @importFrom stats coef fitted na.omit na.pass predict setNames
"_PACKAGE"

#' The settings of the paper
#'
#' The arguments that make [s4vm()] the method as Li and Zhou published it. They assume that the
#' labeled rows have the true class shares; the defaults do not.
#'
#' @format A list of `cost`, `cost.unlabeled`, `balance`, `scale` and `gamma`.
#' @examples
#' few <- iris
#' few$Species[-c(1:3, 51:53, 101:103)] <- NA
#' do.call(s4vm, c(list(Species ~ ., data = few), PAPER))
#' @export
PAPER <- list(cost = 100, cost.unlabeled = 0.1, balance = 0.1, scale = "range", gamma = "distance")

# None of these packages is loaded for this, and each may be loaded before or after.
.onLoad <- function(libname, pkgname) {
  when_loaded("parsnip", register_parsnip)
  when_loaded("mlr3", register_mlr3)
  lapply(c("randomForest", "ranger"), share_importance)
}

when_loaded <- function(package, register) {
  setHook(packageEvent(package, "onLoad"), function(...) register())
  if (isNamespaceLoaded(package)) register()
}
