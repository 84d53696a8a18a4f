# Every fault of a table in one error, so that one run shows them all. Python words its own alike.

attempt <- function(code) tryCatch(code, s4vm_error = identity)

is_fault <- function(result) inherits(result, "s4vm_error")

# Like Map(), but it goes on after a refusal.
map_all <- function(f, ...) refuse_all(Map(function(...) attempt(f(...)), ...))

# Runs each argument, even after one is refused.
together <- function(...) {
  frame <- environment()
  map_all(function(i) eval(as.name(paste0("..", i)), frame), seq_len(...length()))
}

# Runs `code`. Only if that is refused is `further` run, to find what else is wrong.
or_also <- function(code, further) {
  if (is_fault(result <- attempt(code))) together(stop(result), further)
  result
}

refuse_all <- function(results) {
  errors <- Filter(is_fault, results)
  if (!length(errors)) return(results)
  before <- options(warning.length = 8170)  # or R prints only the first 1,000 bytes
  on.exit(options(before))
  stop(joined_errors(errors))
}
