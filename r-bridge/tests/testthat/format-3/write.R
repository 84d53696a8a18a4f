# How the files here were written, on R 4.2, from tests/testthat. Never run it again.

library(s4vm)
source("helper-data.R")
source("helper-saved.R")

keep <- function(name, model, rows) {
  saveRDS(model, file.path("format-3", paste0(name, ".rds")), compress = "xz")
  saveRDS(
    list(rows = rows, answers = second_answers_of(model, rows)),
    file.path("format-3", paste0(name, "-gives.rds")), compress = "xz"
  )
}

plants <- few_labels(keep = 1:18)[1:60, ]
keep("committee", quick_s4vm(Species ~ ., plants, probability = TRUE), plants[15:30, ])
keep("weighted", quick_s4vm(
  band ~ ., bands(), kernel = "linear", groups = 1:80, metric = "balanced_accuracy",
  probability = TRUE
), bands()[seq(1, 80, 9), ])

x <- as.matrix(plants[1:4])
sparse <- Matrix::Matrix(x, sparse = TRUE)
keep("sparse", quick_s4vm(sparse, plants$Species, probability = TRUE), x[15:30, ])

vectors <- data.frame(Species = replace(as.character(plants$Species), 19:60, "?"))
vectors$sizes <- lapply(1:60, function(row) unname(x[row, ]))
keep("vectors", quick_s4vm(Species ~ sizes, vectors, unlabeled.label = "?"), vectors[15:30, ])
