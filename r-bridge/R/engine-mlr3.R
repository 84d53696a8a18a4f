#' Use s4vm in mlr3
#'
#' Loading this package gives mlr3 the learner `classif.s4vm`. Its parameters are the arguments of
#' [s4vm()], and `unseen` of [predict.s4vm()]. `na.action` starts as `"impute"`, since mlr3 needs an
#' answer for every row. `weights` and `groups` are the task's columns with the roles
#' `weights_learner` and `group`. A character feature of prose is read as [text][text-terms], and
#' the parameter `text.columns` names any others.
#'
#' A task cannot hold rows with no target, so they come as a data frame with the task's features,
#' and join every fit. Begin a pipeline with `po("unlabeled", rows = )`, which adds them in training
#' with a missing target, so that each step transforms them. If a later step learns from the target,
#' as `"classweights"` and `"encodeimpact"` do, all steps learn from the labeled rows alone, and
#' still transform the others. A learner on its own takes them as its parameter `unlabeled`, and
#' refuses them if the task's columns have been transformed and theirs have not.
#'
#' @name mlr_learners_classif.s4vm
#' @aliases mlr_pipeops_unlabeled
#' @examplesIf requireNamespace("mlr3", quietly = TRUE) && (interactive() || s4vm_ready())
#' labeled <- c(1:5, 51:55, 101:105)
#' task <- mlr3::as_task_classif(iris[labeled, ], target = "Species")
#' learner <- mlr3::lrn("classif.s4vm", unlabeled = iris[-labeled, ], cost = 10)
#' learner$train(task)$predict_newdata(iris[-labeled, ])$score()
NULL

utils::globalVariables(c("self", "private", "super"))

register_mlr3 <- function() {
  mlr3::mlr_learners$add("classif.s4vm", R6::R6Class(
    "LearnerClassifS4VM", inherit = mlr3::LearnerClassif, parent_env = topenv(),
    public = list(initialize = function() {
      super$initialize(
        id = "classif.s4vm", label = "Safe Semi-Supervised Support Vector Machine",
        param_set = mlr3_parameters(), predict_types = c("response", "prob"),
        feature_types = c(
          "logical", "integer", "numeric", "character", "factor", "ordered", "POSIXct", "Date"
        ),
        properties = c("twoclass", "multiclass", "missings", "weights"), packages = "s4vm",
        man = "s4vm::mlr_learners_classif.s4vm"
      )
    }, train = function(task, row_ids = NULL) {
      super$train(rejoin_unlabeled_rows(mlr3::as_task(task)), row_ids)
    }),
    private = list(
      .train = function(task) mlr3_train(self, task, private$.get_weights(task)),
      .predict = function(task) mlr3_predict(self, task)
    )
  ))
}

# A test compares the bounds with those of Python's Options.
mlr3_parameters <- function() {
  number <- function(...) paradox::p_dbl(..., tags = "train")
  count <- function(...) paradox::p_int(..., tags = "train")
  choice <- function(levels) paradox::p_fct(levels, default = levels[1], tags = "train")
  flag <- function(...) paradox::p_lgl(..., tags = "train")
  anything <- function(...) paradox::p_uty(..., tags = "train")
  paradox::ps(
    unlabeled = anything(),
    type = choice(svm_types[1:2]),
    kernel = choice(union("radial", svm_kernels)),
    cost = number(0),
    gamma = number(0, special_vals = list("distance", "scale")),
    degree = count(0, 1000, default = 3),
    coef0 = number(default = 0),
    nu = number(0, 1, default = 0.5),
    class.weights = anything(),
    scale = anything(default = TRUE),
    cachesize = number(0, default = 40),
    tolerance = number(0, default = 0.001),
    shrinking = flag(default = TRUE),
    cost.unlabeled = number(0, special_vals = list("auto"), default = "auto"),
    balance = number(0, 2, special_vals = list("auto"), default = "auto"),
    class.prior = anything(),
    risk.aversion = number(1, 1e6, default = 3),
    search = choice(c("sampling", "annealing")),
    search.kernel = choice(c("auto", "learned", "same")),
    metric = choice(c("accuracy", "balanced_accuracy")),
    predictor = choice(c("auto", "svm", "committee")),
    guesses = anything(),
    classes = anything(),
    text.columns = anything(),
    text.model = anything(),
    text.tuning = flag(default = TRUE),
    n.starts = count(1, 10000),
    n.separators = count(1, 10000),
    search.rows = count(10),
    random.state = count(0),
    n.jobs = paradox::p_int(1, init = 1, tags = c("train", "threads")),
    progress = flag(),
    na.action = paradox::p_fct(
      c("impute", "auto", "omit", "fail"), init = "impute", tags = "train"
    ),
    unseen = paradox::p_fct(c("error", "missing", "ignore"), default = "error", tags = "predict")
  )
}

mlr3_train <- function(learner, task, weights) {
  arguments <- learner$param_set$get_values(tags = "train")
  if (!is.null(arguments$unlabeled)) refuse_untransformed(task, arguments$unlabeled)
  # Quoted, or the model's call would hold the tables.
  rows <- list(
    x = task$data(cols = task$feature_names), y = task$truth(), unlabeled = arguments$unlabeled,
    weights = weights, groups = task$groups$group[match(task$row_ids, task$groups$row_id)]
  )
  arguments[names(rows)] <- lapply(names(rows), as.name)
  arguments$probability <- learner$predict_type == "prob"
  do.call(s4vm_with_text_columns, arguments[union("x", names(arguments))], envir = list2env(rows))
}

# Under class weights, the response need not be the most probable class.
mlr3_predict <- function(learner, task) {
  given <- list(learner$model, task$data(cols = task$feature_names))
  answer <- function(type) {
    do.call(predict, c(given, type = type, learner$param_set$get_values(tags = "predict")))
  }
  shares <- if (learner$predict_type == "prob") list(prob = `rownames<-`(answer("prob"), NULL))
  c(list(response = unname(answer("class"))), shares)
}
