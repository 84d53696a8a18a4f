# Copies of formulas and functions that stand on their own; model-caller.R says why.
#
# Each environment that is met gets a twin, which starts empty. A variable is copied into the twin
# of the environment that has it, so that code finds in the twins what it found in the originals.
# The workspace has a twin too, since another session will not have its variables.

new_copier <- function() {
  twins <- list()

  # With the `original`, its `copy`, and the references that are `done`.
  twin_of <- function(home) {
    known <- Find(function(twin) identical(twin$original, home), twins)
    if (!is.null(known)) return(known)
    parent <- if (identical(home, globalenv())) home else copy_of(parent.env(home))
    twin <- list2env(list(original = home, copy = new.env(parent = parent), done = character()))
    twins <<- c(twins, twin)
    twin
  }

  copy_of <- function(home) if (is_saved_by_name(home)) home else twin_of(home)$copy

  keep <- function(reference, home) {
    name <- name_of(reference)
    owner <- owner_of(name, home, if (is_call_of_function(reference)) "function" else "any")
    if (is.null(owner)) return()
    twin <- twin_of(owner)
    if (name == "...") return(keep_dots(twin))
    found <- get(name, owner)
    is_part <- length(reference) == 3 && is.list(found)
    key <- if (is_part) deparse1(reference) else name
    if (any(c(name, key) %in% twin$done)) return()
    twin$done <- c(twin$done, key)
    if (is_part) {
      part <- setNames(list(value(eval(reference, owner))), reference[[3]])
      if (!name %in% twin$done) assign(name, c(twin$copy[[name]], part), twin$copy)
    } else {
      assign(name, value(found), twin$copy)
    }
  }

  keep_dots <- function(twin) {
    if ("..." %in% twin$done) return()
    twin$done <- c(twin$done, "...")
    dots <- value(eval(quote(list(...)), twin$original))
    holder <- do.call(function(...) environment(), dots, quote = TRUE, envir = baseenv())
    assign("...", mget("...", holder)[[1]], twin$copy)
  }

  # An environment that the code names is kept as it is, since others may share it.
  value <- function(x) {
    if (isS4(x)) return(x)
    if (typeof(x) == "closure") return(copy_function(x))
    if (inherits(x, "formula") && !is.null(environment(x))) return(copy_formula(x))
    if (typeof(x) == "list") x <- with_cells(x, lapply(unclass(x), value))
    if (is.data.frame(x)) attr(x, "terms") <- value(attr(x, "terms"))
    x
  }

  # That of another model, which the code uses. Its columns come with the rows that it is given.
  copy_formula <- function(formula) {
    home <- environment(formula)
    references <- references_in(bare_formula(formula))
    for (reference in constants_among(references, home, most_short)) keep(reference, home)
    `environment<-`(formula, copy_of(home))
  }

  copy_function <- function(f) {
    home <- environment(f)
    if (is_saved_by_name(home)) return(f)
    definition <- code(call("function", formals(f), body(f)))
    # A package may reach the variables of the functions that it makes in ways that no code shows.
    hidden <- if (is_made_by_package(home)) lapply(names(home), as.name)
    for (reference in c(references_in(definition), hidden)) keep(reference, home)
    kept <- attributes(f)[names(attributes(f)) != "srcref"]
    `attributes<-`(eval(definition, copy_of(home)), kept)
  }

  code <- function(x) rewrite_code(x, value)

  # The first twin that holds anything, or else the package or the workspace.
  nearest <- function(home) {
    copy <- copy_of(home)
    while (!is_saved_by_name(copy) && !identical(copy, globalenv()) && !length(copy)) {
      copy <- parent.env(copy)
    }
    copy
  }

  list(keep = keep, value = value, code = code, nearest = nearest)
}

is_saved_by_name <- function(home) {
  isNamespace(home) || identical(home, baseenv()) || identical(home, emptyenv())
}

is_made_by_package <- function(home) {
  !identical(home, globalenv()) && isNamespace(parent.env(home)) &&
    !any(vapply(sys.frames(), identical, TRUE, home))
}

# The environment that has the variable, or NULL if it is a package's, or has no value to read.
owner_of <- function(name, home, mode) {
  while (!is_saved_by_name(home)) {
    if (exists(name, home, inherits = FALSE)) {
      if (name == "...") return(home)
      found <- tryCatch(list(get(name, home)), error = function(error) NULL)
      if (is.null(found)) return(NULL)
      if (mode == "any" || is.function(found[[1]])) return(home)
    }
    if (identical(home, globalenv())) break
    home <- parent.env(home)
  }
}
