# The guesses take every versicolor with a narrow petal for a setosa.
guessed <- function(n_labeled = 45) {
  rows <- iris[c(matrix(1:150, 3, byrow = TRUE)), ]
  rownames(rows) <- NULL
  rows$llm <- as.character(rows$Species)
  rows$llm[rows$Species == "versicolor" & rows$Petal.Width < 1.4] <- "setosa"
  rows$Species[seq_len(150) > n_labeled] <- NA
  rows
}

rows <- guessed()
truth <- guessed(150)$Species
model <- s4vm(Species ~ . + guess(llm), rows, random.state = 1)

test_that("labels put guesses right, and the guesses are the baseline", {
  expect_equal(as.character(model$baseline$transduction), rows$llm[-(1:45)])
  expect_gt(mean(model$transduction == truth[-(1:45)]), 0.9)
  expect_gt(mean(predict(model, rows[1:4]) == truth), 0.9)
  expect_output(print(model), "differently than by the guesses")
  expect_output(print(summary(model)), "most often says .setosa. for\\s+.versicolor")
  expect_no_match(capture.output(summary(model)), "SVM-Type")
  crossed <- s4vm(Species ~ . + guess(llm), rows, cross = 3)
  expect_output(print(summary(crossed)), "Total Accuracy")
})

test_that("the argument, the term and `unlabeled` give one model", {
  expected <- unname(model$transduction)
  same <- function(other) expect_equal(unname(other$transduction), expected)
  same(s4vm(Species ~ ., rows, guesses = "llm", random.state = 1))
  same(s4vm(rows[-5], rows$Species, guesses = "llm", random.state = 1))
  same(s4vm(Species ~ . + guess(llm), rows[1:45, ], unlabeled = rows[-(1:45), ], random.state = 1))
})

test_that("with no label the guesses stand, and there are no probabilities", {
  bare <- rows[-5]
  fit <- s4vm(Species ~ . + guess(llm), bare)
  expect_equal(as.character(fit$transduction), bare$llm)
  expect_error(predict(fit, bare, type = "prob"), "label some rows")
  expect_equal(nrow(next.labels(fit, bare)), 10)
  expect_true(all(is.na(label.table(fit, bare)$probability)))
  expect_s3_class(explain(fit, bare[1, ]), "s4vm_explanation")
  expect_error(s4vm(Specie ~ Petal.Width + guess(llm), rows), "not in the data")
})

test_that("descriptions stand in for labels beside a text", {
  mail <- tickets(90, 90)
  classes <- vapply(split(mail$body, mail$topic), function(texts) toString(texts[1:3]), "")
  fit <- s4vm(topic ~ text(body), mail["body"], classes = classes)
  expect_gt(mean(fit$transduction == mail$topic), 0.9)
  expect_equal(label.table(fit, mail["body"])$label, unname(fit$transduction))
  expect_error(s4vm(topic ~ age, mail["age"], classes = classes), "only beside a text")
})

test_that("`classes` gives the order, and refuses other labels", {
  classes <- rev(levels(iris$Species))
  expect_equal(s4vm(iris[1:4], iris$Species, classes = classes)$levels, classes)
  expect_error(s4vm(Species ~ ., iris, classes = classes[1:2]), "none of `classes`")
})

test_that("slips are refused", {
  expect_error(s4vm(Species ~ guess(llm):Petal.Width, rows), "a term of its own")
  expect_error(s4vm(Species ~ . + guess(gpt), rows), "not in the data")
  expect_error(s4vm(Species ~ ., rows, guesses = 6), "names of columns")
  expect_error(s4vm(Petal.Width ~ . + guess(llm), rows, type = "eps"), "need classes")
  expect_error(predict(model, transform(rows, llm = c("A", "B"))), "name none of the classes")
  expect_error(write.svm(model, tempfile()), "no SVM")
})

test_that("advice, audits, explanations and plots know the guesses", {
  expect_equal(sum(label.table(model, rows)$changed), model$safety$n.changed)
  expect_equal(nrow(suspect.labels(model, rows, n = 2)), 2)
  asked <- audit.rows(model, rows, 60, random.state = 1)
  asked$label <- truth[asked$row]
  found <- audit(model, rows, asked)
  expect_lt(found$guess.accuracy[["estimate"]], found$accuracy[["estimate"]])
  expect_true("llm" %in% rownames(importance(model, rows)$table))
  expect_true("llm" %in% explain(model, rows[48, ], data = rows)$name)
  expect_equal(nrow(first.labels(Species ~ . + guess(llm), rows, n = 4)), 4)
  result <- evaluate(Species ~ . + guess(llm), guessed(150), n.labeled = 30, repeats = 2)
  expect_output(print(result), "Guesses against S4VM")
  halves <- tune.control(cross = 2)
  tuned <- tune.s4vm(Species ~ . + guess(llm), rows, cost = 1:2, tunecontrol = halves)
  expect_equal(tuned$best.model$guesses$names, "llm")
  withr::local_pdf(NULL)
  expect_no_error(plot(model, rows))
  expect_no_error(plot(model, rows, Petal.Width ~ Petal.Length))
})

test_that("caret, parsnip and mlr3 take `guesses`", {
  is_right <- function(predicted) expect_gt(mean(predicted == truth), 0.9)
  rows$llm[c(60, 70, 80)] <- "cactus"
  spec <- parsnip::set_engine(parsnip::svm_rbf("classification"), "s4vm", guesses = "llm")
  fit <- parsnip::fit(spec, Species ~ ., rows)
  expect_equal(fit$fit$levels, levels(truth))
  is_right(predict(fit, rows)$.pred_class)
  learner <- mlr3::lrn("classif.s4vm", unlabeled = rows[-(1:45), ], guesses = "llm")
  learner$predict_type <- "prob"
  learner$train(mlr3::as_task_classif(rows[1:45, ], "Species"))
  is_right(learner$predict_newdata(rows[-5])$response)
  trained <- caret::train(
    rows[1:45, -5], rows$Species[1:45], unlabeled = rows[-(1:45), -5], guesses = "llm",
    method = caret_s4vm(), tuneGrid = data.frame(cost = 1, gamma = 0.25),
    trControl = caret::trainControl("none")
  )
  is_right(predict(trained, rows[-5]))
})
