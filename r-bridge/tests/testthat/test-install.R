fit <- quote(s4vm(Species ~ ., iris))
has_py_require <- packageVersion("reticulate") >= "1.41"

# A virtual environment with no packages, in `folder`. Returns its Python.
bare_python <- function(folder) {
  system2(reticulate::py_exe(), c("-m", "venv", "--without-pip", shQuote(folder)))
  file.path(folder, "bin", "python")
}

# install_s4vm(), with the commands that it would run put in `log`.
logging_installer <- function(log) {
  installer <- install_s4vm
  environment(installer) <- list2env(parent = environment(install_s4vm), list(
    run_python = function(python, arguments) log$runs <- c(log$runs, list(c(python, arguments)))
  ))
  function(...) suppressMessages(installer(...))
}

commands_of_install <- function(...) {
  log <- new.env()
  withr::with_envvar(c(RETICULATE_PYTHON = reticulate::py_exe()), logging_installer(log)(...))
  vapply(log$runs, paste, "", collapse = " ")
}

test_that("a chosen Python that lacks packages is not ready, and a fit names them", {
  bare <- bare_python(withr::local_tempdir())
  output <- output_of(bquote({
    cat("ready:", s4vm_ready(), "started:", reticulate::py_available(), "\n")
    .(fit)
  }), RETICULATE_PYTHON = bare, PYTHONPATH = "")
  expect_match(output, "ready: FALSE started: FALSE")
  expect_match(output, "from RETICULATE_PYTHON .* Run s4vm::install_s4vm\\(\\).*lacks .*numba>=")
  expect_true(s4vm_ready())
})

test_that("a package of a version that does not suit is named", {
  folder <- withr::local_tempdir()
  dir.create(file.path(folder, "formulaic-1.1.1.dist-info"))
  writeLines(
    c("Name: formulaic", "Version: 1.1.1"), file.path(folder, "formulaic-1.1.1.dist-info/METADATA")
  )
  expect_match(
    output_of(fit, RETICULATE_PYTHON = reticulate::py_exe(), PYTHONPATH = folder),
    "lacks formulaic>=1.2,<1.3\n"
  )
})

test_that("with no Python to find and none to download, a fit says what to run", {
  folder <- withr::local_tempdir()
  bare <- bare_python(folder)
  output <- output_of(
    bquote({
      try(.(fit))
      Sys.setenv(RETICULATE_PYTHON_ENV = .(folder))
      .(fit)
    }),
    RETICULATE_PYTHON = "", PYTHONPATH = "", VIRTUAL_ENV = folder, R_USER_DATA_DIR = folder,
    RETICULATE_UV = Sys.which("false")[[1]], PATH = paste0(dirname(bare), ":/usr/bin:/bin")
  )
  expect_match(output, "could not be loaded. Run s4vm::install_s4vm\\(\\)\\.")
  expect_match(output, "from RETICULATE_PYTHON_ENV .* overrides the Python .* unset it")
})

test_that("loading declares the needs, but no sentence model's, and loads no reticulate", {
  output <- output_of(quote({
    cat("loaded:", isNamespaceLoaded("reticulate"), "")
    cat(tryCatch(reticulate::py_require()$packages, error = function(error) "too old"))
  }))
  expect_match(output, if (has_py_require) "loaded: FALSE .*formulaic>=" else "FALSE too old")
  expect_no_match(output, "sentence")
})

test_that("a sentence model's package is declared when it is asked for, and named if absent", {
  bare <- bare_python(withr::local_tempdir())
  output <- output_of(quote({
    try(s4vm:::require_sentence_models())
    cat("declared:", try(reticulate::py_require()$packages))
  }), RETICULATE_PYTHON = bare, PYTHONPATH = "")
  expect_match(output, "install_s4vm\\(sentence.models = TRUE\\).*lacks .*sentence-transformers")
  expect_equal(grepl("declared: .*sentence-transformers", output), has_py_require)
})

test_that("install_s4vm() needs no source, and never installs the project by name", {
  withr::local_dir(withr::local_tempdir())
  expect_match(commands_of_install()[1], "pip install .*formulaic>=.*numba>=")
  expect_no_match(commands_of_install()[1], "s4vm_formula( |$)|sentence")
  expect_match(commands_of_install(sentence.models = TRUE)[1], "sentence-transformers")
  expect_error(install_s4vm("s4vm_formula"), "must be the folder of a clone")
  expect_error(install_s4vm(sentence.models = "yes"), "must be TRUE or FALSE")
  withr::local_envvar(RETICULATE_PYTHON = "", R_USER_DATA_DIR = getwd())
  expect_error(install_s4vm(python = "no-such-python"), "Found no Python 3.11")
})

test_that("install_s4vm() takes a git URL, or a folder of wheels", {
  expect_installs <- function(source, requirement) {
    expect_match(commands_of_install(source)[2], paste("--no-deps", requirement), fixed = TRUE)
  }
  expect_installs("https://example.org/a.git", "git+https://example.org/a.git")
  expect_installs("git+file:///a@v1", "git+file:///a@v1")
  expect_installs("git@example.org:me/a.git", "git+ssh://git@example.org/me/a.git")
  wheels <- withr::local_tempdir()
  file.create(file.path(wheels, "a.whl"))
  expect_match(commands_of_install(wheels)[1], paste("--no-index --find-links .*", basename(wheels),
                                                     sep = ""))
})

test_that("RETICULATE_PYTHON may begin with a tilde, or be a folder", {
  python <- reticulate::py_exe()
  for (chosen in c(file.path("~", basename(python)), "~")) {
    withr::local_envvar(HOME = dirname(python), RETICULATE_PYTHON = chosen)
    log <- new.env()
    expect_equal(dirname(logging_installer(log)()), dirname(python))
    expect_true(python_succeeds(log$runs[[1]][1], c("-c", "import pip")))
  }
})

test_that("the last step of installing leaves nothing for a first fit to compile", {
  log <- new.env()
  withr::with_envvar(c(RETICULATE_PYTHON = reticulate::py_exe()), logging_installer(log)())
  last <- log$runs[[length(log$runs)]]
  last[3] <- paste(
    last[3], "import gc, numba",
    "found = [f for f in gc.get_objects() if type(f) is numba.core.registry.CPUDispatcher]",
    "ours = [f for f in found if 's4vm' in f.__module__ and f.targetoptions.get('nogil')]",
    "assert ours and all(f.signatures for f in ours)", sep = "; "
  )
  expect_true(python_succeeds(last[1], last[-1]))
})

test_that("under a managed Python, a source is declared by its path", {
  wheel <- file.path(withr::local_tempdir(), "a b.whl")
  file.create(wheel)
  output <- output_of(RETICULATE_PYTHON = "managed", bquote({
    install_s4vm(.(wheel))
    cat(reticulate::py_require()$packages)
  }))
  expect_match(output, if (has_py_require) "s4vm_formula @ file:///.*/a%20b.whl" else "too old")
})
