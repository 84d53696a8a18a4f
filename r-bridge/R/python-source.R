# The Python source that this package carries, and what that needs.
#
# inst/python/s4vm_formula is a link to the repository's Python package. R follows it when it builds
# or installs this one.

carried <- function(...) file.path(system.file("python", package = "s4vm"), ...)

# The folder that holds s4vm_formula/. Developers name their clone, to spare installing each change.
python_source <- function() {
  normalizePath(Sys.getenv("S4VM_PYTHON_SOURCE", carried()), "/", mustWork = FALSE)
}

python_versions <- ">=3.11"

# The files repeat pyproject.toml, and a test keeps them equal to it.
python_requirements <- function(sentence_models = FALSE) {
  files <- c("requirements.txt", if (sentence_models) "requirements-text.txt")
  unlist(lapply(carried(files), readLines))
}

# Where git makes no links, as on Windows, it writes a small file in the place of each. A configure
# script could mend that too, but Windows would need Rtools to run it.
replace_broken_link <- function(installed) {
  link <- file.path(installed, "python", "s4vm_formula")
  if (file.exists(file.path(link, "__init__.py"))) return(invisible())
  source <- file.path("..", "s4vm_formula")
  if (!dir.exists(source)) {
    stop(
      "This copy of s4vm lacks its Python source. It was taken out of its clone, or built from a ",
      "clone with no symbolic links. In the top folder of a whole clone, run ",
      "install.packages(\"r-bridge\", repos = NULL, type = \"source\").",
      call. = FALSE
    )
  }
  unlink(link)
  file.copy(source, dirname(link), recursive = TRUE)
  unlink(grep("__pycache__$", list.dirs(link), value = TRUE), recursive = TRUE)
}

# R runs this line once, while it installs the package from its folder.
if (Sys.getenv("R_PACKAGE_NAME") == "s4vm") replace_broken_link(Sys.getenv("R_PACKAGE_DIR"))
