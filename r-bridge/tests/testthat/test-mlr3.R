withr::local_package("mlr3")
lgr::get_logger("mlr3")$set_threshold("warn")

# One process for all encapsulated fits, since each new one would start Python.
mirai::daemons(1, .compute = "mlr3_encapsulation")
withr::defer(mirai::daemons(0, .compute = "mlr3_encapsulation"))

labeled <- mixed()[37:54, ]
others <- mixed()[-(37:54), ]
task <- as_task_classif(labeled, target = "Species")

test_that("the learner passes mlr3's own tests", {
  withr::local_package("checkmate")
  helpers <- new.env(parent = globalenv())  # where data.table takes its own syntax
  for (file in dir(system.file("testthat", package = "mlr3"), "^helper", full.names = TRUE)) {
    sys.source(file, helpers)
  }
  learner <- lrn("classif.s4vm")
  helpers$expect_learner(learner, task)
  set.seed(1)
  result <- helpers$run_autotest(learner)
  expect_true(result, info = result$error)
  apart <- c("x", "y", "epsilon", "cross", "probability", "fitted", "subset", s4vm_options)
  apart <- c(apart, "text.columns", table_arguments())
  result <- helpers$run_paramtest(learner, s4vm.default, apart, "train")
  expect_true(result, info = result$error)
})

test_that("the learner is s4vm() with the unlabeled rows", {
  learner <- lrn(
    "classif.s4vm", unlabeled = others, cost = 5, n.starts = 10, random.state = 1,
    predict_type = "prob", unseen = "ignore"
  )$train(task)
  features <- task$feature_names
  expected <- quick_s4vm(
    labeled[features], labeled$Species, unlabeled = others, cost = 5, probability = TRUE,
    na.action = "impute"
  )
  expect_same_fit(learner$model, expected)
  expect_length(learner$model$transduction, 72)
  rows <- transform(others, site = "east")
  shares <- attr(predict(expected, rows, probability = TRUE, unseen = "ignore"), "probabilities")
  expect_equal(learner$predict_newdata(rows)$prob, `rownames<-`(shares[, task$class_names], NULL))
})

test_that("mlr3tuning tunes it, with a tune() that e1071's would have masked", {
  learner <- lrn(
    "classif.s4vm", unlabeled = others, n.starts = 5, predictor = "svm",
    gamma = paradox::to_tune(c(0.1, 100))
  )
  tune <- shared_tune(mlr3tuning::tune)
  set.seed(1)
  tuned <- tune(mlr3tuning::tnr("grid_search"), task, learner, rsmp("cv", folds = 2))
  expect_equal(tuned$archive$n_evals, 2)
  expect_equal(tuned$result_learner_param_vals$gamma, 0.1)
})

test_that("with probabilities, the response is still the model's own", {
  rows <- withr::with_seed(2, data.frame(
    a = rnorm(200) + rep(c(0, 1.2), c(180, 20)), y = factor(rep(c("no", "yes"), c(180, 20)))
  ))
  rare <- as_task_classif(rows, target = "y")
  learner <- lrn("classif.s4vm", metric = "balanced_accuracy", predict_type = "prob")
  predicted <- withr::with_seed(1, learner$train(rare)$predict(rare))
  expect_equal(predicted$response, unname(predict(learner$model, rows)))
  expect_gt(mean(predicted$response[181:200] == "yes"), 0.6)
  expect_lt(mean(predicted$prob[181:200, "yes"] > 0.5), 0.3)
})

test_that("the parameters are those of the release, and their values are Python's", {
  set <- lrn("classif.s4vm")$param_set
  expect_contains(set$ids(), c(
    "unlabeled", "type", "kernel", "cost", "gamma", "degree", "coef0", "nu", "class.weights",
    "scale", "cachesize", "tolerance", "shrinking", "na.action", "unseen",
    setdiff(s4vm_options, row_arguments)
  ))
  options <- reticulate::import("s4vm_formula._base.options")$Options
  takes <- function(value, id) {
    given <- setNames(list(value), chartr(".", "_", id))
    !inherits(try(do.call(options$checked, given), silent = TRUE), "try-error")
  }
  # mlr3 counts threads from 1.
  for (id in setdiff(set$ids(c("ParamDbl", "ParamInt")), "n.jobs")) {
    bounds <- c(set$lower[[id]], set$upper[[id]])
    step <- c(1, -1) * if (set$class[[id]] == "ParamInt") 1 else 1e-3
    inside <- if (set$class[[id]] == "ParamInt") bounds else bounds + step
    expect_true(all(vapply(pmin(pmax(inside, -1e9), 1e9), takes, TRUE, id)), label = id)
    expect_false(any(vapply((bounds - step)[is.finite(bounds)], takes, TRUE, id)), label = id)
  }
  for (id in setdiff(set$ids("ParamFct"), c("na.action", "unseen"))) {
    expect_true(all(vapply(set$levels[[id]], takes, TRUE, id)), label = id)
  }
})

withr::local_package("mlr3pipelines")
quick <- function(...) lrn("classif.s4vm", n.starts = 10, random.state = 1, ...)
logged <- po("colapply", applicator = log, affect_columns = selector_name("Petal.Length"))
with_log <- function(rows) transform(rows, Petal.Length = log(Petal.Length))

test_that("po('unlabeled') takes the rows through a pipeline, and advice follows them", {
  piped <- as_learner(po("unlabeled", rows = others) %>>% logged %>>% quick())
  piped$encapsulate("mirai", lrn("classif.featureless"))$train(task)
  model <- piped$base_learner()$model
  expected <- quick_s4vm(
    with_log(labeled)[names(model$prototype)], labeled$Species, unlabeled = with_log(others),
    na.action = "impute"
  )
  expect_same_fit(model, expected)
  expect_equal(piped$predict_newdata(others)$response, unname(predict(expected, with_log(others))))
  few <- few_labels(keep = 37:54)
  expect_equal(next.labels(piped, few), next.labels(expected, with_log(few), y = few$Species))
  expect_equal(label.table(piped, few)$label[-(37:54)], unname(expected$transduction))
  expect_error(po("unlabeled", rows = iris)$train(list(task)), "`rows` lacks the column 'site'")
})

test_that("`unlabeled` is refused if the task has been transformed without it, and only then", {
  train <- function(step) as_learner(step %>>% quick(unlabeled = others))$train(task)
  for (step in list(logged, po("pca"), po("scale"), po("encode"))) {
    expect_error(train(step), "has been transformed.*po\\(.unlabeled.")
  }
  apart <- quick(unlabeled = others)$encapsulate("mirai", lrn("classif.featureless"))
  lgr::without_logging(piped <- as_learner(logged %>>% apart)$train(task))
  expect_match(toString(piped$base_learner()$errors[[1]]), "'Petal.Length' has been transformed")
  for (step in list(po("nop"), po("select", selector = selector_type("numeric")), po("imputemean"))) {
    expect_length(train(step)$base_learner()$model$transduction, 72)
  }
  by_hand <- quick(unlabeled = with_log(others))$train(logged$train(list(task))[[1]])
  expect_length(by_hand$model$transduction, 72)
})

test_that("a task's weights and groups are `weights` and `groups`, also in a pipeline", {
  weighted <- as_task_classif(cbind(labeled, w = 1:18 / 9, plot = 1:9), target = "Species")
  weighted$set_col_roles("w", "weights_learner")$set_col_roles("plot", "group")
  expected <- quick_s4vm(
    labeled[task$feature_names], labeled$Species, weights = 1:18 / 9, groups = rep(1:9, 2),
    unlabeled = others, probability = TRUE
  )
  alone <- quick(unlabeled = others, predict_type = "prob")
  piped <- as_learner(po("unlabeled", rows = others) %>>% po("select") %>>% quick())
  piped$predict_type <- "prob"
  for (learner in list(alone, piped)) {
    model <- learner$train(weighted)$base_learner()$model
    expect_same_fit(model, expected)
    expect_equal(model$probA, expected$probA)
  }
})

test_that("a step that learns from the target sees the labeled rows, and transforms the others", {
  as_two_classes <- function(rows) {
    as_task_classif(transform(rows, Species = factor(Species == "virginica")), target = "Species")
  }
  uneven <- as_two_classes(labeled)
  steps <- list(
    po("classweights", minor_weight = 3), po("classbalancing", shuffle = FALSE),
    po("encodeimpact", affect_columns = selector_name("soil")) %>>% po("scale"),
    gunion(list(po("select", selector = selector_type("numeric")), po("encodeimpact"))) %>>%
      po("featureunion")
  )
  for (step in lapply(steps, as_graph)) {
    piped <- as_learner(po("unlabeled", rows = others) %>>% step %>>% quick())
    withr::with_seed(1, piped$train(uneven))
    prepared <- withr::with_seed(1, step$train(uneven))
    rest <- step$predict(as_two_classes(others))[[1]]$data()
    expected <- quick(unlabeled = rest)$train(prepared[[1]])$model
    model <- piped$base_learner()$model
    expect_equal(unname(model$transduction), unname(expected$transduction))
    expect_equal(model$rho, expected$rho, tolerance = 1e-6)
    expect_equal(piped$predict_newdata(others[-5])$response, unname(predict(expected, rest)))
  }
})

test_that("a pipeline that cannot carry the unlabeled rows past such a step says so", {
  start <- po("unlabeled", rows = others)
  impact <- po("encodeimpact", affect_columns = selector_name("soil"))
  tuner <- mlr3tuning::auto_tuner(
    mlr3tuning::tnr("grid_search"), quick(cost = paradox::to_tune(c(1, 2))), rsmp("holdout")
  )
  expect_error((start %>>% impact %>>% tuner)$train(task), "'encodeimpact' learns from the target")
})

test_that("an integer column keeps the fractions that the unlabeled rows have in it", {
  whole <- transform(labeled[c(1:3, 5)], Petal.Length = as.integer(round(Petal.Length)))
  rest <- others[names(whole)]
  piped <- as_learner(po("unlabeled", rows = rest) %>>% po("scale") %>>% quick())
  piped$train(as_task_classif(whole, target = "Species"))
  expect_equal(
    piped$model$scale$center[["Petal.Length"]], mean(c(whole$Petal.Length, rest$Petal.Length))
  )
  expect_equal(piped$predict(as_task_classif(whole, target = "Species"))$response, whole$Species)
  all <- rbind(whole, transform(rest, Species = NA))
  given <- piped$base_learner()$model$transduction
  expect_equal(label.table(piped, all)$label[-(1:18)], unname(given))
})

test_that("a character feature is read as text, alone and in a pipeline", {
  mail <- tickets()[c("topic", "body", "channel")]
  sentences <- letter_model()
  expected <- quick_s4vm(
    topic ~ text(body) + text(channel), mail, text.model = sentences, na.action = "impute",
    probability = TRUE
  )
  reader <- function(...) {
    quick(text.columns = "channel", text.model = sentences, predict_type = "prob", ...)
  }
  piped <- as_learner(po("unlabeled", rows = mail[-(1:9), ]) %>>% reader())
  for (learner in list(reader(unlabeled = mail[-(1:9), ]), piped)) {
    learner$train(as_task_classif(mail[1:9, ], target = "topic"))
    predicted <- learner$predict_newdata(mail[-1])
    expect_equal(predicted$response, tickets()$truth)
    expect_equal(predicted$prob, predict(expected, mail, type = "prob"), ignore_attr = TRUE)
    expect_equal(next.labels(learner, mail), next.labels(expected, mail))
  }
})

test_that("the learner takes `predictor`", {
  shares <- function(predictor) {
    learner <- quick(unlabeled = others, predictor = predictor, predict_type = "prob")
    learner$train(task)$predict_newdata(others)$prob
  }
  expected <- quick_s4vm(
    labeled[task$feature_names], labeled$Species, unlabeled = others, probability = TRUE,
    na.action = "impute", predictor = "committee"
  )
  expect_equal(shares("committee"), predict(expected, others, type = "prob"), ignore_attr = TRUE)
  expect_false(isTRUE(all.equal(shares("svm"), shares("committee"))))
})
