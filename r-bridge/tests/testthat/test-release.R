# What each release promised. Adding passes; removing or reordering fails.

today <- withr::with_seed(1, c(surface(), surface_of_reports()))

for (folder in dir(test_path(), "^format-[0-9]+$")) {
  test_that(paste("the exports, methods, arguments and fields of", folder, "are kept, in order"), {
    for (words in strsplit(readLines(test_path(folder, "surface.txt")), " ")) {
      expect_true(words[1] %in% names(today), label = words[1])
      actual <- today[[words[1]]]
      released <- words[-1]
      expect_identical(intersect(actual, released), released, label = words[1])
      if (!endsWith(words[1], "()")) next
      # Arguments before the dots may be given by position, so a new one cannot come among them.
      positional <- seq_len(match("...", c(released, "...")) - 1)
      expect_identical(actual[positional], released[positional], label = words[1])
    }
  })

  for (name in sub("-gives.rds", "", dir(test_path(folder), "-gives.rds"))) {
    test_that(paste("the", name, "model of", folder, "opens whole"), {
      model <- readRDS(test_path(folder, paste0(name, ".rds")))
      gives <- readRDS(test_path(folder, paste0(name, "-gives.rds")))
      expect_gt(length(unique(na.omit(gives$answers$predicted))), 1)
      answers <- if (folder == "format-1") answers_of else second_answers_of
      expect_equal(answers(model, gives$rows), gives$answers)
      expect_output(print(model), paste("Number of Support Vectors: ", model$tot.nSV))
      expect_output(print(summary(model)), "Unlabeled rows:")
    })
  }
}

test_that("the arguments that pass through the dots are still taken", {
  model <- expect_silent(s4vm(
    band ~ ., bands(), cost.unlabeled = 1, balance = 0.1, class.prior = c(low = 0.5, high = 0.5),
    risk.aversion = 2, search = "sampling", n.starts = 5, n.separators = 2, search.rows = 50,
    random.state = 1, n.jobs = 1, progress = FALSE, search.kernel = "same", metric = "accuracy",
    groups = 1:80, weights = rep(1, 80)
  ))
  expect_s3_class(model, c("s4vm", "svm.formula", "svm"), exact = TRUE)
  expect_s3_class(s4vm(iris[1:3], iris[[4]]), c("s4vm", "svm"), exact = TRUE)
})
