# Which Python does the fitting. R cannot leave one that it has started, so this looks first.

# reticulate 1.41 and later can make a "managed" environment, from what packages declare.
can_manage_python <- function() "py_require" %in% getNamespaceExports("reticulate")

# This installs nothing, unless a managed Python is running already.
declare_requirements <- function(requirements) {
  if (!can_manage_python()) return(invisible())
  if (reticulate::py_available()) {
    # By then, reticulate refuses the whole list if it holds new bounds for one package.
    name_of <- function(requirement) sub("[^[:alnum:]_.-].*", "", requirement)
    is_new <- !name_of(requirements) %in% name_of(reticulate::py_require()$packages)
    requirements <- requirements[is_new]
  }
  reticulate::py_require(requirements, python_version = python_versions)
}

# RETICULATE_PYTHON as reticulate reads it: "", "managed", or the path of a program.
python_from_variable <- function() {
  chosen <- path.expand(Sys.getenv("RETICULATE_PYTHON"))
  if (chosen != "managed" && dir.exists(chosen)) file.path(chosen, "python") else chosen
}

# NA unless the user has said.
wants_managed_python <- function() {
  switch(
    tolower(Sys.getenv("RETICULATE_USE_MANAGED_VENV")),
    yes = , true = , "1" = TRUE, no = , false = , "0" = FALSE, NA
  )
}

# The Python that install_s4vm() makes.
package_python <- function() {
  program <- if (.Platform$OS.type == "windows") "Scripts/python.exe" else "bin/python"
  file.path(package_environment(), program)
}

package_environment <- function() file.path(tools::R_user_dir("s4vm"), "python")

# The path of a Python that a fit would take with no download, or NULL.
installed_python <- function(requirements) {
  chosen <- python_from_variable()
  if (nzchar(chosen)) return(if (chosen != "managed") chosen)
  is_overridden <- nzchar(Sys.getenv("RETICULATE_PYTHON_ENV"))
  if (file.exists(package_python()) && !is_overridden) return(package_python())
  if (isTRUE(wants_managed_python())) return(NULL)
  found <- with_variables(
    c(RETICULATE_USE_MANAGED_VENV = "no", RETICULATE_MINICONDA_ENABLED = "FALSE"),
    suppressWarnings(
      tryCatch(reticulate::py_discover_config("formulaic"), error = function(error) NULL)
    )
  )
  if (length(found$libpython) && meets_requirements(found$python, requirements)) found$python
}

start_python <- function(requirements) {
  load_conda_openssl()
  if (nzchar(python_from_variable())) return(reticulate::py_config())
  installed <- installed_python(requirements)
  if (!is.null(installed)) {
    reticulate::use_python(installed, required = TRUE)
    return(reticulate::py_config())
  }
  if (isFALSE(wants_managed_python()) || !can_manage_python()) {
    stop("no Python with those packages was found")
  }
  # Otherwise reticulate would prefer any environment that it comes across, with or without them.
  with_variables(c(RETICULATE_USE_MANAGED_VENV = "yes"), reticulate::py_config())
}

# A process keeps the first OpenSSL that it loads. conda's R needs its own, newer one for sockets
# and downloads, and loads it only when they are first used. Python works with either.
load_conda_openssl <- function() {
  if (dir.exists(file.path(R.home(), "..", "..", "conda-meta"))) libcurlVersion()
}

with_python_version <- function(requirements) c(paste0("python", python_versions), requirements)

meets_requirements <- function(python, requirements) {
  python_succeeds(python, c(carried("s4vm_requirements.py"), with_python_version(requirements)))
}

# Those that the running Python does not meet.
unmet_requirements <- function(requirements) {
  checker <- reticulate::import_from_path("s4vm_requirements", carried())
  unlist(checker$unmet(as.list(with_python_version(requirements))))
}

python_succeeds <- function(python, arguments) {
  suppressWarnings(call_python(python, arguments, stdout = FALSE, stderr = FALSE)) == 0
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
  before <- Sys.getenv(names(values), NA, names = TRUE)
  on.exit({
    Sys.unsetenv(names(values))
    if (!all(is.na(before))) do.call(Sys.setenv, as.list(before[!is.na(before)]))
  })
  do.call(Sys.setenv, as.list(values))
  code
}
