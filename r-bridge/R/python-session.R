# Reaching the Python package, which does all the fitting.

# Under rpy2, Python is served by a package that was installed apart from this one. So raise this,
# here and in s4vm_formula/_r/server.py, when a request or a reply changes.
protocol <- 5L

python <- new.env()

ask_python <- function(task, ...) {
  request <- encode(setNames(list(list(...)), task))
  if (is.null(python$serve)) connect_reticulate()
  reply <- decode(python$serve(request))
  for (said in reply$warnings) caution(said$text, kind = said$kind)
  if (!is.null(reply$interrupted)) interrupt()
  if (!is.null(reply$faults)) stop(new_error(unlist(reply$faults, use.names = FALSE)))
  reply$value
}

# Call this before a request that runs a sentence model. Its packages bring torch, which is large,
# so nothing declares them until then.
require_sentence_models <- function() {
  is_under_rpy2 <- !is.null(python$serve) && is.null(python$sentence_models)
  if (!is_under_rpy2 && !isTRUE(python$sentence_models)) connect_reticulate(sentence_models = TRUE)
}

# Python's rbridge.register() calls this too, so that reticulate is never loaded under rpy2.
connect <- function(serve, their_protocol) {
  if (their_protocol != protocol) {
    fail(
      "This version of the R package s4vm does not match the Python package s4vm_formula that ",
      "this process has imported. Install both from one clone, with ",
      "install.packages(\"<clone>/r-bridge\", repos = NULL) and pip install \"<clone>\". Then ",
      "start again."
    )
  }
  python$serve <- serve
  invisible()
}

connect_reticulate <- function(sentence_models = FALSE) {
  requirements <- python_requirements(sentence_models)
  server <- tryCatch(
    withCallingHandlers(import_server(requirements), warning = hush_poetry),
    error = function(error) fail_without_python(conditionMessage(error), sentence_models)
  )
  connect(server$serve, server$PROTOCOL)
  python$sentence_models <- sentence_models
}

import_server <- function(requirements) {
  declare_requirements(requirements)
  if (!reticulate::py_available()) start_python(requirements)
  unmet <- unmet_requirements(requirements)
  if (length(unmet)) stop(reticulate::py_exe(), " lacks ", toString(unmet))
  # First, so that it wins over an installed s4vm_formula, which may be of another version.
  reticulate::import("sys", convert = FALSE)$path$insert(0L, python_source())
  reticulate::import("s4vm_formula._r.server")
}

# Older reticulate takes any folder with a pyproject.toml, such as the clone, for a Poetry project.
hush_poetry <- function(warning) {
  if (identical(conditionCall(warning)[[1]], quote(poetry_config))) invokeRestart("muffleWarning")
}

fail_without_python <- function(cause, sentence_models) {
  variables <- Sys.getenv(c("RETICULATE_PYTHON", "RETICULATE_PYTHON_ENV"))
  deciding <- utils::head(variables[nzchar(variables)], 1)
  fail(
    if (sentence_models) "A sentence model" else "Fitting",
    " needs Python and some packages, which could not be loaded",
    sprintf(" from %s (%s)", names(deciding), deciding), ". ",
    if (identical(names(deciding), "RETICULATE_PYTHON_ENV") || "managed" %in% deciding) {
      "That overrides the Python that install_s4vm() makes, so unset it. "
    },
    "Run s4vm::install_s4vm(", if (sentence_models) "sentence.models = TRUE", ")",
    if (reticulate::py_available()) ", then restart R",
    ".\nThe cause: ", sub("\n.*", "", cause)
  )
}
