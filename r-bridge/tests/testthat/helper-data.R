mlbench_data <- function(name) {
  found <- new.env()
  utils::data(list = name, package = "mlbench", envir = found)
  found[[name]]
}

# Two long bands with a label at opposite ends, so that the plain SVM cuts across both.
bands <- function() {
  band <- factor(rep(c("low", "high"), each = 40), c("low", "high"))
  data.frame(
    along = rep(seq(-3, 3, length.out = 40), 2),
    across = ifelse(band == "high", 1, -1) + sin(1:80) / 10,
    band = replace(band, -c(5, 6, 75, 76), NA)
  )
}

# With one separator there is none to disagree, so the labels follow the gap between the bands.
fit_bands <- function(...) {
  s4vm(..., kernel = "linear", cost = 100, cost.unlabeled = 1, balance = 0.1, n.separators = 1,
       random.state = 1)
}

# Iris with a column of every kind, and its classes out of alphabetical order.
mixed <- function() {
  rows <- iris[c(rbind(101:130, 1:30, 51:80)), ]
  rows$soil <- factor(rep(c("sand", "clay", "loam", "clay", "sand"), 18), c("sand", "loam", "clay"))
  rows$size <- cut(rows$Sepal.Length, 3, c("S", "M", "L"), ordered_result = TRUE)
  rows$wet <- rep(c(TRUE, FALSE), 45)
  rows$site <- rep(c("north", "south"), each = 45)
  rows
}

few_labels <- function(rows = mixed(), keep = 1:12) {
  rows$Species[-keep] <- NA
  rows
}

quick_s4vm <- function(...) s4vm(..., n.starts = 10, random.state = 1)

decisions <- function(model, rows) {
  attr(predict(model, rows, decision.values = TRUE), "decision.values")
}

expect_same_fit <- function(actual, expected) {
  expect_equal(unname(actual$SV), unname(expected$SV))
  expect_equal(actual[c("coefs", "rho", "levels")], expected[c("coefs", "rho", "levels")])
}

# Thirty rows of noise, each labeled three times alike, and thirty that have no label.
labeled_thrice <- function() {
  noise <- withr::with_seed(1, data.frame(matrix(rnorm(600), 60), y = gl(2, 1, 60)))
  rbind(noise[rep(1:30, 3), ], transform(noise[31:60, ], y = NA))
}
