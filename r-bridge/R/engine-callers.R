# What a modelling package knows and does not tell its engine, read from the calls that are running.

# The latest object of `class` that a running function of `package` holds, or NULL. It goes by the
# class, which is public, since the names of functions and variables change between versions.
held_by <- function(package, class) {
  for (frame in rev(sys.frames())) {
    if (environmentName(topenv(frame)) != package) next
    # To read an argument that has not been used yet would run its code.
    for (name in names(which(!rlang::env_binding_are_lazy(frame)))) {
      value <- if (name != "...") mget(name, frame)
      if (inherits(value[[1]], class)) return(value[[1]])
    }
  }
}

# `formula` and `data` are what reached the engine from a workflow, if there is one.
check_workflow <- function(formula, data) {
  flow <- held_by("workflows", "workflow")
  if (is.null(flow)) return()
  mold <- workflows::extract_mold(flow)
  texts <- texts_in(attr(stats::terms(formula[-2], allowDotAsName = TRUE), "variables"))
  # A workflow overrides the recipe's own `strings_as_factors`.
  check_recipe_keeps_texts(
    mold$blueprint$recipe, mold$predictors, texts,
    "add_recipe(..., blueprint = hardhat::default_recipe_blueprint(strings_as_factors = FALSE))"
  )
  response <- eval(formula[[2]], data, environment(formula))
  check_unlabeled_rows(names(mold$blueprint$ptypes$outcomes)[1], response)
}

# `outcome` names the user's column, and `response` is what the workflow has made of it.
check_unlabeled_rows <- function(outcome, response) {
  count_blanks <- function(rows) sum(is.na(read_column(rows[[outcome]], outcome)))
  split <- held_by("tune", "rsplit")
  if (!is.null(split) && count_blanks(rsample::assessment(split))) {
    caution(
      kind = "fit",
      "These resamples assess rows that have no outcome, and keep them from the fit. Make them ",
      "with resample_labeled(data, ", quoted(outcome), ", rsample::vfold_cv, ...)."
    )
  }
  # A regression has no use for unlabeled rows.
  if (!is.factor(response) || anyNA(read_column(response, outcome))) return()
  given <- if (is.null(split)) data_of_workflow() else rsample::analysis(split)
  if (count_blanks(given)) fail_for_lost_rows(count_blanks(given))
}

data_of_workflow <- function() {
  frame_of_caller(utils::getS3method("fit", "workflow", envir = asNamespace("workflows")))$data
}

fail_for_lost_rows <- function(n_unlabeled) {
  fail(
    "The recipe drops or fills in every unlabeled row (", n_unlabeled, "), so the fit cannot ",
    "label them. Keep its steps off the outcome, as in step_naomit(all_predictors())."
  )
}

# predict() for a package that passes it no arguments. There, `unseen` is given `where` the fit's
# arguments are, and the model keeps it.
predict_in_engine <- function(model, rows, where, ..., unseen = c(model[["unseen"]], "error")[1]) {
  advising_on_unseen(predict(model, rows, ..., unseen = unseen), how_to_pass_unseen(where))
}

with_unseen <- function(model, unseen) {
  if (is.null(unseen)) return(model)
  check_unseen(unseen)
  model$unseen <- unseen
  model
}
