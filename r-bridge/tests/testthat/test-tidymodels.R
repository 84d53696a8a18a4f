few <- few_labels(mixed(), 1:18)
classifier <- function(model, ...) {
  parsnip::set_engine(parsnip::set_mode(model, "classification"), "s4vm", n.starts = 5, ...)
}

test_that("each of parsnip's models is s4vm() with its kernel, by formula and by x and y", {
  expect_engine <- function(model, ...) {
    expected <- s4vm(Species ~ ., few, n.starts = 5, random.state = 1, probability = TRUE, ...)
    spec <- classifier(model, random.state = 1)
    fitted <- parsnip::fit(spec, Species ~ ., few)
    expect_same_fit(fitted$fit, expected)
    expect_length(fitted$fit$transduction, 72)
    expect_same_fit(parsnip::fit_xy(spec, few[-5], few$Species)$fit, expected)
    expect_equal(predict(fitted, mixed())$.pred_class, unname(predict(expected, mixed())))
    shares <- attr(predict(expected, mixed(), probability = TRUE), "probabilities")
    expect_equal(predict(fitted, mixed(), type = "prob")$.pred_setosa, unname(shares[, "setosa"]))
  }
  expect_engine(parsnip::svm_rbf(cost = 3, rbf_sigma = 0.2), cost = 3, gamma = 0.2)
  expect_engine(parsnip::svm_linear(cost = 2), kernel = "linear", cost = 2)
  expect_engine(
    parsnip::svm_poly(degree = 2, scale_factor = 0.3),
    kernel = "polynomial", degree = 2, gamma = 0.3, coef0 = 1
  )
})

test_that("a regression is svm()'s", {
  spec <- parsnip::svm_rbf("regression", "s4vm", margin = 0.3)
  expect_equal(
    predict(parsnip::fit(spec, mpg ~ ., mtcars), mtcars)$.pred,
    unname(fitted(svm(mpg ~ ., mtcars, epsilon = 0.3))), tolerance = 1e-3
  )
})

test_that("unlabeled rows join every analysis set and no assessment set", {
  rows <- cbind(few, id = 1:90)[c(40:90, 1:39), ]
  set.seed(1)
  folds <- resample_labeled(rows, "Species", v = 3, repeats = 2, strata = Species)
  assessed <- lapply(folds$splits, function(split) rsample::assessment(split)$id)
  expect_equal(sort(unlist(assessed)), rep(1:18, each = 2))
  for (split in c(folds$splits, list(resample_labeled(rows, "Species", rsample::initial_split)))) {
    expect_setequal(rsample::analysis(split)$id, setdiff(1:90, rsample::assessment(split)$id))
    expect_lte(max(rsample::assessment(split)$id), 18)
  }
  expect_error(resample_labeled(rows, Species), "name of a column of `data`, in quotes")
})

test_that("tune_grid() takes the unlabeled rows through a recipe", {
  recipe <- recipes::recipe(Species ~ ., few) |>
    recipes::step_mutate(Petal.Length = 1000 * Petal.Length) |>
    recipes::step_pca(recipes::all_numeric_predictors(), num_comp = 2)
  model <- parsnip::svm_poly(cost = tune::tune(), degree = tune::tune(), scale_factor = 0.2)
  flow <- workflows::workflow(recipe, classifier(model, risk.aversion = tune::tune()))
  set.seed(1)
  tuned <- tune::tune_grid(
    flow, resample_labeled(few, "Species", v = 2, strata = Species), grid = 2,
    control = tune::control_grid(extract = workflows::extract_fit_engine, save_pred = TRUE)
  )
  expect_equal(nrow(tune::collect_notes(tuned)), 0)
  expect_setequal(tune::collect_predictions(tuned)$.row, 1:18)
  expect_true(all(c("accuracy", "roc_auc") %in% tune::collect_metrics(tuned)$.metric))
  for (fitted in tune::collect_extracts(tuned)$.extracts) {
    expect_length(na.omit(fitted$transduction), 72)
    expect_gt(abs(fitted$x.scale[["scaled:center"]][["PC1"]]), 3000)
  }
  best <- tune::finalize_workflow(flow, tune::select_best(tuned, metric = "accuracy"))
  last <- tune::last_fit(best, resample_labeled(few, "Species", rsample::initial_split))
  expect_length(workflows::extract_fit_engine(last)$transduction, 72)
  reckless <- tune::finalize_workflow(flow, list(cost = 1, degree = 1, risk.aversion = 0.5))
  expect_error(parsnip::fit(reckless, few), "`risk.aversion` must be a number from 1")
  expect_setequal(tune::collect_metrics(tuned)$risk.aversion, c(1, 10))
})

test_that("a workflow's formula keeps the unlabeled rows, and `unlabeled` is refused", {
  flow <- workflows::workflow(Species ~ log(Petal.Length) + soil, classifier(parsnip::svm_rbf()))
  expect_length(workflows::extract_fit_engine(parsnip::fit(flow, few))$transduction, 72)
  spec <- classifier(parsnip::svm_rbf(), unlabeled = iris)
  expect_error(parsnip::fit(spec, Species ~ ., iris), "would miss the recipe.*resample_labeled")
})

test_that("the splits keep their arguments, and calibrate on labeled rows", {
  folds <- withr::with_seed(1, resample_labeled(few, "Species", v = 3, strata = Species))
  arguments <- rsample::.get_split_args(folds)
  expect_equal(arguments[c("v", "strata")], list(v = 3, strata = "Species"))
  inner <- rsample::internal_calibration_split(folds$splits[[1]], arguments)
  expect_equal(c(table(rsample::calibration(inner)$Species, useNA = "ifany")), rep(2, 3),
               ignore_attr = TRUE)
  expect_equal(c(table(is.na(rsample::analysis(inner)$Species))), c("FALSE" = 6, "TRUE" = 72))
})

test_that("the same folds can be made without the unlabeled rows", {
  folds <- function(...) withr::with_seed(1, resample_labeled(few, "Species", v = 3, ...))
  plain <- folds(unlabeled = FALSE)
  expect_equal(lapply(plain$splits, rsample::assessment), lapply(folds()$splits, rsample::assessment))
  for (split in plain$splits) expect_setequal(c(split$in_id, split$out_id), 1:18)
})

test_that("plain folds of a table with blanks lead to resample_labeled()", {
  set.seed(1)
  flow <- workflows::workflow(Species ~ Petal.Width, classifier(parsnip::svm_rbf()))
  scored <- suppressMessages(tune::fit_resamples(
    flow, rsample::mc_cv(few, times = 1), metrics = yardstick::metric_set(yardstick::accuracy)
  ))
  expect_match(tune::collect_notes(scored)$note, "resample_labeled\\(data, 'Species'", all = FALSE)
})

test_that("the default grid is spent where scaled columns need it", {
  spec <- classifier(parsnip::svm_rbf(cost = tune::tune(), rbf_sigma = tune::tune()))
  grid <- dials::grid_space_filling(hardhat::extract_parameter_set_dials(spec), size = 10)
  held_out <- function(cost, rbf_sigma) {
    model <- svm(Species ~ ., iris[seq(1, 150, 5), ], cost = cost, gamma = rbf_sigma)
    mean(predict(model, iris) == iris$Species)
  }
  expect_gte(sum(mapply(held_out, grid$cost, grid$rbf_sigma) > 0.85), 6)
})

test_that("advice takes a workflow or a parsnip fit, with the raw rows", {
  spec <- classifier(parsnip::svm_rbf(), random.state = 1, probability = FALSE)
  recipe <- recipes::recipe(Species ~ Petal.Length + Sepal.Width + soil, few) |>
    recipes::step_log(Petal.Length) |>
    recipes::step_dummy(soil)
  fitted <- parsnip::fit(workflows::workflow(recipe, spec), few)
  baked <- as.data.frame(recipes::bake(workflows::extract_recipe(fitted), few))
  rownames(baked) <- rownames(few)
  direct <- parsnip::fit(spec, Species ~ ., baked)
  for (advise in list(next.labels, suspect.labels, label.table)) {
    expect_equal(advise(fitted, few), advise(direct, baked))
  }
  used <- rownames(importance(fitted, mixed())$table)
  expect_equal(c(used[1], sort(used[-1], method = "radix")), c("Petal.Length", "Sepal.Width", "soil"))
  expect_error(next.labels(workflows::workflow(recipe, spec), few), "or be a fitted workflow")

  refit <- function(recipe) parsnip::fit(workflows::workflow(recipe, spec), few)
  expect_error(next.labels(refit(recipes::step_arrange(recipe, Sepal.Width)), few), "moves rows")
  filtered <- refit(recipes::step_filter(recipe, Sepal.Width > 2.5, skip = FALSE))
  expect_error(next.labels(filtered, few), "drop some rows of `data`")
})

test_that("attached after tidymodels, it has the engine and both kinds of tune()", {
  output <- output_of(first = "parsnip", quote({
    library(s4vm)
    spec <- svm_rbf("classification", "s4vm", cost = tune(), rbf_sigma = tune("width"))
    tuned <- tune(svm, Species ~ ., data = iris, ranges = list(cost = 1:2))
    cat("ids:", sapply(spec$args[1:2], function(x) deparse(rlang::eval_tidy(x))), class(tuned))
    cat("", tuned$method, nrow(tune("svm", iris[1:4], iris[[5]])$performances), sigmoid(0))
  }))
  expect_match(output, 'ids: tune() tune("width") tune svm 1 0.5', fixed = TRUE)
})

test_that("case weights are `weights`", {
  weights <- 1:32 / 8
  fitted <- parsnip::fit(
    parsnip::svm_rbf("regression", "s4vm"), mpg ~ ., mtcars,
    case_weights = parsnip::importance_weights(weights)
  )
  expect_same_fit(fitted$fit, s4vm(mpg ~ ., mtcars, weights = weights))
})
