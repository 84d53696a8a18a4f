# Slips that once made the audit certify wrong labels, and the audit of each class and of new rows.

customers <- function(seed, n, gap = 2) {
  withr::local_seed(seed)
  is_rare <- runif(n) < 0.14
  x <- matrix(rnorm(5 * n), n, dimnames = list(NULL, letters[1:5]))
  x[, 1:2] <- x[, 1:2] + gap * is_rare
  data.frame(x, kind = factor(ifelse(is_rare, "yes", "no")))
}
hide_from <- function(rows, n_kept = 80) transform(rows, kind = replace(kind, -seq_len(n_kept), NA))
in_words <- function(result) gsub("\\s+", " ", result$report)

truth <- customers(1, 2000)$kind
few <- hide_from(customers(1, 2000))
model <- quick_s4vm(kind ~ ., few)
inferred <- subset(label.table(model, few), source == "inferred")
answers_for <- function(rows) data.frame(row = rows, label = truth[rows])
audit_of <- function(n, seed = 1, ...) {
  audit(model, few, answers_for(audit.rows(model, few, n, random.state = seed, ...)$row))
}

test_that("a table of advice is refused while one of its columns marks it", {
  asked <- next.labels(model, few, 60)
  slips <- list(transform(asked, answer = truth[row]), transform(asked, label = truth[row]))
  for (slip in c(slips, list(asked[-1], cbind(asked[1:2], from = "data")))) {
    expect_error(audit(model, few, slip), "is a table of `next.labels`")
  }
  expect_error(audit(model, few, suspect.labels(model, few)), "table of `suspect.labels`")
  for (mark in c("source", "changed", "probability", "unfamiliar")) {
    expect_error(audit(model, few, inferred[c("row", "label", mark)]), "table of `label.table`")
  }
  checked <- answers_for(audit.rows(model, few, 50, random.state = 1)$row)
  expect_equal(audit(model, few, cbind(checked, source = "Kim", from = "Oslo")), audit_of(50))
})

test_that("chosen rows are called not random, and accept nothing", {
  surest <- inferred$row[order(-inferred$probability)[1:100]]
  for (rows in list(next.labels(model, few, 30)$row, surest, inferred$row[1:100])) {
    expect_warning(result <- audit(model, few, answers_for(rows)), "not random.*`audit.rows`")
    expect_false(result$is.random)
    expect_output(print(result), "^The audited rows are not random")
    expect_warning(flags <- accept(result, 0.5), "no row can be accepted")
    expect_false(any(flags))
  }
  sampled <- withr::with_seed(1, sample(inferred$row, 100))
  expect_true(any(accept(audit(model, few, answers_for(sampled)), 0.7)))
})

test_that("the gain lies within the share of changed labels", {
  bound <- mean(inferred$changed)
  expect_gt(bound, 0)
  gains <- sapply(1:6, function(seed) unlist(audit_of(30, seed)$gain))
  expect_lte(max(abs(gains)), bound + 1e-12)
})

test_that("the verdict is in the model's metric", {
  rows <- customers(2, 2000, gap = 1.2)
  balanced <- quick_s4vm(kind ~ ., hide_from(rows), metric = "balanced_accuracy")
  true <- rows$kind[-(1:80)]
  won <- (balanced$transduction == true) - (balanced$baseline$transduction == true)
  gain <- mean(tapply(won, true, mean))
  expect_lt(gain * mean(won), 0)
  asked <- next.labels(balanced, hide_from(rows), 12)$row
  expect_warning(audit(balanced, hide_from(rows), setNames(rows$kind[asked], asked)), "next.labels")
  result <- audit(balanced, hide_from(rows), data.frame(row = 81:2000, label = true))
  expect_equal(c(result$gain$estimate, result$balanced.gain$estimate), c(mean(won), gain))
  expect_match(in_words(result), sprintf("accuracy over the plain SVM is \\%+.1f", 100 * gain))
  expect_match(in_words(result), if (gain > 0) "changes helped" else "changes hurt")
})

test_that("the delivered table has the auditor's answers, and a flag for every row", {
  checked <- answers_for(audit.rows(model, few, 200, random.state = 1)$row)
  checked$label <- replace(paste(checked$label), 1:3, c(NA, "", "moved away"))
  result <- audit(model, few, checked)
  answered <- checked[-(1:2), ]
  before <- label.table(model, few)
  table <- label.table(model, few, audit = result, precision = 0.88)
  expect_gt(sum(paste(before$label[answered$row]) != answered$label), 3)
  expect_equal(paste(table$label[answered$row]), answered$label)
  expect_setequal(which(table$source == "audited"), answered$row)
  expect_equal(paste(table$label[-answered$row]), paste(before$label[-answered$row]))
  expect_equal(paste(table$source[checked$row[1:2]]), c("inferred", "inferred"))
  flags <- accept(result, 0.88)
  expect_true(any(flags))
  expect_setequal(rownames(few[table$accepted, ]), c(1:80, answered$row, names(which(flags))))

  other <- quick_s4vm(kind ~ a, few)
  expect_error(label.table(other, few, audit = result), "`audit` is of other labels")
  expect_error(label.table(model, few, precision = 0.9), "need an `audit`")
})

test_that("accept() has a flag for each row of the table that was audited", {
  order <- c(81:1000, 1:80, 1001:2000)
  mixed <- `rownames<-`(few[order, ], NULL)
  audit_in <- function(fit, data, true, ...) {
    drawn <- audit.rows(fit, data, 300, random.state = 1, ...)
    audit(fit, data, transform(drawn, label = true[row]), ...)
  }
  fit <- quick_s4vm(kind ~ ., mixed)
  result <- audit_in(fit, mixed, truth[order])
  table <- label.table(fit, mixed, audit = result, precision = 0.88)
  picked <- as.integer(rownames(mixed[accept(result, 0.88), ]))
  expect_gt(length(picked), 100)
  is_unchecked <- table$source != "audited"
  expect_equal(picked[is_unchecked[picked]], which(table$accepted & table$source == "inferred"))

  rest <- few[-(1:80), ]
  apart <- audit_in(model, few[1:80, ], truth, unlabeled = rest)
  expect_equal(rest[accept(apart, 0.88), ], few[accept(audit_of(300), 0.88), ])
  in_both <- audit_in(model, few[1:500, ], truth, unlabeled = few[-(1:500), ])
  expect_error(accept(in_both), "both `data` and `unlabeled`.*label.table")
})

test_that("an auditor who skips the wrong rows does not flatter the labels", {
  rows <- audit.rows(model, few, 600, random.state = 1)$row
  checked <- answers_for(rows)
  answering <- audit(model, few, checked)
  checked$label[checked$label != model$transduction[paste(rows)]] <- NA
  skipping <- audit(model, few, checked)
  expect_equal(skipping$accuracy, list(estimate = 1, low = answering$accuracy$low, high = 1))
  expect_equal(accept(skipping, 0.88), accept(answering, 0.88))
  expect_match(in_words(skipping), "blank answers.*count as wrong")
})

test_that("answers are read in any spelling, and a doubt is a blank", {
  clean <- answers_for(audit.rows(model, few, 100, random.state = 1)$row)
  typed <- transform(clean, label = replace(toupper(label), 1:2, c("?", "not sure")))
  clean$label[1:2] <- NA
  expect_equal(audit(model, few, typed), audit(model, few, clean))
  typed$label[3] <- "yes?"
  expect_error(audit(model, few, typed), "is no class but a doubt")
  expect_error(audit(model, few, transform(clean, label = row %% 2)), "none of the model's classes")
  expect_error(audit(model, few, paste(clean$label)), "must be the table of `audit.rows`")
})

test_that("an audit of every row gives each group's counted shares, and plots them", {
  month <- replace(as.Date("2024-03-01") + 31 * (2000:1 %% 2), 1990:2000, NA)
  result <- audit(model, few, answers_for(81:2000))
  shares <- shares.by(result, month)
  counts <- table(truth[81:2000], month[81:2000], useNA = "ifany")
  expect_equal(shares$group, rep(as.Date(c("2024-03-01", "2024-04-01", NA)), each = 2))
  expect_equal(shares$class, gl(2, 1, 6, c("no", "yes")))
  expect_equal(shares$estimate, c(proportions(counts, 2)))
  expect_equal(shares$n.rows, rep(unname(colSums(counts)), each = 2))
  expect_error(shares.by(result, month[-1]), "each of the table's 2000 rows")
  withr::local_pdf(NULL)
  plot(shares)
  expect_gte(par("usr")[4], max(shares$high))
})

test_that("a draw by class is even, and each class's precision is that of binom.test()", {
  rows <- audit.rows(model, few, 200, random.state = 1, by.class = TRUE)$row
  labels <- model$transduction[paste(rows)]
  expect_equal(as.vector(table(labels)), c(100, 100))
  result <- audit(model, few, setNames(truth[rows], rows))
  is_right <- labels == truth[rows]
  test <- binom.test(sum(is_right[labels == "yes"]), 100)
  expect_equal(unname(unlist(result$by.class["yes", 1:3])), unname(c(test$estimate, test$conf.int)))
  weights <- table(model$transduction)[labels]
  expect_equal(result$accuracy$estimate, weighted.mean(is_right, as.vector(weights)))
  flags <- accept(result, 0.75, by.class = TRUE)[inferred$row]
  precisions <- tapply((inferred$label == truth[inferred$row])[flags], inferred$label[flags], mean)
  expect_gte(min(precisions), 0.75)

  tidied <- generics::tidy(result)
  expect_named(tidied, c("term", "class", "estimate", "conf.low", "conf.high"))
  expect_equal(tidied$conf.low[tidied$term == "accuracy"], result$accuracy$low)
  recall <- tidied[tidied$term == "recall" & tidied$class %in% "yes", 3:5]
  expect_equal(unlist(recall), unlist(result$by.class["yes", 4:6]), ignore_attr = TRUE)
})

test_that("new rows get predict()'s labels and an audit, with or without the rows of the fit", {
  new <- customers(3, 600)
  new$a[4] <- NA
  predicted <- unname(predict(model, new))
  table <- label.table(model, few, newdata = new)
  expect_equal(table$label, predicted)
  expect_equal(table$changed, predicted != unname(predict(model$baseline, new)))
  expect_false(anyNA(table$probability + table$unfamiliar))
  expect_equal(label.table(model, newdata = new)[1:4], table[1:4])
  expect_equal(label.table(model, newdata = new[0, ]), table[0, ], ignore_attr = "row.names")
  expect_error(label.table(model, new[1:5]), "go in `newdata`")

  checked <- audit.rows(model, newdata = new, n = 200, random.state = 1)
  checked$label <- new$kind[checked$row]
  result <- audit(model, labels = checked, newdata = new)
  expect_equal(result$accuracy$estimate, mean(predicted[checked$row] == checked$label))
  delivered <- label.table(model, newdata = new, audit = result, precision = 0.85)
  expect_gt(mean(delivered$accepted), 0.6)
  expect_gte(mean((delivered$label == new$kind)[delivered$accepted]), 0.85)
})

test_that("new rows in the wrong place get the advice that works", {
  sites <- transform(few[1:120, ], site = c("north", "south"))
  fitted <- quick_s4vm(kind ~ ., sites)
  new <- transform(customers(3, 30)[1:5], site = c("north", "east"))
  expect_error(audit.rows(fitted, new), "'east'.*'south'. `data` is for [^.]*\\. Rows.*`newdata`.$")
  expect_error(audit.rows(fitted, newdata = new), "'south'. Pass unseen = ")
  expect_error(audit.rows(fitted, sites[-6], newdata = new), "you can leave `data` out")
  expect_equal(nrow(audit.rows(fitted, newdata = new, n = 20, unseen = "ignore")), 20)
})
