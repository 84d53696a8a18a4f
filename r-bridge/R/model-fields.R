# The fitted model: a plain list with e1071's fields, from the arrays that Python returns.
#
# `about` is what the arrays do not say: the `call`, the `levels`, the names of the `columns` and
# of the `rows` that were fitted, whether each `unlabeled` row was among them, how many
# others were not (`n.incomplete`), `na.action`, and a formula's blueprint.

new_s4vm <- function(fit, about) {
  # An unlabeled row that lacks a predictor keeps its place, with no label.
  place <- replace(cumsum(about$unlabeled), !about$unlabeled, NA)
  as_labels <- function(values) from_codes(values[place], about$levels)
  model <- new_svm(fit$svm, about)
  model$transduction <- setNames(as_labels(fit$transduction), names(about$unlabeled))
  model$baseline <- if (!is.null(fit$baseline)) new_s4vm(fit$baseline, about)
  model$separators <- new_separators(fit$separators, as_labels, names(about$unlabeled))
  model$safety <- fit$safety
  model$findings <- fit$findings
  weights <- unlist(fit$separators$kernel_weights)
  model$search.kernel <- if (length(weights)) weights[order(-weights)]
  model$out.of.fold <- new_out_of_fold(fit$out.of.fold, about, type_of(model))
  model$by.class <- new_by_class(fit$by.class)
  model$certainty <- fit$certainty[place]
  model$settings <- fit$settings
  for (name in c("scalable", "variables", "groups", "class.contrasts")) model[[name]] <- fit[[name]]
  # Python's table of saved keys says what these are. Their names are kept, to send them back.
  for (name in names(fit$predictors)) model[[name]] <- fit$predictors[[name]]
  model$python.fields <- names(fit$predictors)
  model$format.version <- format_version
  # readRDS() loads a namespace that it meets. Otherwise e1071's methods would take the model.
  structure(model, namespace = topenv())
}

new_separators <- function(found, as_labels, row_names) {
  if (is.null(found)) return(NULL)
  labels <- apply(found$labels, 2, as_labels, simplify = FALSE)
  names(labels) <- paste0("separator", seq_along(labels))
  list(
    labels = data.frame(labels, row.names = make.unique(row_names)),
    objective = found$objective,
    weight = found$weight
  )
}

new_out_of_fold <- function(held_out, about, type) {
  if (is.null(held_out)) return(NULL)
  decode <- function(codes) {
    if (type == "one-classification") codes == 1 else from_codes(codes, about$levels)
  }
  table <- data.frame(
    fold = as.integer(held_out$fold) + 1L, lapply(held_out[c("true", "predicted")], decode),
    row.names = make.unique(about$rows[held_out$rows + 1])
  )
  shares <- held_out$probabilities
  if (!is.null(shares)) table[paste0("probability.", about$levels)] <- as.data.frame(shares)
  table
}

new_by_class <- function(report) {
  if (is.null(report)) return(NULL)
  list(table = data.frame(report$table[-1], row.names = report$table$class), note = report$note)
}

new_svm <- function(svm, about) {
  kept <- about[setdiff(names(about), c("rows", "unlabeled"))]
  model <- c(kept, svm, class_fields(svm), calibration_fields(svm))
  model <- model[!duplicated(names(model), fromLast = TRUE)]
  model$index <- as.integer(svm$index) + 1L
  model$tot.nSV <- length(svm$index)  # nolint: object_name_linter.
  model$sparse <- is.list(svm$SV) && is.null(about$terms)
  vectors <- if (is.list(svm$SV)) from_cells(svm$SV) else svm$SV
  columns <- about$columns
  if (!model$sparse) columns <- svm_column_names(columns, length(svm$scaled), svm$type)
  model$SV <- if (model$sparse) {
    as_csr(vectors)
  } else {
    `dimnames<-`(as.matrix(vectors), list(about$rows[model$index], columns))
  }
  if (any(svm$scaled)) model$x.scale <- lapply(svm$x.scale, setNames, columns[svm$scaled])
  structure(model, class = c("s4vm", if (!is.null(about$terms)) "svm.formula", "svm"))
}

# svm() passes rows that have a response through data.frame(), which respells the names: in its
# older versions, with make.names().
svm_column_names <- function(columns, n_columns, type) {
  if (svm_types[type + 1] == "one-classification") return(columns)
  is_older <- package_version(getNamespaceVersion("e1071")) < "1.7-17"
  x <- matrix(0, 0, n_columns, dimnames = list(NULL, columns))
  make.unique(names(data.frame(y = numeric(), x, check.names = is_older))[-1])
}

# libsvm counts two classes where there are none.
class_fields <- function(svm) {
  if (!length(svm$labels)) return(list(nclasses = 2L, labels = c(0L, 0L), nSV = c(0L, 0L)))
  labels <- as.integer(svm$labels) + 1L
  list(nclasses = length(labels), labels = labels, nSV = as.integer(svm$nSV))
}

# e1071 has zeros in whichever of these fields the type does not use.
calibration_fields <- function(svm) {
  if (!svm$compprob) return(list(probA = NULL, probB = NULL, sigma = NULL))
  if (length(svm$probA)) list(sigma = 0) else list(probA = 0, probB = 0)
}

type_of <- function(model) svm_types[model$type + 1]

support_vectors <- function(model) if (model$sparse) from_csr(model$SV) else model$SV
