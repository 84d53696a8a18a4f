# The races in R, on one table: Rscript races.R TABLE.csv REPEATS
# Prints a line for each: its name, its rival, and both median times. Needs tidymodels and ranger.

arguments <- commandArgs(TRUE)
suppressMessages(library(s4vm))
rows <- read.csv(arguments[1], stringsAsFactors = TRUE, na.strings = "")
known <- !is.na(rows$y)
filled <- transform(rows, x2 = replace(x2, is.na(x2), median(x2, na.rm = TRUE)))

race <- function(name, rival, ours, theirs, repeats = as.integer(arguments[2])) {
  seconds <- function(work) system.time(suppressWarnings(work()))[["elapsed"]]
  times <- replicate(repeats, c(seconds(ours), seconds(theirs)))
  cat(name, rival, apply(times, 1, median), sep = "\t")
  cat("\n")
}

forest <- function() ranger::ranger(y ~ ., filled[known, ], probability = TRUE, verbose = FALSE)
by_forest <- function(trees) predict(trees, filled[!known, ], verbose = FALSE)
invisible(suppressWarnings(s4vm(y ~ ., head(rows, sum(known) + 100)))) # starts Python
race("R: fit", "ranger", function() s4vm(y ~ ., rows), function() by_forest(forest()))

model <- suppressWarnings(s4vm(y ~ ., rows))
trees <- forest()
race("R: `predict`", "ranger", function() predict(model, rows[!known, ]),
     function() by_forest(trees))

by_workflow <- function(spec, training) {
  fitted <- parsnip::fit(workflows::workflow(y ~ ., spec), training)
  predict(fitted, filled[!known, ], type = "prob")
}
race("tidymodels: fit and `predict`", "ranger",
     function() by_workflow(parsnip::svm_rbf("classification", "s4vm"), filled),
     function() by_workflow(parsnip::rand_forest("classification", "ranger"), filled[known, ]))

in_new_process <- function(code) {
  reading <- "saved <- readRDS('rows.rds'); attach(saved, warn.conflicts = FALSE)"
  rscript <- file.path(R.home("bin"), "Rscript")
  function() stopifnot(system2(rscript, rbind("-e", shQuote(c(reading, code))), FALSE, FALSE) == 0)
}
saveRDS(list(rows = rows, filled = filled, known = known), "rows.rds")
race("R, new process: fit", "ranger", in_new_process("model <- s4vm::s4vm(y ~ ., rows)"),
     in_new_process("p <- predict(ranger::ranger(y ~ ., filled[known, ]), filled[!known, ])"))

race("R, no unlabeled rows: fit", "libsvm", function() s4vm(y ~ ., filled[known, ]),
     function() e1071::svm(y ~ ., filled[known, ]))
