test_that("`y ~ .` takes 22,000 columns, and gives the model of the matrix", {
  set.seed(1)
  x <- matrix(rnorm(60 * 22000), 60, dimnames = list(NULL, paste0("g", 1:22000))) + 0:1 / 8
  rows <- data.frame(id = 1:60, x, y = gl(2, 1, 60))
  model <- s4vm(y ~ . - id, rows, kernel = "linear")
  expected <- svm(x, rows$y, kernel = "linear")
  expect_equal(colnames(model$SV), colnames(x))
  expect_equal(decisions(model, rev(rows[1:3, ])), decisions(expected, x[1:3, ]), tolerance = 1e-3)
  expect_error(s4vm(y ~ .^2, rows), "`.` can only be added")
})

test_that("bundled columns of every kind are coded as model.matrix() codes them", {
  rows <- cbind(mixed(), `a b` = gl(3, 1, 90), day = as.Date("2020-01-01") + 1:90, one = "x")
  rows$site[4] <- rows$wet[5] <- rows$Sepal.Length[6] <- NA
  new <- replace(rows[1:9, ], "site", list(rep(c("east", "north", NA), 3)))
  contrasts(rows$`a b`) <- contr.sum(3)
  wide <- function(rows) cbind(rows, matrix(0, nrow(rows), most_unbundled))
  for (na.action in c("omit", "impute")) {
    formula <- Species ~ . - Petal.Width + log(Sepal.Width)
    narrow <- formula_problem(formula, rows, NULL, na.action)
    bundled <- formula_problem(formula, wide(rows), NULL, na.action)
    expect_gt(length(bundled$blueprint$bundles), 1)
    kept <- colnames(bundled$x) %in% colnames(narrow$x)
    expect_equal(bundled$x[, kept], narrow$x)
    expect_equal(bundled$scalable[kept], narrow$scalable)
    expect_equal(
      new_matrix(bundled$blueprint, wide(new), unseen = "ignore")[, kept],
      new_matrix(narrow$blueprint, new, unseen = "ignore")[, ]
    )
  }
})
