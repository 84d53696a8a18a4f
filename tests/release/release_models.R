# Adds R's fixtures of the present format that are missing. It never changes one that is there.
# `write-fixtures` runs it, from r-bridge/tests/testthat.

library(s4vm)
helpers <- c("helper-data.R", "helper-saved.R", "helper-texts.R")
for (helper in helpers) source(helper)
set.seed(1)

folder <- paste0("format-", s4vm:::format_version)
dir.create(folder, showWarnings = FALSE)

keep <- function(name, model, rows) {
  path <- file.path(folder, paste0(name, c(".rds", "-gives.rds")))
  if (file.exists(path[1])) return(invisible())
  gives <- list(rows = rows, answers = second_answers_of(model, rows))
  saveRDS(model, path[1], compress = "xz")
  saveRDS(gives, path[2], compress = "xz")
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

keep("predictor", quick_s4vm(Species ~ ., plants, predictor = "svm"), plants[15:30, ])
keep("text", quick_s4vm(topic ~ text(body) + age, tickets(45)), tickets(60)[40:60, ])

plants$rule <- cut(plants$Sepal.Length, c(0, 5.4, 6.3, 7), levels(plants$Species))
keep("guesses", quick_s4vm(Species ~ . + guess(rule), plants), plants[15:30, ])
topics <- c(billing = "invoice", delivery = "parcel", login = "password")
described <- quick_s4vm(topic ~ text(body), tickets(45), classes = topics)
keep("descriptions", described, tickets(60)[46:60, ])
