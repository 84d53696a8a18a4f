# AUC of the tidymodels engine against ranger's, both at their defaults, with 100 labels.
#
#   Rscript benchmarks/forest.R [draws]
#
# Each draw labels 100 rows at random, and scores the others. They are the S4VM's unlabeled rows.
# Both models get one recipe, which learns its fills from all rows. Needs tidymodels and ranger.

suppressMessages(library(s4vm))

n_draws <- as.integer(c(commandArgs(TRUE), 10)[1])
responses <- c(credit_data = "Status", attrition = "Attrition")

score_draw <- function(seed, table, response) {
  set.seed(seed)
  labeled <- sample(nrow(table), 100)
  few <- table
  few[-labeled, response] <- NA
  rows <- recipes::recipe(stats::reformulate(".", response), few) |>
    recipes::step_impute_median(recipes::all_numeric_predictors()) |>
    recipes::step_impute_mode(recipes::all_nominal_predictors()) |>
    recipes::prep() |>
    recipes::bake(NULL)
  auc <- function(spec, training) {
    fitted <- parsnip::fit(spec, stats::reformulate(".", response), training)
    shares <- predict(fitted, rows[-labeled, ], type = "prob")
    yardstick::roc_auc_vec(table[[response]][-labeled], shares[[1]])
  }
  c(
    s4vm = auc(parsnip::svm_rbf("classification", "s4vm"), rows),
    svm = auc(parsnip::svm_rbf("classification", "s4vm"), rows[labeled, ]),
    ranger = auc(parsnip::rand_forest("classification", "ranger"), rows[labeled, ])
  )
}

for (name in names(responses)) {
  table <- as.data.frame(getExportedValue("modeldata", name))
  scores <- vapply(seq_len(n_draws), score_draw, numeric(3), table, responses[[name]])
  gains <- scores["s4vm", ] - scores["ranger", ]
  cat(
    name, "mean AUC:", sprintf("%s %.3f", rownames(scores), rowMeans(scores)),
    sprintf("| against ranger: median %+.3f, worst %+.3f\n", stats::median(gains), min(gains))
  )
}
