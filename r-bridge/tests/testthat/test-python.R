test_that("Python's errors arrive as R conditions, in R's names and without a traceback", {
  message_for <- function(...) {
    conditionMessage(expect_error(s4vm(Species ~ ., iris, ...), class = "s4vm_error"))
  }
  expect_equal(
    message_for(cost.unlabeled = -1),
    "`cost.unlabeled` must be a positive number, or \"auto\", not -1."
  )
  expect_equal(message_for(n.start = 5), "There is no argument `n.start`. Did you mean `n.starts`?")
  expect_equal(message_for(cost = 1:2), "`cost` must be a positive number, not c(1, 2).")
  expect_equal(message_for(cost = TRUE), "`cost` must be a positive number, not TRUE.")
  expect_equal(message_for(shrinking = 2), "`shrinking` must be TRUE or FALSE, not 2.")
  expect_match(message_for(type = "nu"), "`type` must be one of")
  expect_match(message_for(class.prior = c(rose = 1)), "`class.prior` names 'rose'")
  expect_match(message_for(gamma = NA), "`gamma` must be .* not NA")
  expect_match(message_for(3), "must be named")
})

test_that("an interrupt stops a long fit and leaves R usable", {
  skip_on_os("windows")
  r <- start_r(quote({
    rows <- data.frame(matrix(rnorm(25000), 2500), y = gl(5, 1, 2500))
    rows$y[-(1:20)] <- NA
    ended <- tryCatch(
      s4vm(y ~ ., rows, n.starts = 10000, cost.unlabeled = 10, n.jobs = 1, progress = TRUE),
      interrupt = function(condition) "interrupted"
    )
    cat("\nended:", ended, "then:", s4vm(Species ~ ., iris)$nclasses, "\n")
  }))
  withr::defer(r$kill())
  read_until(r, "%|")  # a progress bar: Python is at work
  Sys.sleep(2)
  r$interrupt()
  expect_match(read_until(r, "then: 3"), "ended: interrupted then: 3", useBytes = TRUE)
  r$wait(60 * 1000)
  expect_equal(r$get_exit_status(), 0)
})

test_that("a missing Python side says what to run", {
  fit <- quote(s4vm(Species ~ ., iris))
  folder <- withr::local_tempdir()
  system2(reticulate::py_exe(), c("-m", "venv", "--without-pip", shQuote(folder)))
  bare <- file.path(folder, "bin", "python")
  expect_match(
    output_of(fit, RETICULATE_PYTHON = bare, PYTHONPATH = ""),
    "from RETICULATE_PYTHON .* Run s4vm::install_s4vm.*No module named"
  )
  expect_match(
    output_of(
      fit, RETICULATE_PYTHON = "", PYTHONPATH = "", VIRTUAL_ENV = folder, R_USER_DATA_DIR = folder,
      PATH = paste0(dirname(bare), ":/usr/bin:/bin")
    ),
    "could not be loaded. Run s4vm::install_s4vm"
  )
})

test_that("a Python side of another version is refused", {
  expect_error(connect(identity, protocol + 1), "does not match.*install_s4vm")
})

test_that("the Python package is installed from a path or a git URL, never by name", {
  withr::local_dir(withr::local_tempdir())
  expect_error(install_s4vm("s4vm_formula"), "must be the folder of a clone")
  expect_equal(as_requirement("https://example.org/a.git"), "git+https://example.org/a.git")
  expect_equal(as_requirement("git+file:///a@v1"), "git+file:///a@v1")
  expect_equal(as_requirement("git@example.org:me/a.git"), "git+ssh://git@example.org/me/a.git")
  expect_error(find_python("no-such-python"), "Found no Python 3.11")
})
