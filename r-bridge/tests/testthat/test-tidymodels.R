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

expect_advice_on_plain_folds <- function() {
  set.seed(1)
  flow <- workflows::workflow(Species ~ Petal.Width, classifier(parsnip::svm_rbf()))
  scored <- suppressMessages(tune::fit_resamples(
    flow, rsample::mc_cv(few, times = 1), metrics = yardstick::metric_set(yardstick::accuracy)
  ))
  expect_match(tune::collect_notes(scored)$note, "resample_labeled\\(data, 'Species'", all = FALSE)
}

test_that("plain folds of a table with blanks lead to resample_labeled()", {
  expect_advice_on_plain_folds()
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

test_that("a recipe that drops or fills in the unlabeled rows is refused", {
  spec <- classifier(parsnip::svm_rbf(), probability = FALSE)
  recipe <- recipes::recipe(Species ~ Petal.Width + soil, few)
  flow <- function(step, ...) workflows::workflow(step(recipe, ...), spec)
  dropping <- flow(recipes::step_naomit, recipes::all_outcomes(), recipes::all_predictors())
  lost <- "drops or fills in every unlabeled row \\(72\\).*all_predictors"
  expect_error(parsnip::fit(dropping, few), lost)
  expect_error(parsnip::fit(flow(recipes::step_impute_mode, recipes::all_nominal()), few), lost)
  expect_no_warning(parsnip::fit(flow(recipes::step_naomit, recipes::all_predictors()), few))
  expect_no_warning(parsnip::fit(dropping, few[1:18, ]))

  notes <- function(...) {
    folds <- resample_labeled(few, "Species", rsample::mc_cv, times = 1, strata = Species, ...)
    accuracy <- yardstick::metric_set(yardstick::accuracy)
    scored <- suppressMessages(tune::fit_resamples(dropping, folds, metrics = accuracy))
    tune::collect_notes(scored)
  }
  expect_match(suppressWarnings(notes())$note, lost)
  expect_equal(nrow(notes(unlabeled = FALSE)), 0)
})

test_that("the warning on plain folds does not depend on the name of tune's loop", {
  name <- grep("^\\.?loop_over_all_stages$", names(asNamespace("tune")), value = TRUE)
  renamed <- get(name, asNamespace("tune"))
  do.call(local_mocked_bindings, c(setNames(list(function(...) renamed(...)), name), list(
    .package = "tune", .env = environment()
  )))
  expect_advice_on_plain_folds()
})

test_that("an unseen level leads to `unseen` in set_engine(), which works", {
  rows <- transform(mixed()[1:3, ], site = c("north", "east", "south"))
  fit_with <- function(...) {
    parsnip::fit(classifier(parsnip::svm_rbf(), random.state = 1, ...), Species ~ ., few)
  }
  expect_error(predict(fit_with(), rows), "'east'.*In set_engine\\(\\), pass unseen = ")
  expect_equal(is.na(predict(fit_with(unseen = "missing"), rows)$.pred_class), 1:3 == 2)
  ignoring <- fit_with(unseen = "ignore")
  expect_equal(
    predict(ignoring, rows, type = "prob")$.pred_setosa,
    unname(predict(ignoring$fit, rows, type = "prob", unseen = "ignore")[, "setosa"])
  )
  expect_error(fit_with(unseen = "drop"), "`unseen` must be")
})

test_that("a validation split trains on the unlabeled rows, and validates and tests on labels", {
  rows <- cbind(few, id = 1:90)[c(40:90, 1:39), ]
  three_ways <- function(...) {
    withr::with_seed(1, resample_labeled(rows, "Species", rsample::initial_validation_split, ...))
  }
  ids <- function(split) {
    lapply(c(rsample::training, rsample::validation, rsample::testing), function(f) f(split)$id)
  }
  expected <- ids(withr::with_seed(1, rsample::initial_validation_split(rows[rows$id <= 18, ])))
  expect_equal(ids(three_ways(unlabeled = FALSE)), expected)
  expect_equal(ids(three_ways())[-1], expected[-1])
  expect_setequal(ids(three_ways())[[1]], c(expected[[1]], 19:90))

  flow <- workflows::workflow(Species ~ Petal.Width, classifier(parsnip::svm_rbf()))
  accuracy <- yardstick::metric_set(yardstick::accuracy)
  scored <- tune::fit_resamples(flow, rsample::validation_set(three_ways()), metrics = accuracy)
  last <- tune::last_fit(flow, three_ways(), metrics = accuracy)
  expect_equal(nrow(tune::collect_notes(scored)) + nrow(tune::collect_notes(last)), 0)
  expect_length(workflows::extract_fit_engine(last)$transduction, 72)
})

test_that("repeated folds keep both of their ids", {
  folds <- resample_labeled(few, "Species", v = 3, repeats = 2)
  expect_equal(labels(folds$splits[[6]]), tibble::tibble(id = "Repeat2", id2 = "Fold3"))
  expect_equal(folds$id2, rep(paste0("Fold", 1:3), 2))
})

test_that("a saved engine holds no copy of the data, and still has what its formula names", {
  rows <- withr::with_seed(1, data.frame(matrix(rnorm(3000), 300)))
  rows$y <- factor(replace(rows$X1 > 0, -(1:20), NA))
  size <- function(object) length(serialize(object, NULL))
  spec <- classifier(parsnip::svm_rbf(), random.state = 1)
  formula <- as.formula("y ~ .", globalenv())
  direct <- s4vm(formula, rows, n.starts = 5, random.state = 1, probability = TRUE)
  flow <- workflows::workflow(recipes::recipe(formula, rows), spec)
  for (fitted in list(parsnip::fit(flow, rows), parsnip::fit(spec, y ~ ., rows))) {
    expect_lt(size(workflows::extract_fit_engine(fitted)) - size(direct), size(rows) / 4)
  }

  power <- 3
  shifted <- as.function(alist(x = , x + 1), baseenv())
  formula <- y ~ shifted(X1) + I(X2^power)
  saved <- unserialize(serialize(parsnip::fit(spec, formula, rows)$fit, NULL))
  expected <- s4vm(formula, rows, n.starts = 5, random.state = 1)
  expect_equal(decisions(saved, rows), decisions(expected, rows))
})

mail <- tickets(120)[c("topic", "body", "channel")]
new_mail <- mail[91:120, -1]
mail <- mail[1:90, ]

keeping_texts <- function(spec) {
  workflows::add_recipe(
    workflows::workflow(spec = spec), recipes::recipe(topic ~ ., mail),
    blueprint = hardhat::default_recipe_blueprint(strings_as_factors = FALSE)
  )
}

expect_predicts_as <- function(fitted, expected, rows) {
  expect_equal(predict(fitted, rows)$.pred_class, unname(predict(expected, rows)))
  expect_equal(
    as.matrix(predict(fitted, rows, type = "prob")), predict(expected, rows, type = "prob"),
    ignore_attr = TRUE
  )
}

test_that("a character column reaches text() by a formula, a recipe or a choice of variables", {
  spec <- classifier(parsnip::svm_rbf(), random.state = 1)
  formula <- topic ~ text(body) + channel
  expected <- s4vm(formula, mail, n.starts = 5, random.state = 1, probability = TRUE)
  expect_equal(unname(predict(expected, new_mail)), tickets(120)$truth[91:120])
  chosen <- workflows::add_variables(workflows::workflow(), topic, c(body, channel))
  flows <- list(
    keeping_texts(spec), workflows::workflow(topic ~ ., spec),
    workflows::add_model(chosen, spec, formula = formula)
  )
  for (fitted in c(list(parsnip::fit(spec, formula, mail)), lapply(flows, parsnip::fit, mail))) {
    expect_predicts_as(fitted, expected, new_mail)
    expect_equal(keywords(fitted), keywords(expected))
  }
  expect_equal(next.labels(parsnip::fit(flows[[1]], mail), mail), next.labels(expected, mail))
})

test_that("set_engine() takes `text.columns` and `text.model`", {
  sentences <- letter_model()
  spec <- classifier(
    parsnip::svm_rbf(), random.state = 1, text.columns = "channel", text.model = sentences
  )
  expected <- s4vm(
    topic ~ text(body) + text(channel), mail, n.starts = 5, random.state = 1, probability = TRUE,
    text.model = sentences
  )
  flow <- keeping_texts(spec)
  expect_predicts_as(parsnip::fit(flow, mail), expected, new_mail)
  expect_error(parsnip::fit(spec, topic ~ ., mail[1:2]), "names 'channel', which does not reach")
})

test_that("a recipe that makes a factor of a text leads to `strings_as_factors`", {
  fit_with <- function(...) {
    spec <- classifier(parsnip::svm_rbf(), probability = FALSE, ...)
    parsnip::fit(workflows::workflow(recipes::recipe(topic ~ ., mail), spec), mail)
  }
  advice <- "a factor of the text in 'body',.*strings_as_factors = FALSE"
  expect_error(suppressWarnings(fit_with()), advice)
  expect_error(fit_with(text.columns = "body"), advice)
})

test_that("set_engine() takes `predictor`", {
  spec <- classifier(parsnip::svm_rbf(), random.state = 1, predictor = "committee")
  fit_by <- function(predictor) {
    s4vm(Species ~ ., few, n.starts = 5, random.state = 1, probability = TRUE, predictor = predictor)
  }
  fitted <- parsnip::fit(spec, Species ~ ., few)
  expect_predicts_as(fitted, fit_by("committee"), mixed())
  expect_false(isTRUE(all.equal(decisions(fit_by("svm"), few), decisions(fit_by("committee"), few))))
})
