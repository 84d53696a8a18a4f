# Python sends a message as its parts: text, the names of arguments, and fixes. These are R's words
# for each kind of part. s4vm_formula/_base/messages.py has Python's.

r_wording <- list(
  text = identity,
  argument = function(name) paste0("`", chartr("_", ".", name), "`"),
  value = function(value) strtrim(deparse1(value), 80),
  member = function(name) paste0("`model$", chartr("_", ".", name), "`"),
  missing_marker = function(text) paste0("read.csv(..., na.strings = ", quoted(text), ")"),
  decimal_commas = function(none) {
    "read.csv(..., dec = ',') for decimal commas, or remove the thousands separators"
  },
  as_factor = function(none) "factor()",
  as_numbers = function(none) "as.numeric()",
  as_text = function(name) paste0("text(", deparse1(as.name(name), backtick = TRUE), ")"),
  as_vectors = function(none) {
    "function(text) scan(text = gsub('^[a-z]*[[({]+|[])},;|]', ' ', text), quiet = TRUE)"
  }
)

in_r_words <- function(kinds, values) {
  paste(Map(function(kind, value) r_wording[[kind]](value), kinds, values), collapse = "")
}
