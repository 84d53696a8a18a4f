# Saved models. A model is a plain list that saveRDS() writes as it is, so its fields are a format.
# When they change, add a step here and a fixture to the tests. Every function that takes a model
# from its user passes it through `upgraded()` first.

# The step at position n turns format n into format n + 1.
upgrades <- list(
  function(model) {
    if (is.null(model$terms)) return(model)
    class <- if (is.null(model$levels)) "numeric" else "factor"
    model$terms <- with_response_class(model$terms, class)
    model
  },
  identity, # only adds fields, of which an older version would overlook `surrogate`
  function(model) {
    model$python.fields <- "surrogate"
    # Only the wording told of a model that Python saved with `rows=False`.
    if (any(grepl("rows=False", model$safety$reason, fixed = TRUE))) model$without.rows <- TRUE
    model
  },
  function(model) {
    # What the first formats lack. They told their findings in one paragraph.
    if (is.null(model[["findings"]])) model$findings <- list(unlabeled.rows = model$explanation)
    if (is.null(model[["scalable"]])) model$scalable <- model$scaled
    model
  }
)

format_version <- length(upgrades) + 1L

upgraded <- function(model) {
  version <- if (is.null(model[["format.version"]])) 1L else model[["format.version"]]
  if (isTRUE(version == format_version)) return(model)
  if (!isTRUE(version %in% seq_along(upgrades))) {
    fail(
      "This model has format ", version, ", and this version of s4vm reads formats up to ",
      format_version, ". Install a newer version of the R package s4vm."
    )
  }
  for (upgrade in upgrades[version:length(upgrades)]) model <- upgrade(model)
  if (!is.null(model$baseline)) model$baseline <- upgraded(model$baseline)
  model$format.version <- format_version
  model
}

# An audit that an earlier release made lacks some figures, but has the evidence for them.
upgraded_audit <- function(audit) {
  if (!is.null(audit[["by.class"]])) return(audit)
  new_audit(ask_about_audit("describe_audit", audit), audit$evidence)
}
