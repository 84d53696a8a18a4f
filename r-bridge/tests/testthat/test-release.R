# What a release saved still opens, and gives what it gave.

for (folder in dir(test_path(), "^format-[0-9]+$")) {
  for (name in sub("-gives.rds", "", dir(test_path(folder), "-gives.rds"))) {
    test_that(paste("the", name, "model of", folder, "opens whole"), {
      model <- readRDS(test_path(folder, paste0(name, ".rds")))
      gives <- readRDS(test_path(folder, paste0(name, "-gives.rds")))
      expect_gt(length(unique(na.omit(gives$answers$predicted))), 1)
      answers <- if (folder == "format-1") answers_of else second_answers_of
      expect_equal(answers(model, gives$rows), gives$answers)
      size <- paste("Number of Support Vectors: ", model$tot.nSV)
      expect_output(print(model), if (is.null(model[["guessing"]])) size else "by the guesses")
      expect_output(print(summary(model)), "Unlabeled rows:")
    })
  }
}

test_that("the functions that saved caret, parsnip and mlr3 fits call keep their arguments", {
  held <- list(
    as_caret_rows = c("rows", "coding", "caller"), caret_coding = character(),
    shares_by_level = c("predicted", "levels"), mlr3_train = c("learner", "task", "weights"),
    mlr3_predict = c("learner", "task")
  )
  for (name in names(held)) {
    arguments <- as.character(names(formals(asNamespace("s4vm")[[name]])))
    expect_identical(arguments[seq_along(held[[name]])], held[[name]], label = name)
  }
})
