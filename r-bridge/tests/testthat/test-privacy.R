# A saved model holds what its formula needs, and nothing else of the code that fitted it.

reloaded <- function(object) unserialize(serialize(object, NULL))

private_rows <- function() cbind(bands(), note = secret())

test_that("a fit inside a function keeps none of its variables or unused columns", {
  password <- along <- text <- secret()
  rows <- private_rows()
  expect_true(holds_secret(svm(band ~ along, rows)))
  expect_false(holds_secret(fit_bands(band ~ along + across, rows)))
  expect_false(holds_secret(fit_bands(factor(band) ~ . - note, rows)))
  expect_false(holds_secret(fit_bands(rows$band ~ rows$along + rows[["across"]])))
  expect_false(holds_secret(with(rows, fit_bands(band ~ along + across))))
  mail <- transform(tickets(45), body = paste(body, "and so on"))
  mail$body[45] <- secret()
  expect_false(holds_secret(s4vm(topic ~ text(body), mail)))
})

test_that("the call holds no table, formula or function that do.call() put in it", {
  password <- secret()
  rows <- private_rows()
  model <- do.call(s4vm, list(
    band ~ along + across, data = rows[1:76, ], unlabeled = rows[77:80, ], cost = 3,
    na.action = function(x) x, n.starts = 5
  ))
  expect_false(holds_secret(model))
  expect_equal(update(model, data = rows, unlabeled = NULL, na.action = NULL)$cost, 3)
  x <- iris[1:4]
  attr(x, "source") <- secret()
  expect_false(holds_secret(do.call(s4vm, list(x, iris$Species))))
})

test_that("the values and functions that a formula names are kept, as they were at the fit", {
  password <- secret()
  config <- list(power = 3, login = list(password = secret()))
  limit <- 20
  make_scaler <- function(unused, ...) function(x) round(x * weight(2), ...)
  weight <- function(n) {
    password <- n - 1
    if (password) weight(password) * 2 else 1
  }
  scaled <- make_scaler(secret(), digits = 1)
  each <- Vectorize(function(x) x + limit)
  line <- stats::lm(qsec ~ I(drat^limit), mtcars)
  formula <- mpg > limit ~ I(wt^config$power) + scaled(hp) + each(disp) + sapply(gear, "weight") +
    sapply(carb, function(password) password + 1) + predict(line, data.frame(drat))
  model <- s4vm(formula, mtcars)
  expected <- svm(formula, mtcars, type = "C")$decision.values
  expect_false(holds_secret(model))
  limit <- config$power <- 0
  expect_equal(decisions(reloaded(model), mtcars), expected, tolerance = 5e-3)
  expect_identical(response_in(reloaded(model), mtcars), mtcars$mpg > 20)
})

test_that("a model does not hold the text of the script, and needs none of its workspace", {
  script <- withr::local_tempfile(fileext = ".R")
  writeLines(con = script, c(
    sprintf("password <- '%s'; power <- 2", secret()), "raised <- function(x) { x^power }",
    "model <- s4vm(dist ~ raised(speed) + sapply(speed, function(x) { log(x) }), cars)"
  ))
  withr::defer(rm(list = c("password", "power", "raised", "model"), envir = globalenv()))
  source(script, keep.source = TRUE)
  model <- globalenv()$model
  expect_false(holds_secret(model))
  assign("power", 0, globalenv())
  expect_equal(predict(reloaded(model), cars), fitted(model))
})

test_that("a sentence model that is a function keeps only what it reads", {
  password <- secret()
  width <- 8
  encode <- function(texts) outer(nchar(texts), seq_len(width), function(n, k) 2 + sin(n * k))
  mail <- tickets(45)
  model <- s4vm(topic ~ text(body), mail, text.model = encode)
  expect_false(holds_secret(model))
  expect_false(holds_secret(use.text.model(model, encode)))
  expect_equal(predict(reloaded(model), mail[1:9, ]), fitted(model))
})

test_that("the results of tuning and of the advice hold none either", {
  password <- secret()
  rows <- cbind(few_labels(iris, c(1:10, 51:60, 101:110)), note = secret())
  given <- list(
    Species ~ . - note, data = rows, cost = 1, n.starts = 5,
    tunecontrol = tune.control(cross = 2, error.fun = function(true, found) mean(true != found))
  )
  tuned <- do.call(tune.s4vm, given)
  expect_false(holds_secret(tuned))
  expect_false(holds_secret(do.call(best.s4vm, given)))
  expect_false(holds_secret(importance(tuned$best.model, rows)))
})

test_that("a formula of very many terms is copied whole", {
  formula <- stats::reformulate(paste0("x", 1:3000), "y")
  expect_true(identical(without_values(call("s4vm", formula))[[2]], bare_formula(formula)))
})
