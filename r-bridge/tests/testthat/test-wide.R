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
  rows <- rows[c(1:9, 82:90), ]  # so few that numbers get their median, as in a bundle
  new <- replace(rows[1:9, ], "site", list(rep(c("east", "north", NA), 3)))
  contrasts(rows$`a b`) <- contr.sum(3)
  wide <- function(rows) cbind(rows, matrix(0, nrow(rows), most_unbundled))
  for (na.action in c("omit", "impute")) {
    formula <- Species ~ . - Petal.Width + log(Sepal.Width) + day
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

test_that("a factor with many levels is coded sparsely, to svm()'s model", {
  set.seed(1)
  rows <- data.frame(a = rnorm(900, 50, 9), zip = gl(600, 1, 900), g = gl(3, 1, 900))
  rows$y <- factor(rows$a + rnorm(900) > 50)
  for (formula in c(y ~ ., y ~ zip, y ~ g + zip + a:g + I(a^2))) {
    expect_true(is_sparse(suppressWarnings(formula_problem(formula, rows, NULL, na.omit))$x))
    expect_warning(model <- s4vm(formula, rows, gamma = 0.3, tolerance = 1e-8), "has 600 levels")
    expected <- svm(formula, rows, gamma = 0.3, tolerance = 1e-8)
    expect_equal(model$SV, expected$SV)
    expect_equal(decisions(model, rows[1:9, ]), decisions(expected, rows[1:9, ]), tolerance = 1e-5)
  }
  new <- transform(rows[1:3, ], zip = c("1", "new", NA))
  x <- new_matrix(model, new, unseen = "ignore")
  expect_equal(unname(row_sums(x[, startsWith(colnames(x), "zip")])), c(0, 0, NA))
  expect_equal(unname(is.na(predict(model, new, unseen = "missing"))), c(FALSE, TRUE, TRUE))
})

test_that("rows are predicted in blocks, to e1071's answers", {
  set.seed(1)
  x <- matrix(rnorm(400), 200, dimnames = list(1:200, NULL))
  model <- s4vm(x[1:30, ], gl(10, 1, 30), probability = TRUE)
  usual <- most_block_cells
  utils::assignInNamespace("most_block_cells", 3000, "s4vm")
  withr::defer(utils::assignInNamespace("most_block_cells", usual, "s4vm"))
  expect_gt(length(model$rho) * nrow(x), 2 * s4vm:::most_block_cells)
  plain <- structure(unclass(model), class = "svm")
  expected <- predict(plain, x, decision.values = TRUE, probability = TRUE)
  expect_equal(predict(model, x, decision.values = TRUE, probability = TRUE), expected)
})
