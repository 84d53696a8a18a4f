# Scripts written for svm() give the same answers when only the function's name is changed.

set.seed(1)
x <- matrix(rnorm(120), 60) + rep(c(0, 1.5), each = 30)
y <- rep(c(-1, 1), each = 30)
dat <- data.frame(x = x, y = as.factor(y))
train <- sample(60, 40)
three <- data.frame(x = x, y = cut(x[, 1] + rnorm(60) / 2, 3, c("c", "a", "b")))
genes <- list(X = matrix(rnorm(30 * 200), 30) + 1:3 / 4, kind = gl(3, 1, 30))
u <- 1:20
v <- sqrt(u)
df <- data.frame(u, v, w = cos(u))
plants <- mixed()
gappy <- transform(iris, Sepal.Width = replace(Sepal.Width, c(3, 70), NA))
dated <- cbind(cars, day = as.Date("2020-01-01") + 1:50 %% 9)
sparse <- Matrix::Matrix(x * (abs(x) > 0.5), sparse = TRUE)
folds <- tune.control(cross = 3)

scripts <- expression(
  svm(y ~ ., data = dat, kernel = "linear", cost = 10, scale = FALSE)$index,
  table(predict(svm(y ~ ., data = dat[train, ], gamma = 1), dat[-train, ]), dat$y[-train]),
  fitted(svm(y ~ ., data = dat, gamma = 2, cost = 1, decision.values = TRUE)),
  decisions(svm(y ~ ., dat, decision.values = TRUE), dat),
  fitted(svm(y ~ ., data = three, method = "C-classification", cost = 10, gamma = 1)),
  svm(y ~ ., data = three, sampling = "fix", importance = list(mean))$nSV,
  svm(y ~ ., data = dat, subset = train)$decision.values,
  svm(y ~ ., data = dat, subset = x.1 > -1)$SV,
  svm(y ~ x.1 * x.2, data = dat, kernel = "polynomial", degree = 2, coef0 = 1)$decision.values,
  svm(y ~ .^2, data = dat, kernel = "sigmoid", gamma = 0.1)$rho,
  svm(y ~ . - 1, data = three, type = "nu-classification", nu = 0.2, tol = 1e-7)$decision.values,
  predict(svm(x, y, type = "C"), x[1:5, ], decision.values = TRUE),
  predict(svm(x, y), x[1:5, ]),
  predict(svm(x, factor(y), class.weights = c("-1" = 3, "1" = 1)), x),
  svm(three[1:2], three$y, class.weights = "inverse")$decision.values,
  svm(x, factor(y), kern = "lin", cachesize = 100, shrinking = FALSE)[c("SV", "x.scale")],
  svm(x = x, y = factor(y), scale = c(TRUE, FALSE), fitted = FALSE)[c("scaled", "coefs")],
  predict(svm(x, gamma = 0.1, nu = 0.1), x[1:9, ] * 3),
  predict(svm(~ x.1 + x.2, data = dat, gamma = 0.1), data.frame(x.1 = c(1, 9), x.2 = 1)),
  predict(svm(kind ~ X, data = genes, kernel = "linear"), data.frame(X = I(genes$X))),
  predict(svm(genes$X, genes$kind, kernel = "linear"), genes$X[1, , drop = FALSE]),
  predict(svm(factor(y) ~ x), x, decision.values = TRUE),
  predict(svm(factor(y) ~ x[, 1] + x[, 2]), x),
  predict(svm(v ~ u), u),
  fitted(svm(dat$y[train] ~ dat$x.1[train] + dat[train, 2])),
  svm(dat$y[train] ~ x[train, ])$coefs,
  predict(svm(u, v), u),
  predict(svm(v ~ log(u)), data.frame(u = 1:3)),
  predict(svm(df$v ~ df$u), df),
  predict(svm(df$v ~ df$u), df$u),
  predict(svm(df$v ~ df$u + df$w, data = df), df),
  predict(svm(df[, 2] ~ df[, 1] + df[["w"]]), df),
  with(df, residuals(svm(v ~ u + w, epsilon = 0.01))),
  fitted(svm(v ~ u, data = list2env(df), type = "nu-regression")),
  coef(svm(mpg ~ wt + hp, mtcars, kernel = "linear")),
  svm(log(mpg) ~ poly(wt, 2) + factor(cyl), mtcars)[c("fitted", "y.scale", "x.scale")],
  predict(svm(factor(am) ~ ., as.matrix(mtcars) |> as.data.frame()), as.matrix(mtcars)),
  predict(svm(Species ~ ., iris), unname(as.matrix(iris[c(1, 60, 120), 1:4]))),
  predict(svm(Species ~ ., tibble::as_tibble(plants)), tibble::as_tibble(plants), type = "class"),
  fitted(svm(Species ~ ., gappy, na.action = na.exclude)),
  predict(svm(Species ~ ., gappy), gappy[1:5, ], na.action = na.omit),
  predict(svm(dist ~ ., dated), dated[1:4, ]),
  predict(svm(sparse, factor(y), scale = FALSE), sparse, decision.values = TRUE),
  predict(do.call(svm, list(Species ~ ., data = iris, cost = 4)), iris),
  update(svm(Species ~ ., iris), cost = 50)$tot.nSV,
  all.vars(formula(svm(Species ~ ., iris))),
  sapply(c(0.1, 1, 10), function(cost) svm(y ~ ., dat, cost = cost)$tot.nSV),
  tune(svm, y ~ ., data = dat, ranges = list(cost = c(0.1, 5)), tunecontrol = folds)$performances,
  tune(svm, x, factor(y), ranges = list(gamma = c(0.5, 2)), tunecontrol = folds)$best.model$index,
  tune.svm(y ~ ., data = three, cost = 1:2, sampling = "fix", tunecontrol = folds)$performances,
  best.svm(mpg ~ wt, data = mtcars, epsilon = c(0.1, 0.5), tunecontrol = folds)$fitted
)

for (script in scripts) {
  test_that(deparse1(script), {
    swapped <- do.call(substitute, list(script, list(
      svm = quote(s4vm), tune.svm = quote(tune.s4vm), best.svm = quote(best.s4vm)
    )))
    expect_false(identical(swapped, script))
    expected <- withr::with_seed(1, suppressWarnings(eval(script)))
    expect_gt(length(expected), 0)
    actual <- withr::with_seed(1, suppressWarnings(eval(swapped), classes = "s4vm_warning"))
    expect_equal(actual, expected, tolerance = 5e-3)
  })
}

test_that("every field of svm()'s model is in ours, with its attributes", {
  plants$`dry mass` <- sqrt(1:90)
  levels(plants$soil)[2] <- "loam-rich"
  calls <- expression(
    svm(Species ~ ., plants), svm(Species ~ log(Petal.Width) + soil:wet, plants),
    svm(Petal.Width ~ ., plants), svm(x, factor(y)), svm(plants[c(1, 10)], plants$Species)
  )
  for (call in calls) {
    call$tolerance <- 1e-7
    theirs <- eval(call)
    ours <- eval(as_call_to("s4vm", call))
    # A regression's `levels` are an accident of svm()'s.
    for (field in setdiff(names(theirs), c("call", if (theirs$type > 2) "levels"))) {
      expect_equal(
        ours[[field]], theirs[[field]], tolerance = 1e-3, label = field, ignore_formula_env = TRUE
      )
      expect_identical(typeof(ours[[field]]), typeof(theirs[[field]]), label = field)
    }
  }
})

test_that("an argument that svm() ignores gets a warning, and a near miss an error", {
  fit <- function(...) s4vm(y ~ ., dat, ...)
  expect_warning(fit(decision.values = TRUE), "no argument `decision.values`, so it is ignored")
  expect_warning(s4vm(x, y, method = "C"), "`method`, so it is ignored", class = "s4vm_warning")
  expect_length(capture_warnings(tune.s4vm(x, y, sampling = "fix", tunecontrol = folds)), 1)
  misses <- c(
    kernal = "kernel", Cost = "cost", C = "cost", cots = "cost", class_weights = "class.weights",
    unlabelled = "unlabeled", risk = "risk.aversion", na_action = "na.action", seed = "random.state"
  )
  for (miss in names(misses)) {
    expect_error(do.call(fit, setNames(list(1), miss)), paste0("Did you mean `", misses[[miss]]))
  }
})

test_that("after `df$v ~ df$u`, new rows are read, where svm() predicts the old ones again", {
  expected <- predict(s4vm(v ~ u + log(w + 2), df), df[3:1, ])
  expect_equal(predict(s4vm(df$v ~ df$u + log(df[, 3] + 2)), df[3:1, ]), expected)
  columns <- as.list(df)
  expect_equal(predict(s4vm(v ~ columns$u + log(columns$w + 2)), df[3:1, ]), expected)
  expect_error(predict(s4vm(df$v ~ df$u), data.frame(z = 1:20)), "lacks the column 'u'")
  expect_equal(predict(s4vm(v[1:9] ~ u[1:9]), c(2.5, 7)), predict(svm(u[1:9], v[1:9]), c(2.5, 7)),
               tolerance = 5e-3)
  means <- c(a = 1, b = 5)
  grouped <- cbind(df, group = c("a", "b"))
  looked_up <- s4vm(v ~ u + means[group], grouped)
  expect_equal(predict(looked_up, grouped[3:2, ]), fitted(looked_up)[3:2])
  other <- transform(df, u = w)
  expect_same_fit(s4vm(df$v ~ df$u + other$u), s4vm(v ~ u + w, df))
})
