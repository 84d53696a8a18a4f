#' Set up Python by hand
#'
#' Python does the fitting. This package carries its own Python code, which needs Python 3.11 or
#' later and packages such as NumPy. With \pkg{reticulate} 1.41 or later, the first fit downloads
#' what is missing, and there is nothing to run.
#'
#' `install_s4vm()` is for an older \pkg{reticulate}, or a machine where that download fails. It
#' takes a Python that is on the machine, makes a virtual environment under
#' `tools::R_user_dir("s4vm")`, installs the packages there with pip, and compiles the solver. Fits
#' use that environment from then on. To go back, delete the folder.
#'
#' If the environment variable `RETICULATE_PYTHON` names a Python, fits use that one, so the
#' packages are installed there instead. If it is `"managed"`, they are left to \pkg{reticulate}.
#'
#' `s4vm_ready()` tells whether a fit can run now, with nothing to download. It does not start
#' Python in this session. Use it to guard examples and tests.
#'
#' @param source For a machine with no network, a folder of wheels that holds all the packages.
#'   Or the folder of a clone of the project, a wheel built from it, or its git URL, to install the
#'   Python package `s4vm_formula` too, for Python code of your own. Fits from R do not use that.
#' @param python The Python to make the environment from: 3.11 or later, built with a shared
#'   library. By default, the first such on the `PATH`.
#' @param sentence.models Whether to add `sentence-transformers`, which sentence models need. It
#'   brings PyTorch, which can take several GB.
#' @return From `install_s4vm()`, the path of the Python that now has the packages, invisibly. From
#'   `s4vm_ready()`, `TRUE` or `FALSE`.
#' @examples
#' s4vm_ready()
#' \dontrun{
#' install_s4vm()
#' }
#' @export
install_s4vm <- function(source = NULL, python = NULL, sentence.models = FALSE) {
  if (!isTRUE(sentence.models) && !isFALSE(sentence.models)) {
    fail("`sentence.models` must be TRUE or FALSE.")
  }
  requirements <- python_requirements(sentence.models)
  origin <- read_source(source)
  target <- python_from_variable()
  if (target == "managed") return(leave_to_reticulate(requirements, origin))
  if (!nzchar(target)) target <- make_environment(python)
  message("Installing packages for ", target, ". This takes a minute or two.")
  pip_install <- function(...) run_python(target, c("-m", "pip", "install", "--quiet", ...))
  offline <- if (length(origin$wheels)) c("--no-index", "--find-links", origin$wheels)
  pip_install(offline, requirements)
  # pip takes an equal version for the same code, so the project itself is always replaced.
  if (length(origin$project)) pip_install("--force-reinstall", "--no-deps", origin$project)
  message("Compiling the solver.")
  run_python(target, c("-c", first_fits, python_source()))
  message("Done.", if (reticulate::py_available()) " Restart R to use it.")
  invisible(target)
}

#' @rdname install_s4vm
#' @export
s4vm_ready <- function() {
  if (!is.null(python$serve)) return(TRUE)
  requirements <- python_requirements()
  if (reticulate::py_available()) return(!length(unmet_requirements(requirements)))
  installed <- installed_python(requirements)
  !is.null(installed) && meets_requirements(installed, requirements)
}

# Between them, they run all the code that has to be compiled.
first_fits <- paste(
  "import sys; sys.path.insert(0, sys.argv[1]);",
  "from s4vm_formula import PAPER, s4vm; x = [[i % 7, i % 5] for i in range(30)];",
  "y = ['a', 'b', 'a', 'b'] + [None] * 26;",
  "[s4vm(x, y, **options) for options in ({}, PAPER, dict(PAPER, search='annealing'))]"
)

leave_to_reticulate <- function(requirements, origin) {
  if (!can_manage_python()) {
    fail("This reticulate is too old for RETICULATE_PYTHON=managed; upgrade it, or unset that.")
  }
  if (length(origin$wheels)) fail("Unset RETICULATE_PYTHON to install from a folder of wheels.")
  project <- origin$project
  if (length(project) && file.exists(project)) {
    path <- utils::URLencode(normalizePath(project, "/"), repeated = TRUE)
    project <- paste0("file:///", sub("^/", "", path))
  }
  declare_requirements(c(requirements, sprintf("s4vm_formula @ %s", project)))
  message("reticulate will install the packages at the first fit.")
  invisible("managed")
}

# A list with the `project` as pip takes it, or a folder of `wheels`, or neither. The project is
# not on PyPI, so it is never installed by name.
read_source <- function(source) {
  if (is.null(source)) return(list())
  if (!is.character(source) || length(source) != 1) fail("`source` must be one path or git URL.")
  if (grepl("^git@", source)) source <- paste0("ssh://", sub(":", "/", source))
  if (grepl("^[a-z+]+://", source)) return(list(project = sub("^(git\\+)?", "git+", source)))
  if (is_clone(source) || (file.exists(source) && grepl("\\.(whl|tar\\.gz)$", source))) {
    return(list(project = normalizePath(source)))
  }
  if (length(dir(source, "\\.whl$"))) return(list(wheels = normalizePath(source)))
  fail(
    "`source` must be the folder of a clone of s4vm_formula (the one that holds pyproject.toml), ",
    "a wheel, a folder of wheels or a git URL, not ", quoted(source), ". It can be left out."
  )
}

is_clone <- function(folder) {
  all(file.exists(file.path(folder, c("pyproject.toml", "s4vm_formula/__init__.py"))))
}

make_environment <- function(python) {
  if (!is.null(python) || !python_succeeds(package_python(), c("-c", "import pip"))) {
    run_python(find_python(python), c("-m", "venv", "--clear", package_environment()))
  }
  package_python()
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
  python_succeeds(python, c("-c", paste(
    "import ensurepip, glob, sys, sysconfig;",
    "get = sysconfig.get_config_var;",
    "shared = glob.glob('%s/libpython%s*.[sd][oy]*' % (get('LIBDIR'), get('VERSION')));",
    "assert sys.version_info >= (3, 11) and (shared or sys.platform == 'win32')"
  )))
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
