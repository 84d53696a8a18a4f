withr::local_envvar(TZ = "UTC")  # or loading caret asks the system, which may complain

rows <- mixed()[c(1:5, 6)]
labeled <- rows[1:18, ]
others <- rows[-(1:18), ]

trained_on <- function(..., method = caret_s4vm()) {
  caret::train(
    ..., unlabeled = others, n.starts = 10, random.state = 1, method = method,
    tuneGrid = data.frame(cost = 1, gamma = 0.25), trControl = caret::trainControl("none")
  )
}

expect_fit_to <- function(trained, transform) {
  expected <- quick_s4vm(
    transform(labeled), labeled$Species, unlabeled = transform(others), gamma = 0.25
  )
  expect_same_fit(trained$finalModel, expected)
  expect_equal(trained$finalModel$x.scale, expected$x.scale, ignore_attr = TRUE)
  expect_equal(predict(trained, others), unname(predict(expected, transform(others))))
}

test_that("caret trains it, with unlabeled rows and class probabilities", {
  labeled <- c(1:6, 51:56, 101:106)
  set.seed(1)
  trained <- caret::train(
    iris[labeled, 1:4], iris$Species[labeled], unlabeled = iris[-labeled, 1:4], n.starts = 5,
    method = caret_s4vm(), tuneLength = 1,
    trControl = caret::trainControl("cv", number = 2, classProbs = TRUE)
  )
  expect_length(trained$finalModel$transduction, 132)
  expect_gt(mean(predict(trained, iris) == iris$Species), 0.7)
  expect_named(predict(trained, iris, type = "prob"), levels(iris$Species))
  expect_equal(nrow(caret_s4vm()$grid(iris[1:4], len = 3)), 9)
})

test_that("the unlabeled rows go through preProcess", {
  for (steps in list("range", c("center", "scale", "pca"))) {
    learned <- caret::preProcess(labeled[1:4], steps)
    trained <- trained_on(labeled[1:4], labeled$Species, preProcess = steps)
    expect_fit_to(trained, function(rows) predict(learned, rows[1:4]))
  }
})

test_that("the unlabeled rows go through the formula, with its factors and functions", {
  method <- caret_s4vm()
  coded <- function(rows) model.matrix(~ log(Petal.Length) + soil, rows)[, -1]
  formula <- Species ~ log(Petal.Length) + soil
  expect_fit_to(trained_on(formula, labeled, method = method), coded)
  learned <- caret::preProcess(coded(labeled), "range")
  expect_fit_to(
    trained_on(formula, labeled, preProcess = "range"), function(rows) predict(learned, coded(rows))
  )
  expect_fit_to(trained_on(labeled[1:4], labeled$Species, method = method), function(rows) rows[1:4])
})

test_that("the unlabeled rows go through a recipe", {
  recipe <- recipes::recipe(Species ~ Petal.Length + soil, labeled)
  trained <- trained_on(recipes::step_log(recipe, Petal.Length), labeled)
  expect_fit_to(trained, function(rows) data.frame(length = log(rows$Petal.Length), rows["soil"]))
})

test_that("a caller whose transformations cannot be seen is refused", {
  expect_error(
    caret_s4vm()$fit(labeled[1:4], labeled$Species, NULL, unlabeled = others), "cannot be used"
  )
})

test_that("advice takes a trained model with the raw rows", {
  few <- few_labels(rows, 1:18)
  expect_advice <- function(trained, coded, y = NULL) {
    asked <- next.labels(trained, few, 3, y = y)
    expect_equal(asked, next.labels(trained$finalModel, coded, 3, y = few$Species))
    expect_equal(rownames(asked), rownames(few)[asked$row])
    mingled <- c(19:50, 1:18, 51:90)
    labels <- label.table(trained, few[mingled, ], y = y[mingled])[rownames(others), "label"]
    expect_equal(labels, unname(trained$finalModel$transduction))
    rownames(importance(trained, rows)$table)
  }
  trained <- trained_on(Species ~ log(Petal.Length) + soil, labeled, preProcess = "range")
  coded <- predict(trained$preProcess, model.matrix(~ log(Petal.Length) + soil, few)[, -1])
  expect_equal(expect_advice(trained, coded), c("Petal.Length", "soil"))

  recipe <- recipes::recipe(Species ~ Petal.Length + soil, labeled)
  trained <- trained_on(recipes::step_log(recipe, Petal.Length), labeled)
  coded <- transform(few, Petal.Length = log(Petal.Length))
  expect_equal(expect_advice(trained, coded), c("Petal.Length", "soil"))

  trained <- trained_on(labeled[1:4], labeled$Species, preProcess = "pca")
  coded <- predict(trained$preProcess, few[1:4])
  expect_setequal(expect_advice(trained, coded, few$Species), names(rows)[1:4])
})

test_that("a recipe that drops the unlabeled rows is refused", {
  recipe <- recipes::recipe(Species ~ Petal.Length + soil, labeled) |>
    recipes::step_filter(!is.na(Species), skip = FALSE)
  # caret keeps the error of a recipe's last fit as its model.
  refused <- caret::train(
    recipe, labeled, unlabeled = few_labels(rows, 1:18)[-(1:18), ], method = caret_s4vm(),
    tuneGrid = data.frame(cost = 1, gamma = 0.25), trControl = caret::trainControl("none")
  )$finalModel
  expect_match(as.character(refused), "every unlabeled row \\(72\\)")
})

test_that("an unseen level leads to `unseen` in train(), which works", {
  new <- transform(others[1:3, -5], soil = c("sand", "peat", "clay"))
  trained <- function(...) trained_on(labeled[-5], labeled$Species, ...)
  expect_error(predict(trained(), new), "'peat'.*In train\\(\\), pass unseen = ")
  expect_equal(is.na(predict(trained(unseen = "missing"), new)), 1:3 == 2)
})

test_that("a character column is read as text, and a formula or recipe that codes it is refused", {
  mail <- tickets()[c("topic", "body", "channel")]
  sentences <- letter_model()
  train <- function(...) {
    caret::train(
      ..., unlabeled = mail[-(1:9), ], n.starts = 10, random.state = 1, method = caret_s4vm(),
      text.columns = "channel", text.model = sentences, tuneGrid = data.frame(cost = 1, gamma = 1),
      trControl = caret::trainControl("none", classProbs = TRUE)
    )
  }
  expected <- quick_s4vm(
    topic ~ text(body) + text(channel), mail, text.model = sentences, gamma = 1, probability = TRUE
  )
  trained <- train(mail[1:9, -1], mail$topic[1:9])
  expect_equal(predict(trained, mail), tickets()$truth)
  expect_equal(
    as.matrix(predict(trained, mail, type = "prob")), predict(expected, mail, type = "prob"),
    ignore_attr = TRUE
  )
  expect_equal(next.labels(trained, mail, y = mail$topic), next.labels(expected, mail))
  expect_error(train(topic ~ channel, mail[1:9, ]), "names 'channel', which does not reach")
  # After a recipe, caret keeps an error in the place of the model.
  refused <- train(recipes::recipe(topic ~ ., mail), mail[1:9, ])$finalModel
  expect_match(as.character(refused), "strings_as_factors = FALSE")
  if (packageVersion("recipes") < "1.3.0") return()  # which added the argument
  kept <- train(recipes::recipe(topic ~ ., mail, strings_as_factors = FALSE), mail[1:9, ])
  expect_equal(predict(kept, mail), predict(trained, mail))
})

test_that("train() takes `predictor`", {
  fit_by <- function(predictor) {
    quick_s4vm(labeled[1:4], labeled$Species, unlabeled = others, gamma = 0.25, predictor = predictor)
  }
  trained <- trained_on(labeled[1:4], labeled$Species, predictor = "committee")
  expect_equal(predict(trained, others), unname(predict(fit_by("committee"), others)))
  found <- decisions(trained$finalModel, others)
  expect_equal(found, decisions(fit_by("committee"), others))
  expect_false(isTRUE(all.equal(found, decisions(fit_by("svm"), others))))
})
