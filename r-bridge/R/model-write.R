#' Write a model's SVM for libsvm
#'
#' This is [e1071::write.svm()], with a warning for a model that predicts by its committee. libsvm's
#' format cannot hold that, so the file then has the plain SVM. To keep a whole model, use
#' `saveRDS()`.
#'
#' @param object A model from [s4vm()] or [e1071::svm()].
#' @param ... The names of the files, as in [e1071::write.svm()].
#' @return Nothing of use.
#' @examplesIf interactive() || s4vm_ready()
#' write.svm(s4vm(Species ~ ., iris), tempfile(), tempfile())
#' @export write.svm
write.svm <- function(object, ...) {
  if (inherits(object, "s4vm") && predicts_by_committee(object)) {
    caution(
      "This model predicts by its committee, which libsvm's format cannot hold, so the file has ",
      "the plain SVM. For an SVM that learned from the unlabeled rows, set `predictor` to \"svm\"."
    )
  }
  e1071::write.svm(object, ...)
}
