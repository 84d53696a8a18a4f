test_that("a saved model predicts and prints, and loads no reticulate", {
  saved <- normalizePath(test_path("format-3", c("committee.rds", "committee-gives.rds")))
  output <- output_of(bquote({
    model <- readRDS(.(saved[1]))
    gives <- readRDS(.(saved[2]))
    print(model)
    same <- identical(c(predict(model, gives$rows)), c(gives$answers$predicted))
    cat("same:", same, "reticulate:", isNamespaceLoaded("reticulate"))
  }))
  expect_match(output, "Number of Support Vectors.*same: TRUE reticulate: FALSE")
})
