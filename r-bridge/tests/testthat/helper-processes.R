# Runs `code` in a new R that has attached `first`; `...` sets environment variables.
start_r <- function(code, ..., first = "s4vm") {
  script <- tempfile(fileext = ".R")
  writeLines(c(sprintf("suppressMessages(library(%s))", first), deparse(code)), script)
  libraries <- paste(.libPaths(), collapse = .Platform$path.sep)
  processx::process$new(
    file.path(R.home("bin"), "Rscript"), script, stdout = "|", stderr = "2>&1", wd = tempdir(),
    env = c("current", R_LIBS = libraries, R_TESTS = "", ...)
  )
}

output_of <- function(code, ...) start_r(code, ...)$read_all_output()

# Gives up after two minutes, so that a fault fails its test rather than hanging it.
read_until <- function(process, text) {
  output <- ""
  deadline <- Sys.time() + 120
  while (process$is_incomplete_output() && Sys.time() < deadline) {
    process$poll_io(1000)
    output <- paste0(output, process$read_output())
    if (grepl(text, output, fixed = TRUE, useBytes = TRUE)) break
  }
  output
}
