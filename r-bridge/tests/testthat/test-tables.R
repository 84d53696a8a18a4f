# The small tables that Python's tests read too. Their file describes its fields.

read_csv <- function(text, types = NULL) {
  if (is.null(text)) return(NULL)
  table <- read.csv(text = text, na.strings = "", check.names = startsWith(text, ","))
  for (words in strsplit(strsplit(toString(types), "; ")[[1]], " ")) {
    cells <- table[[words[1]]]
    table[[words[1]]] <- switch(words[2],
      date = as.Date(cells),
      vector = lapply(strsplit(cells, " "), as.numeric),
      factor(cells, words[-(1:2)], ordered = words[2] == "ordered")
    )
  }
  table
}

outcome <- function(case) {
  case <- utils::modifyList(list(Formula = "y ~ .", Blanks = "omit"), case)
  problem <- formula_problem(
    as.formula(case$Formula), read_csv(case$Table, case$Types), read_csv(case$Unlabeled),
    case$Blanks
  )
  model <- fit_problem(problem, list(n.starts = 1, scale = FALSE), case$Blanks, quote(s4vm()))
  x <- if (is.null(case$New)) problem$x else new_matrix(model, read_csv(case$New))
  labels <- as.character(problem$y)[is_complete(problem$x)]
  list(
    Matrix = x[is_complete(x), , drop = FALSE],
    Classes = paste(model$levels, collapse = " "),
    Labels = paste(replace(labels, is.na(labels), "."), collapse = " "),
    Note = if (!is.null(case$Note)) capture_output(print(summary(model)))
  )
}

lines <- readLines(test_path("tables.dcf"))
records <- read.dcf(textConnection(lines[!startsWith(lines, "#")]))
for (row in seq_len(nrow(records))) {
  case <- as.list(na.omit(records[row, ]))
  own <- startsWith(names(case), "R-")
  case[sub("R-", "", names(case)[own])] <- case[own]
  case <- case[case != "none"]

  test_that(case$Case, {
    warned <- capture_warnings(
      found <- tryCatch(outcome(case), s4vm_error = function(e) list(Error = conditionMessage(e)))
    )
    found$Warning <- warned
    found$Note <- gsub("\\s+", " ", found$Note)
    for (field in c("Error", "Warning", "Note")) {
      pattern <- paste0("(?s)", if (field %in% names(case)) case[[field]] else "^$")
      expect_match(paste(found[[field]], collapse = " "), pattern, perl = TRUE)
    }
    fields <- intersect(c("Classes", "Labels"), names(case))
    expect_equal(unlist(found[fields]), unlist(case[fields]))
    if (!is.null(case$Matrix)) {
      expected <- as.matrix(read_csv(case$Matrix))
      expect_identical(colnames(found$Matrix), colnames(expected))
      expect_equal(found$Matrix, expected, ignore_attr = TRUE, tolerance = 1e-8)
    }
  })
}
