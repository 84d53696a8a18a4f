summary_words <- function(model) trimws(gsub("\\s+", " ", capture_output(print(summary(model)))))

test_that("the summary leads with what to do next, in R's words", {
  rows <- few_labels()[1:5]
  rows$Sepal.Width[c(20, 40)] <- c(NA, 9999)
  expect_warning(model <- quick_s4vm(Species ~ ., rows, na.action = na.omit), "label: '114'")
  expect_match(summary_words(model), paste0(
    "^What to do next: - Rows left out for a missing predictor: 1 unlabeled. Pass na.action = .*",
    "- Far from all the others.* - To improve .*`next.labels`.*`audit.rows`.*`label.table`.*",
    "Unlabeled rows: .*New rows: They are predicted .*Method: .*Call: "
  ))
  expect_no_match(summary_words(s4vm(Species ~ ., iris)), "What to do next|New rows")
})

test_that("the summary and the printed model say when the committee predicts", {
  set.seed(1)
  rows <- data.frame(a = rnorm(300), b = rnorm(300))
  rows$y <- factor(replace(rows$a * rows$b > 0, 61:300, NA))
  model <- s4vm(y ~ ., rows, gamma = 50, predictor = "committee")
  parts <- strsplit(summary_words(model), "Method: ")[[1]]
  expect_match(parts[1], "Only an audit can tell.*New rows: They are predicted as the unlabeled")
  expect_no_match(parts[1], "committee|separator")
  expect_match(parts[2], "separator.*The labels come from the committee")
  expect_output(print(model), "New rows get the committee's answer")
})

test_that("of many classes, the summary lists those with the least recall", {
  set.seed(1)
  y <- factor(sprintf("c%02d", rep(1:40, each = 3)))
  model <- s4vm(matrix(as.integer(y) + rnorm(120, sd = 0.3)), y, gamma = 100, cross = 3)
  recalls <- tapply(model$out.of.fold$predicted == y, y, mean)
  lines <- capture.output(print(summary(model)))
  is_shown <- levels(y) %in% sub(" .*", "", grep("^c[0-9]+ .*%", lines, value = TRUE))
  expect_equal(sum(is_shown), 30)
  expect_lte(max(recalls[is_shown]), min(recalls[!is_shown]))
})
