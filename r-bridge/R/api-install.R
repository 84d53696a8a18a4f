#' Install the Python side
#'
#' Fitting is done by the Python package `s4vm_formula`. This installs it, once, in a virtual
#' environment under `tools::R_user_dir("s4vm")`, which [s4vm()] then finds by itself, and compiles
#' the solver. Run it again to upgrade.
#'
#' If the environment variable `RETICULATE_PYTHON` is set, the package is installed in
#' that Python instead, since that is the one R will use. If it is `"managed"`, the package is
#' declared to reticulate, which lasts for the session.
#'
#' @param source The folder of a clone of the project, a wheel built from it, or its git URL. The
#'   project is not on PyPI, so nothing is ever installed by name.
#' @param python The Python to make the environment from: 3.11 or later, built with a shared
#'   library. By default, the first such on the `PATH`.
#' @return The path of the Python that now has the package, invisibly.
#' @examples
#' \dontrun{
#' install_s4vm("~/s4vm_formula")
#' }
#' @export
install_s4vm <- function(source = ".", python = NULL) {
  requirement <- as_requirement(source)
  target <- chosen_python()
  if (target == "managed") return(require_in_managed(requirement))
  if (!nzchar(target)) target <- make_environment(python)
  message("Installing s4vm_formula for ", target, ". This takes a minute or two.")
  # pip takes an equal version for the same code, so the package itself is always replaced.
  for (flags in list(NULL, c("--force-reinstall", "--no-deps"))) {
    run_python(target, c("-m", "pip", "install", "--quiet", flags, requirement))
  }
  message("Compiling the solver.")
  # -P keeps a clone in the working folder from standing in for the installed package.
  run_python(target, c("-P", "-c", first_fits))
  message("Done.", if (reticulate::py_available()) " Restart R to use it.")
  invisible(target)
}

# Between them, they run all the code that has to be compiled.
first_fits <- paste(
  "from s4vm_formula import PAPER, s4vm; x = [[i % 7, i % 5] for i in range(30)];",
  "y = ['a', 'b', 'a', 'b'] + [None] * 26;",
  "[s4vm(x, y, **options) for options in ({}, PAPER, dict(PAPER, search='annealing'))]"
)

# reticulate makes a managed environment anew for each session, from what was declared in it.
require_in_managed <- function(requirement) {
  if (!"py_require" %in% getNamespaceExports("reticulate")) {
    fail("This reticulate is too old for RETICULATE_PYTHON=managed; upgrade it, or unset that.")
  }
  if (file.exists(requirement)) {
    path <- utils::URLencode(normalizePath(requirement, "/"), repeated = TRUE)
    requirement <- paste0("file:///", sub("^/", "", path))
  }
  reticulate::py_require(paste("s4vm_formula @", requirement))
  message("reticulate will install s4vm_formula at the first fit. Run this in each session.")
  invisible("managed")
}

own_environment <- function() file.path(tools::R_user_dir("s4vm"), "python")

own_python <- function() {
  program <- if (.Platform$OS.type == "windows") "Scripts/python.exe" else "bin/python"
  file.path(own_environment(), program)
}

as_requirement <- function(source) {
  if (!is.character(source) || length(source) != 1) fail("`source` must be one path or git URL.")
  if (grepl("^git@", source)) source <- paste0("ssh://", sub(":", "/", source))
  if (grepl("^[a-z+]+://", source)) return(sub("^(git\\+)?", "git+", source))
  if (!is_clone(source) && !(file.exists(source) && grepl("\\.(whl|tar\\.gz)$", source))) {
    fail(
      "`source` must be the folder of a clone of s4vm_formula (the one that holds ",
      "pyproject.toml), a wheel or a git URL, not ", quoted(source), "."
    )
  }
  normalizePath(source)
}

is_clone <- function(folder) {
  all(file.exists(file.path(folder, c("pyproject.toml", "s4vm_formula/__init__.py"))))
}

make_environment <- function(python) {
  if (!is.null(python) || !python_runs(own_python(), "import pip")) {
    run_python(find_python(python), c("-m", "venv", "--clear", own_environment()))
  }
  own_python()
}

find_python <- function(given) {
  folders <- strsplit(Sys.getenv("PATH"), .Platform$path.sep)[[1]]
  programs <- c("python3", "python", "python.exe", paste0("python3.", 14:11))
  candidates <- if (is.null(given)) outer(folders, programs, file.path) else Sys.which(given)
  found <- Find(can_host_package, candidates[file.exists(candidates)])
  if (is.null(found)) {
    fail(
      "Found no Python 3.11 or later with venv and a shared library. Install one (on Debian or ",
      "Ubuntu: apt install python3-venv libpython3-dev), and pass it as `python` if it is not ",
      "on the PATH."
    )
  }
  found
}

# reticulate embeds Python through its shared library, which not every build has.
can_host_package <- function(python) {
  python_runs(python, paste(
    "import ensurepip, glob, sys, sysconfig;",
    "get = sysconfig.get_config_var;",
    "shared = glob.glob('%s/libpython%s*.[sd][oy]*' % (get('LIBDIR'), get('VERSION')));",
    "assert sys.version_info >= (3, 11) and (shared or sys.platform == 'win32')"
  ))
}

run_python <- function(python, arguments) {
  if (call_python(python, arguments) != 0) {
    fail(
      "This failed: ", paste(c(python, arguments), collapse = " "),
      if (nzchar(Sys.getenv("RETICULATE_PYTHON"))) {
        "\nUnset RETICULATE_PYTHON to install in an environment of the package's own."
      }
    )
  }
}
