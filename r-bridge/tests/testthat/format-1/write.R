# How commit 3f80744 wrote the files here, on R 4.2, from tests/testthat. Never run it again.

library(s4vm)
source("helper-data.R")
source("helper-saved.R")

keep <- function(name, model, rows) {
  saveRDS(model, file.path("format-1", paste0(name, ".rds")), compress = "xz")
  saveRDS(
    list(rows = rows, answers = answers_of(model, rows)),
    file.path("format-1", paste0(name, "-gives.rds")), compress = "xz"
  )
}

plants <- few_labels()[1:60, ]
plants$Sepal.Width[c(2, 20)] <- NA
plants$sown <- as.Date("2020-01-01") + 1:60 %% 7
plants$grown <- as.difftime(1:60 %% 5, units = "days")
keep("formula", s4vm(
  Species ~ poly(Petal.Length, 2) + scale(Sepal.Width) + soil * wet + size + site + sown + grown,
  plants, cost = 10, cross = 3, probability = TRUE, n.starts = 10, random.state = 1
), plants[15:24, ])

x <- as.matrix(bands()[1:2])
keep("sparse", fit_bands(Matrix::Matrix(x, sparse = TRUE), bands()$band), x[seq(1, 80, 9), ])

widths <- replace(iris$Petal.Width, 1:5, NA)[1:60]
keep("regression", suppressWarnings(s4vm(iris[1:60, 1:3], widths)), iris[141:150, ])
