x <- unname(as.matrix(mixed()[1:4]))
rows <- few_labels()[c("Species", "wet")]
rows$emb <- unname(split(x, row(x)))

test_that("a list column fits and predicts as a matrix column does, under one name", {
  expect_same_fit(s4vm(Species ~ emb, rows[1:12, ]), s4vm(x[1:12, ], rows$Species[1:12]))
  expected <- quick_s4vm(rows$Species ~ x)
  for (model in list(quick_s4vm(Species ~ emb, rows), quick_s4vm(rows["emb"], rows$Species))) {
    expect_same_fit(model, expected)
    expect_equal(decisions(model, rows), decisions(expected, x), ignore_attr = TRUE)
  }
  model <- s4vm(Species ~ ., rows[1:12, ])
  expect_identical(rownames(importance(model, rows[-1])$table), c("emb", "wet"))
  gappy <- rows[1:3, ]
  gappy$emb[2:3] <- list(NULL, NA)
  expect_equal(unname(is.na(predict(model, gappy, na.action = na.pass))), c(FALSE, TRUE, TRUE))
  expect_true(is.na(predict(model, gappy[2, ], na.action = na.pass)))
})

test_that("a vector of another length is named by its row", {
  model <- s4vm(Species ~ emb, rows[1:12, ])
  rows$emb[[4]] <- 1:2
  expect_error(s4vm(Species ~ ., rows), "'emb' has 2 values in row 102, but 4 in row 101")
  expect_error(predict(model, rows[4, ]), "emb` must have 4 columns, not 2")
})

test_that("a function of the formula still gets the list", {
  model <- s4vm(Species ~ sapply(emb, sum), rows[1:12, ], scale = FALSE)
  expected <- s4vm(cbind(rowSums(x))[1:12, , drop = FALSE], rows$Species[1:12], scale = FALSE)
  expect_equal(decisions(model, rows), decisions(expected, cbind(rowSums(x))), ignore_attr = TRUE)
})

test_that("Python is told which columns make one variable", {
  rows <- cbind(rows, mixed()[c("size", "soil", "Petal.Width")])
  problem <- formula_problem(Species ~ . + soil:Petal.Width, rows, NULL, na.omit)
  expect_equal(as_dataset(problem)$variables[1:3], list(
    kind = c("factor", "vector", "factor"), start = c(0, 2, 8), stop = c(2, 6, 10)
  ))
})
