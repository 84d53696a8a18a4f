# How commit 05e449a wrote the files here, on R 4.2, from tests/testthat. Never run it again.

library(s4vm)
source("helper-data.R")
source("helper-saved.R")

keep <- function(name, model, rows) {
  saveRDS(model, file.path("format-2", paste0(name, ".rds")), compress = "xz")
  saveRDS(
    list(rows = rows, answers = second_answers_of(model, rows)),
    file.path("format-2", paste0(name, "-gives.rds")), compress = "xz"
  )
}

plants <- few_labels(keep = 1:18)[1:60, ]
plants$sown <- as.Date("2020-01-01") + 1:60 %% 7
plants$grown <- as.difftime(1:60 %% 5, units = "days")
keep("probabilities", quick_s4vm(
  Species ~ poly(Petal.Length, 2) + scale(Sepal.Width) + soil * wet + size + site + sown + grown,
  plants, cost = 0.3, risk.aversion = 1, cross = 3, probability = TRUE
), plants[15:30, ])

gappy <- plants
gappy$Sepal.Width[c(2, 20)] <- gappy$soil[c(3, 21)] <- gappy$wet[22] <- gappy$sown[23] <- NA
keep("imputed", quick_s4vm(Species ~ ., gappy, na.action = "impute"), gappy[15:30, ])
keep("imputed-matrix", quick_s4vm(gappy[1:4], gappy$Species, na.action = "impute"), gappy[15:30, ])
keep("incomplete", suppressWarnings(quick_s4vm(
  Species ~ ., gappy, type = "nu-classification", nu = 0.3, na.action = na.exclude
)), gappy[15:30, ])

keep("weighted", quick_s4vm(
  Species ~ ., cbind(plants[1:5], w = c(0, 1:59 / 20), plot = 1:60 %/% 3), weights = "w",
  groups = "plot", metric = "balanced_accuracy", class.weights = c(setosa = 2), cross = 2,
  probability = TRUE
), plants[15:30, ])

x <- as.matrix(bands()[1:2])
keep("paper", fit_bands(band ~ ., bands(), scale = "range"), bands()[seq(1, 80, 9), ])
sparse <- Matrix::Matrix(x, sparse = TRUE)
keep("sparse", fit_bands(sparse, bands()$band, probability = TRUE), x[seq(1, 80, 9), ])

zips <- cbind(plants[c(3, 5)], zip = factor(1:60 %% 9 + 1, 1:600))
keep("many-levels", quick_s4vm(Species ~ ., zips, gamma = 0.5), zips[15:30, ])
wide <- data.frame(plants[1:9, 3:5], outer(1:9, 1:2000, `+`) %% 2)
keep("wide", s4vm(Species ~ ., wide, gamma = 0.1, scale = FALSE), wide[1:3, ])

widths <- replace(iris$Petal.Width, 1:5, NA)[1:60]
keep("regression", suppressWarnings(s4vm(
  iris[1:60, 1:3], widths, cross = 3, probability = TRUE, random.state = 1
)), iris[141:150, ])
keep("nu-regression", s4vm(
  mpg ~ log(wt) + factor(cyl), mtcars, type = "nu-regression", kernel = "polynomial"
), mtcars[1:9, ])
keep("one-class", s4vm(iris[1:50, 1:4], nu = 0.2), iris[46:55, ])
