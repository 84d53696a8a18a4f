# The model inside another package's fit, able to read the rows that the user gave that package.
#
# Its field `raw` has the names of the user's `predictors`, and two functions of the user's rows:
# `x` gives them as the model saw them, and `y` their response, or NULL. new_matrix() and
# response_in() apply these, so that whatever reads rows through them takes raw ones.

fit_classes <- c("workflow", "model_fit", "train", "Learner")

engine_model <- function(fit) {
  parts <- switch(
    c(intersect(fit_classes, class(fit)), "none")[1],
    workflow = workflow_parts(fit), model_fit = list(model = fit$fit), train = caret_parts(fit),
    Learner = mlr3_parts(fit), list(model = fit)
  )
  if (!inherits(parts$model, "s4vm")) {
    fail(
      "`model` must come from s4vm(), or be a fitted workflow, parsnip model, caret model or mlr3 ",
      "learner that uses it."
    )
  }
  model <- upgraded(parts$model)
  if (!is.null(parts$x)) model$raw <- parts[c("predictors", "x", "y")]
  model
}

# Results name and count the user's rows, so the steps must keep them.
prepared_rows <- function(raw, rows, argument) {
  rows <- as_table(rows, argument)
  prepared <- as_table(raw$x(rows))
  if (nrow(prepared) != nrow(rows)) {
    fail("The model's steps drop some rows of `", argument, "`. Leave those out, and fit again.")
  }
  `rownames<-`(prepared, rownames(rows))
}

workflow_parts <- function(fit) {
  if (!workflows::is_trained_workflow(fit)) return(NULL)
  blueprint <- workflows::extract_mold(fit)$blueprint
  refuse_reordering(blueprint$recipe)
  list(
    model = workflows::extract_fit_engine(fit),
    predictors = names(blueprint$ptypes$predictors),
    x = function(rows) hardhat::forge(rows, blueprint)$predictors,
    y = function(rows) {
      if (!all(names(blueprint$ptypes$outcomes) %in% names(rows))) return(NULL)
      hardhat::forge(rows, blueprint, outcomes = TRUE)$outcomes[[1]]
    }
  )
}

caret_parts <- function(fit) {
  refuse_reordering(fit$recipe)
  roles <- if (!is.null(fit$recipe)) split(fit$recipe$var_info$variable, fit$recipe$var_info$role)
  terms <- if (!is.null(fit$terms)) stats::delete.response(fit$terms)
  list(
    model = fit$finalModel,
    predictors = if (is.null(terms)) c(roles$predictor, names(fit$ptype)) else all.vars(terms),
    x = function(rows) {
      coding <- if (!is.null(terms)) new_coding(terms, fit$xlevels, fit$contrasts, rows)
      as_caret_rows(rows, coding, list(trained_rec = fit$recipe, ppObj = fit$preProcess))
    },
    y = function(rows) {
      if (length(roles)) rows[[roles$outcome]] else response_in(list(terms = fit$terms), rows)
    }
  )
}

refuse_reordering <- function(recipe) {
  for (step in recipe$steps) {
    if (inherits(step, c("step_arrange", "step_sample", "step_slice"))) {
      fail("The recipe's ", class(step)[1], "() moves rows. Do that to the data, and fit again.")
    }
  }
}

mlr3_parts <- function(fit) {
  if (is.null(fit$model)) return(NULL)
  list(
    model = fit$base_learner()$model, predictors = fit$state$feature_names,
    x = function(rows) mlr3_rows(fit, rows),
    y = function(rows) rows[[fit$state$train_task$target_names]]
  )
}

# The rows as they reach the innermost learner.
mlr3_rows <- function(learner, rows) {
  if (inherits(learner, "AutoTuner")) return(mlr3_rows(learner$learner, rows))
  if (!inherits(learner, "GraphLearner")) return(rows)
  last <- learner$base_learner(1, return_po = TRUE)
  graph <- learner$graph_model$clone(deep = TRUE)
  edge <- match(last$id, graph$edges$dst_id)
  if (!is.na(edge)) {
    graph$keep_results <- TRUE
    graph$predict(as_task_like(learner$state$train_task, rows))
    task <- graph$pipeops[[graph$edges$src_id[edge]]]$.result[[graph$edges$src_channel[edge]]]
    rows <- as_table(task$data(cols = task$feature_names))
  }
  mlr3_rows(last$learner_model, rows)
}

# What predict_newdata() makes of `rows`, except that an integer column may hold fractions.
as_task_like <- function(task, rows) {
  rows[[task$target_names]] <- NA
  rows <- rows[c(task$feature_names, task$target_names)]
  converted <- setdiff(names(rows), fractional_columns(task, rows))
  known <- task$col_info[match(converted, task$col_info$id), ]
  rows[converted] <- Map(mlr3::auto_convert, rows[converted], converted, known$type, known$levels)
  mlr3::as_task_classif(rows, target = task$target_names)
}
