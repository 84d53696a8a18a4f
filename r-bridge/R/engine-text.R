# Texts in the modelling packages, which often give an engine columns and no formula of the user's.

# `formula` with text() for each of the `columns` that `text.columns` names.
with_text_columns <- function(formula, text.columns, columns) {
  if (is.null(text.columns)) return(formula)
  if (!is.character(text.columns) || !length(text.columns)) {
    fail("`text.columns` must be the names of columns, in quotes.")
  }
  absent <- setdiff(text.columns, columns)
  if (length(absent)) {
    fail(
      "`text.columns` names ", quoted(absent), ", which does not reach the model; its columns are ",
      quoted(columns), ". Keep a text from the steps that code or drop it, such as caret's formula."
    )
  }
  for (name in text.columns) formula[[3]] <- call("+", formula[[3]], call("text", as.name(name)))
  formula
}

# s4vm(x, y, ...), with the `text.columns` of `x` read by their words.
s4vm_with_text_columns <- function(x, y, ..., text.columns = NULL) {
  if (leaves_classes_open(y, ...)) {
    return(s4vm_with_text_columns(x, y, ..., classes = levels(y), text.columns = text.columns))
  }
  if (is.null(text.columns)) return(s4vm(x, y, ...))
  data <- as_table(x, "x")
  formula <- with_text_columns(stats::as.formula("..y ~ .", baseenv()), text.columns, names(data))
  data$..y <- y
  s4vm(formula, data, ...)
}

# These packages know only the outcome's levels, so a guess must not bring another class.
leaves_classes_open <- function(y, ...) {
  is.factor(y) && "guesses" %in% ...names() && !"classes" %in% ...names()
}

# By default a recipe makes a factor of each character column, and then every new text becomes NA.
# `prepared` is what the trained `recipe` gave, and `named` the columns that were asked for as text.
check_recipe_keeps_texts <- function(recipe, prepared, named, remedy) {
  if (is.null(recipe)) return()
  given <- summary(recipe, original = TRUE)
  strings <- given$variable[vapply(given$type, is.element, TRUE, el = "string")]
  factors <- Filter(is.factor, as_table(prepared)[intersect(strings, colnames(prepared))])
  prose <- find_prose(~ ., map_columns(factors, as.character), NULL)
  lost <- intersect(names(factors), c(named, prose))
  if (length(lost)) {
    fail(
      "The recipe makes a factor of the text in ", quoted(lost), ", so its words are lost, and ",
      "new texts would be missing. Use ", remedy, "."
    )
  }
}
