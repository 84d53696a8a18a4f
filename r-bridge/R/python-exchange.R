# Whole models, to and from Python's rbridge. Both directions use the raw vectors of python-wire.R.

# For to_r(). Python sends a fit as it answers one, with its labeled rows and its design.
model_from_python <- function(message) {
  sent <- decode(message)
  variables <- sent$variables
  # Too many plain numbers for terms() are found by name, as the columns of a matrix are.
  is_wide <- length(sent$formula$labels) > most_unbundled &&
    identical(sent$formula$labels, sent$about$columns) && all(sent$formula$kinds == "number") &&
    identical(sent$about$columns, names(sent$formula$columns)) && !length(variables$units)
  blueprint <- if (!is.null(sent$formula) && !is_wide) {
    blueprint_from_python(sent$formula, filled = length(variables$fills) > 0)
  }
  call <- as.call(c(quote(s4vm), if (!is.null(blueprint)) stats::formula(blueprint$terms)))
  class <- if (is.null(sent$about$levels)) "numeric" else "factor"
  if (!is.null(blueprint)) blueprint$terms <- with_response_class(blueprint$terms, class)
  blueprint <- with_texts_from_python(with_variables_from_python(blueprint, variables), sent$texts)
  about <- c(blueprint, list(call = call), sent$about, Filter(length, sent$guidance))
  about$unlabeled <- setNames(about$unlabeled$complete, about$unlabeled$names)
  model <- new_s4vm(sent$fit, about)
  if (is.null(sent$labeled)) return(model)
  x <- if (is.list(sent$labeled$x)) from_cells(sent$labeled$x) else sent$labeled$x
  with_fitted(model, list(x = `rownames<-`(x, sent$labeled$names), y = sent$labeled$y))
}

# The texts were printed from Python's parse trees, which hold only known functions.
blueprint_from_python <- function(sent, filled) {
  parsed <- function(texts) lapply(texts, str2lang)
  joined <- function(parts, operator) Reduce(function(a, b) call(operator, a, b), parts)
  response <- parsed(sent$response)
  variables <- parsed(sent$labels)
  sum_of_terms <- joined(lapply(sent$terms, function(term) joined(variables[term + 1], ":")), "+")
  # The variables are named once beforehand, since their order decides that of the columns.
  in_order <- joined(variables, "+")
  right <- bquote((.(in_order)) - (.(in_order)) + (.(sum_of_terms)) - 1)
  terms <- stats::terms(eval(as.call(c(quote(`~`), response, right)), globalenv()))
  terms[[length(terms)]] <- sum_of_terms

  names <- vapply(variables, deparse1, "")
  kinds <- setNames(sent$kinds, names)
  levels <- setNames(sent$levels, names)
  widths <- ifelse(lengths(levels) > 1, paste0("nmatrix.", lengths(levels)), "numeric")
  is_factor <- kinds %in% c("factor", "ordered", if (filled) "logical")
  list(
    terms = structure(
      terms,
      predvars = as.call(c(quote(list), response, parsed(sent$expressions))),
      dataClasses = ifelse(kinds == "number", widths, replace(kinds, kinds == "text", "numeric"))
    ),
    xlevels = levels[is_factor],
    contrasts = lapply(kinds[is_factor & lengths(levels) > 1], usual_contrasts),
    prototype = list2DF(lapply(sent$columns, empty_column))
  )
}

usual_contrasts <- function(kind) if (kind == "ordered") "contr.poly" else "contr.treatment"

empty_column <- function(sent) {
  if (sent$kind == "number" && length(sent$levels) > 1) return(matrix(0, 0, length(sent$levels)))
  if (sent$kind == "number") return(numeric())
  if (sent$kind == "logical") return(logical())
  if (sent$kind == "text") return(as_texts(character()))
  factor(character(), sent$levels, ordered = sent$kind == "ordered")
}

# For from_r(), which also takes the fits of e1071::svm().
model_for_python <- function(model) {
  tryCatch(
    encode(describe_model(model)),
    s4vm_error = function(error) encode(list(error = conditionMessage(error)))
  )
}

describe_model <- function(model) {
  if (!inherits(model, "svm")) fail("It is not a fit of s4vm() or svm().")
  if (inherits(model, "s4vm")) model <- upgraded(model)
  c(describe_svm(model), list(
    levels = if (model$type < 2) as.character(model$levels),
    columns = if (inherits(model, "s4vm")) model$columns else colnames(model$SV),
    formula = if (needs_formula(model)) formula_for_python(model),
    texts = texts_for_python(model),
    variables = variables_for_python(model), marker = as.character(model[["marker"]]),
    guidance = list(guesses = model[["guesses"]], descriptions = model[["descriptions"]])
  ))
}

# All that predicts: e1071's fields, and the records that Python added to them.
describe_svm <- function(model) {
  fields <- c(
    "type", "kernel", "cost", "degree", "gamma", "coef0", "nu", "epsilon", "scaled", "x.scale",
    "y.scale", "nSV", "labels", "index", "rho", "coefs", "compprob", "probA", "probB", "sigma"
  )
  vectors <- if (model$sparse) as_cells(from_csr(model$SV)) else as.matrix(model$SV)
  predictors <- unclass(model)[intersect(model[["python.fields"]], names(model))]
  c(setNames(unclass(model)[fields], fields), list(SV = vectors, predictors = predictors))
}

# Bundles exist only in R, but plain numbers need no formula.
needs_formula <- function(model) {
  if (is.null(model$bundles)) return(!is.null(model$terms))
  if (!setequal(model$columns, names(model$prototype))) {
    fail("A formula over more than ", most_unbundled, " columns must read only plain numbers.")
  }
  FALSE
}

formula_for_python <- function(model) {
  as_text <- function(parts) {
    vapply(as.list(parts), deparse1, "", backtick = TRUE, control = c("digits17", "niceNames"))
  }
  terms <- stats::delete.response(model$terms)
  used <- rowSums(attr(terms, "factors")) > 0
  variables <- as.list(attr(terms, "variables"))[-1][used]
  names <- vapply(variables, deparse1, "")
  predictors <- Map(function(name, expression) {
    c(describe_predictor(model, name), expression = expression)
  }, names, as_text(attr(terms, "predvars")[-1][used]))
  list(
    response = if (attr(model$terms, "response")) deparse1(model$terms[[2]], backtick = TRUE),
    predictors = setNames(predictors, vapply(variables, deparse1, "", backtick = TRUE)),
    uses = attr(terms, "factors")[used, , drop = FALSE]
  )
}

describe_predictor <- function(model, name) {
  class <- attr(model$terms, "dataClasses")[[name]]
  if (class == "logical") {
    return(list(kind = class, levels = union(c("FALSE", "TRUE"), model$xlevels[[name]])))
  }
  if (!class %in% c("factor", "ordered", "character")) {
    width <- if (startsWith(class, "nmatrix.")) as.integer(sub("nmatrix.", "", class)) else 1
    return(list(kind = "number", levels = if (width > 1) as.character(seq_len(width)) else ""))
  }
  contrasts <- model$contrasts[[name]]
  if (!is.null(contrasts) && !identical(contrasts, usual_contrasts(class))) {
    fail("Column ", quoted(name), " does not have R's default contrasts.")
  }
  if (is.null(model$xlevels[[name]])) {
    fail("This version of e1071 did not keep the levels of ", quoted(name), "; refit with s4vm().")
  }
  if (anyNA(model$xlevels[[name]])) fail("Column ", quoted(name), " has NA as a level; name it.")
  list(kind = if (class == "ordered") class else "factor", levels = model$xlevels[[name]])
}
