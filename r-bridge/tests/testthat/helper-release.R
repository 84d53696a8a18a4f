# The names that `surface()` leaves out: the methods for other packages' generics, and the parts of
# their results and of an audit's. They are pinned from the third release on.
surface_of_reports <- function() {
  registered <- getNamespaceInfo("s4vm", "S3methods")
  registered <- registered[!is.na(registered[, 4]), , drop = FALSE]
  methods <- mget(sort(paste(registered[, 1], registered[, 2], sep = ".")), asNamespace("s4vm"))
  arguments <- lapply(methods, function(method) names(formals(method)))

  rows <- bands()
  model <- s4vm(band ~ ., rows, cross = 2, probability = TRUE, n.starts = 5)
  drawn <- audit.rows(model, rows, 5)
  audited <- audit(model, rows, cbind(drawn, label = "low"))
  results <- list(
    tidy = methods$tidy.s4vm(model), glance = methods$glance.s4vm(model),
    augment = methods$augment.s4vm(model, rows), first.labels = first.labels(iris[1:4]),
    audit.rows = drawn, audit.accuracy = audited$accuracy, audit.gain = audited$gain,
    audit.shares = audited$shares, audit.curve = audited$curve, model.x.scale = model$x.scale
  )
  c(setNames(arguments, paste0(names(arguments), "()")), lapply(results, names))
}

surface_lines <- function(found) paste(names(found), vapply(found, paste, "", collapse = " "))
