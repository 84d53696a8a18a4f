# What a model keeps of the code that fitted it. A formula or a function holds on to every variable
# of the place where it was written, and saveRDS() would write them all: other tables, a password.

most_short <- 10  # values in something that is a setting, and no column of data

# The `blueprint` with only the outside values that new rows need. `columns` are the names of the
# data, which have `n_rows`.
without_caller <- function(blueprint, columns, n_rows) {
  if (!is.null(blueprint$sentence.model)) {
    blueprint$sentence.model <- self_contained_sentence_model(blueprint$sentence.model)
  }
  terms <- blueprint$terms
  if (is.null(terms)) return(blueprint)
  home <- environment(terms)
  predictors <- attr(stats::delete.response(terms), "predvars")
  needed <- references_in(predictors, c(names(blueprint$prototype), names(blueprint$bundles)))
  # The `cut` of `y > cut` is needed, but not the training rows of `df$y` or of `y`.
  response <- if (attr(terms, "response")) references_in(terms[[2]], columns)
  copier <- new_copier()
  for (reference in c(needed, constants_among(response, home, n_rows - 1))) {
    copier$keep(reference, home)
  }
  environment(terms) <- copier$nearest(home)
  for (name in intersect(c("variables", "predvars"), names(attributes(terms)))) {
    attr(terms, name) <- copier$code(attr(terms, name))
  }
  blueprint$terms <- with_cells(terms, copier$code(bare_formula(terms)))
  blueprint
}

# The `references` to functions, and to plain values of at most `longest` rows.
constants_among <- function(references, home, longest) {
  Filter(x = references, function(reference) {
    if (is_call_of_function(reference)) return(TRUE)
    owner <- owner_of(name_of(reference), home, "any")
    value <- if (!is.null(owner)) get(name_of(reference), owner)
    (is.atomic(value) || is.function(value)) && NROW(value) <= longest
  })
}

# The copy is the same model, so it goes on finding the vectors that were remembered.
self_contained_sentence_model <- function(model) {
  is_remembered <- identical(remembered$model, model)
  if (is_remembered && !is.null(remembered$copy)) return(remembered$copy)
  model["source"] <- list(new_copier()$value(model$source))
  if (is_remembered) remembered$copy <- model
  model
}

# do.call() and e1071::tune() put the values of the arguments in the call: whole tables among them.
# Each gives way to the name of its class, and small plain values stay.
without_values <- function(call) {
  rewrite_code(call, function(value) {
    if (inherits(value, "formula")) return(without_values(bare_formula(value)))
    is_short <- is.atomic(value) && is.vector(value) && length(value) <= most_short
    if (is_short || is.null(value)) value else as.name(paste0("<", class(value)[1], ">"))
  })
}

bare_formula <- function(formula) `attributes<-`(formula, NULL)

# `code` with `rewrite()` applied to each value in it. It loses its source references, which hold
# the text of the whole script.
rewrite_code <- function(code, rewrite) {
  if (is.name(code)) return(code)
  if (inherits(code, "srcref")) return(NULL)
  is_nested <- (is.call(code) || (is.pairlist(code) && length(code))) && !is.object(code)
  if (!is_nested) return(rewrite(code))
  if (is_sum(code)) return(rewrite_sum(code, rewrite))
  parts <- lapply(as.list(code), rewrite_code, rewrite)
  if (is.call(code)) as.call(parts) else as.pairlist(parts)
}

is_sum <- function(code) is.call(code) && length(code) == 3 && identical(code[[1]], quote(`+`))

# In a loop, since a formula of thousands of terms is nested too deeply for recursion.
rewrite_sum <- function(code, rewrite) {
  summands <- list()
  while (is_sum(code)) {
    summands <- c(list(code[[3]]), summands)
    code <- code[[2]]
  }
  summands <- lapply(c(list(code), summands), rewrite_code, rewrite)
  Reduce(function(left, right) call("+", left, right), summands)
}

# What `code` reads from outside, other than the `local` variables. A reference is `name`, or
# `name$member`, or `name()` for a function.
references_in <- function(code, local = character()) {
  within <- function(parts, local) do.call(c, lapply(unname(as.list(parts)), references_in, local))
  if (is.name(code)) return(if (!as.character(code) %in% c(local, "")) list(code))
  if (is_one_name(code)) return(list(call(code)))  # as in sapply(x, "f")
  if (!is.call(code)) return(NULL)
  if (!is.name(code[[1]])) return(within(code, local))
  if (is_member(code)) {
    member <- call("$", code[[2]], as.character(code[[3]]))
    return(if (!as.character(code[[2]]) %in% local) list(member))
  }
  switch(as.character(code[[1]]),
    `::` = , `:::` = NULL,
    `$` = , `@` = references_in(code[[2]], local),
    `function` = within(c(as.list(code[[2]]), list(code[[3]])), c(local, names(code[[2]]))),
    `for` = c(references_in(code[[3]], local), within(code[4], c(local, as.character(code[[2]])))),
    `{` = references_in_block(as.list(code)[-1], local),
    c(list(code[1]), within(code[-1], local))
  )
}

# A variable is local from the statement that assigns it.
references_in_block <- function(statements, local) {
  found <- list()
  for (statement in statements) {
    assigns <- is.call(statement) && deparse1(statement[[1]]) %in% c("<-", "=") &&
      is.name(statement[[2]])
    found <- c(found, references_in(if (assigns) statement[[3]] else statement, local))
    if (assigns) local <- c(local, as.character(statement[[2]]))
  }
  found
}

is_one_name <- function(value) {
  is.character(value) && length(value) == 1 && grepl("^[[:alpha:].][[:alnum:]._]{0,99}$", value)
}

is_member <- function(call) {
  if (length(call) != 3 || !is.name(call[[2]])) return(FALSE)
  identical(call[[1]], quote(`$`)) || (identical(call[[1]], quote(`[[`)) && is_one_name(call[[3]]))
}

is_call_of_function <- function(reference) is.call(reference) && length(reference) == 1

name_of <- function(reference) {
  as.character(if (is.name(reference)) reference else reference[[min(2, length(reference))]])
}
