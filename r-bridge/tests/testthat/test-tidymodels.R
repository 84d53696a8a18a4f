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
  flow <- workflows::workflow(recipe, classifier(model))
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
})

test_that("a workflow's formula keeps the unlabeled rows, and `unlabeled` is refused", {
  flow <- workflows::workflow(Species ~ log(Petal.Length) + soil, classifier(parsnip::svm_rbf()))
  expect_length(workflows::extract_fit_engine(parsnip::fit(flow, few))$transduction, 72)
  spec <- classifier(parsnip::svm_rbf(), unlabeled = iris)
  expect_error(parsnip::fit(spec, Species ~ ., iris), "would miss the recipe.*resample_labeled")
})

test_that("the engine is there when parsnip was loaded first", {
  expect_match(output_of(quote({
    unloadNamespace("s4vm")
    loadNamespace("parsnip")
    library(s4vm)
    cat("modes:", sum(parsnip::show_engines("svm_rbf")$engine == "s4vm"))
  })), "modes: 2")
})

test_that("case weights are `weights`", {
  weights <- 1:32 / 8
  fitted <- parsnip::fit(
    parsnip::svm_rbf("regression", "s4vm"), mpg ~ ., mtcars,
    case_weights = parsnip::importance_weights(weights)
  )
  expect_same_fit(fitted$fit, s4vm(mpg ~ ., mtcars, weights = weights))
})
