few <- iris
few$Species[-c(1:6, 51:56, 101:106)] <- NA
few$Species[2] <- "virginica"
few$Sepal.Width[c(1, 10)] <- NA
model <- suppressWarnings(quick_s4vm(Species ~ ., few))
known <- !is.na(few$Species)

test_that("a wrong label is the first to check, and rows to label are unlabeled", {
  doubted <- suspect.labels(model, few, n = 2)
  expect_equal(doubted[1, 1:3], data.frame(
    row = 2, label = iris$Species[101], suggested = iris$Species[1], row.names = "2"
  ))
  asked <- next.labels(model, few)
  expect_named(asked, c("row", "label", "score"))
  expect_equal(rownames(asked), rownames(few)[asked$row])
  expect_length(intersect(asked$row, which(!known)), 10)
  expect_equal(asked$label, unname(model$transduction[rownames(asked)]))
})

test_that("the advice is the same however the rows are given", {
  asked <- next.labels(model, few, 4)
  apart <- next.labels(model, few[known, ], 4, unlabeled = few[!known, 1:4])
  expect_equal(apart[c("label", "score")], asked[c("label", "score")])
  expect_equal(list(which(!known)[apart$row], apart$from), list(asked$row, rep("unlabeled", 4)))
  x <- unname(as.matrix(few[1:4]))
  by_matrix <- unserialize(serialize(suppressWarnings(quick_s4vm(x, few$Species)), NULL))
  expect_equal(next.labels(by_matrix, x, 4, few$Species), asked)
  expect_equal(suspect.labels(by_matrix, x, y = few$Species), suspect.labels(model, few))
  expect_equal(importance(by_matrix, x, few$Species)$table, importance(model, few)$table,
               ignore_attr = TRUE)
  expect_error(next.labels(by_matrix, x), "pass them as `y`")
})

test_that("where there is no advice, it says why", {
  expect_error(next.labels(model, iris), "`next.labels` chooses among the unlabeled rows")
  expect_equal(nrow(suspect.labels(model, iris)), 5)
  expect_error(suspect.labels(s4vm(mpg ~ ., mtcars), mtcars), "`suspect.labels` needs classes")
  expect_error(next.labels(model), "pass them as `data`")
  expect_error(next.labels(model, few, 0), "`n` must be a whole number")
  expect_error(suspect.labels(model, transform(few, Species = "rose")), "class 'rose'")
  expect_error(importance(lm(mpg ~ wt, mtcars)), "must come from s4vm")
})

test_that("importance puts the real variables first, and counts a factor once", {
  set.seed(1)
  rows <- data.frame(matrix(rnorm(1500), 300), soil = gl(3, 100))
  rows$depth <- rows$X2 + 3 * (rows$soil == 2)
  result <- importance(s4vm(depth ~ . + I(X1^2), rows), rows)
  expect_setequal(rownames(result$table), c(paste0("X", 1:5), "soil"))
  expect_equal(rownames(as.data.frame(result))[1:2], c("soil", "X2"))
  expect_output(print(result), "squared error.*responses of 300 rows.*soil")
  expect_match(importance(model, iris[1:4])$measure, "own predictions")
  withr::local_pdf(NULL)
  plot(result)
  expect_gt(par("usr")[2], result$table$importance[1])
})

test_that("shuffling in the matrix gives what recoding does, and a shuffle may have no value", {
  set.seed(1)
  rows <- data.frame(a = rnorm(60), b = 1:60, soil = gl(3, 20))
  rows$y <- rows$a + (rows$soil == 2)
  rows$h <- rows$b - 1
  expect_equal(
    importance(s4vm(y ~ a + soil + b:h, rows), rows)$table,
    importance(s4vm(y ~ I(a) + factor(soil) + b:h, rows), rows)$table
  )
  result <- importance(s4vm(y ~ a + I(a / (b - h)) + factor(b - h + (a > 0)), rows), rows)
  expect_equal(rownames(result$table)[1], "a")
})

test_that("models of the first release get advice", {
  saved <- function(name) readRDS(test_path("format-1", paste0(name, ".rds")))
  plants <- few_labels()[1:60, ]
  plants$sown <- as.Date("2020-01-01") + 1:60 %% 7
  plants$grown <- as.difftime(1:60 %% 5, units = "days")
  expect_true(all(next.labels(saved("formula"), plants)$row > 12))
  expect_true(all(suspect.labels(saved("formula"), plants)$row <= 12))
  expect_equal(nrow(importance(saved("formula"), plants)$table), 8)
  x <- as.matrix(bands()[1:2])
  expect_equal(nrow(next.labels(saved("sparse"), x, y = bands()$band)), 10)
  expect_equal(rownames(importance(saved("sparse"), x)$table)[1], "across")
  expect_equal(nrow(importance(saved("regression"), iris)$table), 3)
})

test_that("another package's importance() still gets its models", {
  attach(list(importance = function(x, type = 1) paste(x, type)), pos = length(search()),
         name = "forest", warn.conflicts = FALSE)
  withr::defer(detach("forest"))
  expect_equal(importance("trees", type = 2), "trees 2")
  expect_equal(importance(x = "trees"), "trees 1")
})
