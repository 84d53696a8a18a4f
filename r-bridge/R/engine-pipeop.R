# Unlabeled rows in mlr3's pipelines.

register_pipeop <- function() {
  mlr3pipelines::mlr_pipeops$add("unlabeled", R6::R6Class(
    "PipeOpUnlabeled", inherit = mlr3pipelines::PipeOp, parent_env = topenv(),
    public = list(initialize = function(id = "unlabeled", param_vals = list()) {
      channel <- function(name) data.table::data.table(name, train = "Task", predict = "Task")
      super$initialize(
        id, paradox::ps(rows = paradox::p_uty(tags = c("train", "required"))), param_vals,
        input = channel("input"), output = channel("output"), packages = "s4vm"
      )
    }),
    private = list(
      .train = function(inputs) {
        rows <- as_table(self$param_set$get_values()$rows, "rows")
        self$state <- list(fractional = fractional_columns(inputs[[1]], rows))
        list(with_rows_for_pipeline(as_fractional(inputs[[1]], self$state$fractional), rows, self))
      },
      .predict = function(inputs) list(as_fractional(inputs[[1]], self$state$fractional))
    )
  ))
}

# The task's integer columns in which `rows` has numbers that no integer can hold.
fractional_columns <- function(task, rows) {
  integers <- task$feature_types$id[task$feature_types$type == "integer"]
  names(Filter(function(column) {
    is.numeric(column) && any(column %% 1 != 0 | abs(column) > .Machine$integer.max, na.rm = TRUE)
  }, rows[intersect(integers, names(rows))]))
}

as_fractional <- function(task, columns) {
  if (!length(columns)) return(task)
  task$clone(deep = TRUE)$cbind(map_columns(as_table(task$data(cols = columns)), as.numeric))
}

# A step that learns from the target, such as "encodeimpact", cannot take a missing one. Where there
# is such a step, the unlabeled rows travel beside the task as its validation rows, which each step
# transforms and does not learn from. The learner takes them back, in rejoin_unlabeled_rows().
with_rows_for_pipeline <- function(task, rows, pipeop) {
  joined <- with_unlabeled_rows(task, rows)
  graph <- held_by("mlr3pipelines", "Graph")
  ids <- if (!is.null(graph)) graph$ids(sorted = TRUE)
  later <- graph$pipeops[ids[seq_along(ids) > match(pipeop$id, ids, length(ids))]]
  supervised <- names(Filter(learns_from_target, later))
  if (!length(supervised)) return(joined)
  if (!any(vapply(later, function(step) inherits(step$learner, "LearnerClassifS4VM"), TRUE))) {
    fail(
      "The step ", quoted(supervised), " learns from the target, so the unlabeled rows can reach ",
      "only a plain lrn(\"classif.s4vm\") in the same pipeline. Put a tuner around the whole."
    )
  }
  joined$internal_valid_task <- setdiff(joined$row_ids, task$row_ids)
  joined$internal_valid_task$id <- "unlabeled"
  joined
}

learns_from_target <- function(step) {
  needs_target <- any(step$input$train %in% c("TaskClassif", "TaskSupervised"))
  inherits(step, "PipeOpFilter") || (needs_target && is.null(step$learner))
}

rejoin_unlabeled_rows <- function(task) {
  aside <- task$internal_valid_task
  if (!identical(aside$id, "unlabeled")) return(task)
  with_unlabeled_rows(task, aside$data(cols = c(task$feature_names, task$col_roles$group)))
}

with_unlabeled_rows <- function(task, rows) {
  rows <- as_table(rows, "rows")
  absent <- setdiff(task$feature_names, names(rows))
  if (length(absent)) fail("`rows` lacks the column ", quoted(absent), ".")
  roles <- task$col_roles
  # The other roles only need a value that mlr3 takes. A target among `rows` is never read.
  others <- setdiff(unlist(roles[names(roles) != "name"]), task$feature_names)
  added <- as_table(task$data(rep(task$row_ids[1], nrow(rows)), others))
  added[seq_len(nrow(rows)), c(roles$target, roles$group)] <- NA
  given <- union(task$feature_names, intersect(roles$group, names(rows)))
  added[given] <- rows[given]
  task$clone(deep = TRUE)$rbind(added)
}

# A step lays its columns over the task's first table, so the task holds each column as it was and
# as it is. The rows of the learner's own `unlabeled` must be more like the second.
refuse_untransformed <- function(task, unlabeled) {
  first <- task$backend
  while (inherits(first, c("DataBackendCbind", "DataBackendRbind"))) {
    first <- first$.__enclos_env__$private$.data$b1
  }
  rows <- intersect(task$row_ids, first$rownames)
  shared <- intersect(task$feature_names, first$colnames)
  unlabeled <- as_table(unlabeled, "unlabeled")
  before <- first$data(rows, shared)
  now <- task$data(rows, shared)
  differs <- function(name) !identical(as.vector(before[[name]]), as.vector(now[[name]]))
  lead <- vapply(Filter(differs, intersect(shared, names(unlabeled))), function(name) {
    rank_distance(unlabeled[[name]], before[[name]]) - rank_distance(unlabeled[[name]], now[[name]])
  }, 1)
  made <- setdiff(task$feature_names, c(first$colnames, names(unlabeled)))
  if (length(made) || (length(lead) && sum(lead) <= 0)) {
    fail(
      "The task's column ", quoted(c(made, names(lead)), 3), " has been transformed, and the rows ",
      "in `unlabeled` have not. Begin the pipeline with po(\"unlabeled\", rows = ...) instead."
    )
  }
}

# Between the distributions of two columns of any type, from 0 to 1.
rank_distance <- function(a, b) {
  cells <- c(as.vector(a), as.vector(b))
  ranks <- match(cells, sort(unique(cells)), nomatch = 0)
  is_a <- seq_along(ranks) <= length(a)
  mean(abs(stats::ecdf(ranks[is_a])(ranks) - stats::ecdf(ranks[!is_a])(ranks)))
}
