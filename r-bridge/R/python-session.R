# Reaching the Python package, which does all the fitting.

# Raise it, here and in s4vm_formula/_r/server.py, when a request or a reply changes.
protocol <- 4L

python <- new.env()

ask_python <- function(task, ...) {
  request <- encode(setNames(list(list(...)), task))
  if (is.null(python$serve)) connect_reticulate()
  reply <- decode(python$serve(request))
  for (text in reply$warnings) caution(text)
  if (!is.null(reply$interrupted)) interrupt()
  if (!is.null(reply$error)) fail(reply$error)
  reply$value
}

# Python's rbridge.register() calls this too, so that reticulate is never loaded under rpy2.
connect <- function(serve, their_protocol) {
  if (their_protocol != protocol) {
    fail(
      "This version of the R package s4vm does not match the Python package s4vm_formula. ",
      "Install both from one clone: install.packages(\"<clone>/r-bridge\", repos = NULL) and ",
      "s4vm::install_s4vm(\"<clone>\"). Then restart R."
    )
  }
  python$serve <- serve
  invisible()
}

connect_reticulate <- function() {
  if (!reticulate::py_available()) {
    choose_python()
    load_own_openssl()
  }
  server <- tryCatch(
    withCallingHandlers(reticulate::import("s4vm_formula._r.server"), warning = hush_poetry),
    error = function(error) fail_without_python(conditionMessage(error))
  )
  connect(server$serve, server$PROTOCOL)
}

# Older reticulate takes any folder with a pyproject.toml, such as the clone, for a Poetry project.
hush_poetry <- function(warning) {
  if (grepl("Poetry", conditionMessage(warning))) invokeRestart("muffleWarning")
}

# A process keeps the first OpenSSL that it loads. conda's R needs its own, newer one for sockets
# and downloads, and loads it only when they are first used. Python works with either.
load_own_openssl <- function() {
  if (dir.exists(file.path(R.home(), "..", "..", "conda-meta"))) libcurlVersion()
}

# RETICULATE_PYTHON as reticulate reads it: "", "managed", or the path of a program.
chosen_python <- function() {
  chosen <- path.expand(Sys.getenv("RETICULATE_PYTHON"))
  if (chosen != "managed" && dir.exists(chosen)) file.path(chosen, "python") else chosen
}

choose_python <- function() {
  if (nzchar(chosen_python())) return()
  if (file.exists(own_python())) return(reticulate::use_python(own_python(), required = TRUE))
  # R cannot leave a Python once it has started it, so look first, and download nothing.
  found <- with_variables(
    c(RETICULATE_USE_MANAGED_VENV = "no", RETICULATE_MINICONDA_ENABLED = "FALSE"),
    tryCatch(reticulate::py_discover_config("s4vm_formula")$python, error = function(error) NULL)
  )
  if (is.null(found) || !python_runs(found, "import s4vm_formula._r")) fail_without_python()
  reticulate::use_python(found, required = TRUE)
}

fail_without_python <- function(cause = NULL) {
  chosen <- chosen_python()
  overriding <- if (!nzchar(chosen)) Sys.getenv("RETICULATE_PYTHON_ENV") else ""
  when <- if (chosen == "managed") " in each session, before the first fit" else ", then restart R"
  fail(
    "Fitting needs the Python package s4vm_formula, which could not be loaded",
    if (nzchar(chosen)) c(" from RETICULATE_PYTHON (", chosen, ")"),
    if (nzchar(overriding)) {
      c(" from RETICULATE_PYTHON_ENV (", overriding, "), which overrides our own Python. Unset it")
    },
    ". Run s4vm::install_s4vm(\"<path or git URL of the clone>\")",
    if (!is.null(cause)) c(when, ".\nThe cause: ", sub("\n.*", "", cause)) else "."
  )
}

python_runs <- function(python, code) {
  suppressWarnings(call_python(python, c("-c", code), stdout = FALSE, stderr = FALSE)) == 0
}

# R puts the system's libraries first, under which any other Python loads the wrong libpython.
call_python <- function(python, arguments, ...) {
  if (!nzchar(Sys.which(python))) return(127)
  search_path <- Sys.getenv("LD_LIBRARY_PATH")
  if (nzchar(search_path)) {
    prefix <- system2(python, c("-c", shQuote("import sys; print(sys.base_prefix)")), TRUE, FALSE)
    Sys.setenv(LD_LIBRARY_PATH = paste0(prefix[1], "/lib:", search_path))
    on.exit(Sys.setenv(LD_LIBRARY_PATH = search_path))
  }
  system2(python, shQuote(arguments), ...)
}

with_variables <- function(values, code) {
  unset <- values[!nzchar(Sys.getenv(names(values)))]
  if (length(unset)) do.call(Sys.setenv, as.list(unset))
  on.exit(Sys.unsetenv(names(unset)))
  code
}
