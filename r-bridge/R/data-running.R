# Columns that only say when a row came: dates, and running numbers such as a customer's. Python
# has the rule for the numbers, in s4vm_formula/_tables/design/running.py.

# Those among the columns `unnamed` of `data`, unless no other predictor would be left.
running_columns <- function(data, unlabeled, unnamed, n_variables = length(unnamed)) {
  if (!length(unnamed)) return(character())
  may_run <- function(column) {
    top <- utils::head(column, 200)
    is.numeric(top) && is.null(dim(top)) && !anyDuplicated(na.omit(top)) &&
      all(as.double(top) == trunc(as.double(top)), na.rm = TRUE)
  }
  numbers <- Filter(may_run, data[unnamed])
  more <- if (length(numbers) && !is.null(unlabeled)) {
    as_table(name_bare_rows(unlabeled, data), "unlabeled")
  }
  numbers <- Map(function(column, name) {
    c(as.double(column), if (is.numeric(more[[name]])) as.double(more[[name]]))
  }, numbers, names(numbers))
  runs <- if (length(numbers)) unlist(ask_python("running_numbers", columns = numbers))
  is_date <- vapply(data[unnamed], inherits, TRUE, c("Date", "POSIXt"))
  running <- unnamed[is_date | unnamed %in% names(numbers)[runs]]
  if (!length(running) || length(running) == n_variables) return(character())
  ask_python("warn_of_left_out", names = running)
  running
}

# write.csv() saves them under no name. They predict well in sorted data, and not at all in new.
caution_if_saved_row_names <- function(data, unnamed) {
  for (name in intersect(c("X", "...1"), unnamed)) {
    if (is.numeric(data[[name]]) && isTRUE(all(data[[name]] == seq_len(nrow(data))))) {
      caution(
        "Column ", quoted(name), " looks like a saved row index, yet is used as a predictor; drop ",
        "it, or use read.csv(..., row.names = 1)."
      )
    }
  }
}
