#' Write a model's SVM for libsvm
#'
#' This is [e1071::write.svm()], but it refuses a model that predicts by its committee, which
#' libsvm's format cannot hold. Fit with `predictor = "svm"` for one that it can. To keep a whole
#' model, use `saveRDS()`.
#'
#' @param object A model from [s4vm()] or [e1071::svm()].
#' @param ... The names of the files, as in [e1071::write.svm()].
#' @return Nothing of use.
#' @examplesIf interactive() || s4vm_ready()
#' write.svm(s4vm(Species ~ ., iris), tempfile(), tempfile())
#' @export write.svm
write.svm <- function(object, ...) {
  if (inherits(object, "s4vm")) refuse_committee(object, "libsvm's format cannot hold it")
  e1071::write.svm(object, ...)
}
