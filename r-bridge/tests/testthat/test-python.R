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

test_that("an interrupt stops a long fit and leaves R usable, with its sockets and OpenSSL", {
  skip_on_os("windows")
  r <- start_r(quote({
    rows <- data.frame(matrix(rnorm(25000), 2500), y = gl(5, 1, 2500))
    rows$y[-(1:20)] <- NA
    ended <- tryCatch(
      s4vm(y ~ ., rows, n.starts = 10000, cost.unlabeled = 10, n.jobs = 1, progress = TRUE),
      interrupt = function(condition) "interrupted"
    )
    close(serverSocket(0))
    cat("\ncurl:", nzchar(libcurlVersion()), "ssl:", reticulate::import("ssl")$OPENSSL_VERSION)
    cat("\nended:", ended, "then:", s4vm(Species ~ ., iris)$nclasses, "\n")
  }))
  withr::defer(r$kill())
  read_until(r, "%|")  # a progress bar: Python is at work
  Sys.sleep(2)
  r$interrupt()
  output <- read_until(r, "then: 3")
  expect_match(output, "curl: TRUE ssl: OpenSSL.*ended: interrupted then: 3", useBytes = TRUE)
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
  output <- output_of(
    bquote({
      try(.(fit))
      Sys.setenv(RETICULATE_PYTHON_ENV = .(folder))
      .(fit)
    }),
    RETICULATE_PYTHON = "", PYTHONPATH = "", VIRTUAL_ENV = folder, R_USER_DATA_DIR = folder,
    PATH = paste0(dirname(bare), ":/usr/bin:/bin")
  )
  expect_match(output, "could not be loaded. Run s4vm::install_s4vm")
  expect_match(output, "from RETICULATE_PYTHON_ENV .* overrides our own Python. Unset it")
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

test_that("RETICULATE_PYTHON may begin with a tilde, or be a folder", {
  python <- reticulate::py_exe()
  for (chosen in c(file.path("~", basename(python)), "~")) {
    withr::local_envvar(HOME = dirname(python), RETICULATE_PYTHON = chosen)
    ran <- new.env()
    installer <- install_s4vm
    environment(installer) <- list2env(parent = environment(install_s4vm), list(
      run_python = function(python, arguments) ran$last <- c(python, arguments)
    ))
    expect_equal(dirname(suppressMessages(installer("git+file:///clone"))), dirname(python))
    expect_true(python_runs(ran$last[1], "import pip"))
  }
  # The last step of installing leaves nothing for a first fit to compile.
  expect_equal(ran$last[2:3], c("-P", "-c"))
  expect_true(python_runs(python, paste(
    ran$last[4], "import gc, numba",
    "found = [f for f in gc.get_objects() if type(f) is numba.core.registry.CPUDispatcher]",
    "ours = [f for f in found if 's4vm' in f.__module__ and f.targetoptions.get('nogil')]",
    "assert ours and all(f.signatures for f in ours)", sep = "; "
  )))
})

test_that("under a managed Python, the package is declared by its path", {
  wheel <- file.path(withr::local_tempdir(), "a b.whl")
  file.create(wheel)
  output <- output_of(RETICULATE_PYTHON = "managed", bquote({
    install_s4vm(.(wheel))
    cat(reticulate::py_require()$packages)
  }))
  is_new <- packageVersion("reticulate") >= "1.41"
  expect_match(output, if (is_new) "s4vm_formula @ file:///.*/a%20b.whl" else "too old")
})

test_that("after a fit, forked processes can fit too", {
  skip_on_os("windows")
  rounds <- as.integer(Sys.getenv("S4VM_FORK_ROUNDS", "4"))
  r <- start_r(bquote({
    few <- iris
    few$Species[-c(1:3, 51:53, 101:103)] <- NA
    n_same <- 0
    for (round in seq_len(.(rounds))) for (balance in list("auto", 0.1)) {
      fit <- function(...) {
        s4vm(Species ~ ., few, balance = balance, n.starts = 5, n.jobs = 2, random.state = 1)$rho
      }
      n_same <- n_same + identical(list(fit())[c(1, 1)], parallel::mclapply(1:2, fit, mc.cores = 2))
    }
    cat("same:", n_same, "done\n")
  }))
  withr::defer(r$kill_tree())
  expect_match(read_until(r, "done"), paste("same:", 2 * rounds, "done"))
})
