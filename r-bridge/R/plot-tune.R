#' Plot the errors of a tuning
#'
#' With one parameter, draws the error with its dispersion beside the plain SVM's. With more, draws
#' a cell for each setting of the first two that vary, with the least error over the others.
#'
#' @param x A result of [tune.s4vm()].
#' @param type `"cells"`, or `"contour"` or `"perspective"` for [e1071::plot.tune()], which
#'   interpolates between the settings.
#' @param ... Graphical parameters, or arguments of [e1071::plot.tune()]. Any that only it takes,
#'   such as `transform.x`, asks for its plot.
#' @return The result, invisibly.
#' @examplesIf interactive() || s4vm_ready()
#' set.seed(1)
#' plot(tune.s4vm(Species ~ ., data = iris, cost = 10^(-1:1), gamma = 10^(-2:0)))
#' @export
plot.s4vm_tune <- function(x, type = "cells", ...) {
  table <- x$performances
  if (is.null(table)) fail("There is nothing to plot: tune with tune.control(performances = TRUE).")
  smooth <- utils::getS3method("plot", "tune")
  only_theirs <- setdiff(names(formals(smooth)), c("main", "xlab", "ylab"))
  if (!identical(type, "cells") || any(...names() %in% only_theirs)) {
    x$performances$baseline.error <- NULL
    return(smooth(x, type = if (identical(type, "cells")) "contour" else type, ...))
  }
  axes <- lapply(table[names(x$best.parameters)], as_steps)
  varied <- Filter(function(steps) nlevels(steps) > 1, axes)
  axes <- utils::head(if (length(varied)) varied else axes[1], 2)
  # The best of the settings that share a place, and first the best of all.
  leaders <- order(table$error)
  leaders <- leaders[!duplicated(data.frame(axes)[leaders, ])]
  draw <- if (length(axes) == 1) draw_error_curve else draw_error_cells
  notes <- c(
    draw(lapply(axes, `[`, leaders), table[leaders, ], list(...)),
    if (length(varied) > 2) paste0("Each is the least over ", toString(names(varied)[-1:-2]), ".")
  )
  if (!"main" %in% ...names()) write_note(paste(notes, collapse = " "))
  invisible(x)
}

# Numbers rising, and the rest in the order given.
as_steps <- function(values) {
  if (is.numeric(values)) return(factor(signif(values, 4)))
  texts <- vapply(values, toString, "")
  factor(texts, unique(texts))
}

draw_steps <- function(steps, side) {
  graphics::axis(side, seq_len(nlevels(steps)), short(levels(steps)))
}

draw_error_curve <- function(axes, table, given) {
  places <- as.integer(axes[[1]])
  best <- c(places[1], table$error[1])
  table <- table[order(places), ]
  places <- sort(places)
  if (is.null(table$baseline.error)) table$baseline.error <- table$error
  low <- table$error - table$dispersion
  high <- table$error + table$dispersion
  colours <- class_colours(2)
  call_with(graphics::plot, given, list(
    x = places, y = table$error, type = "b", pch = 16, col = colours[1], xaxt = "n", las = 1,
    xlim = range(places) + c(-0.3, 0.3), xlab = names(axes), ylab = "error",
    ylim = range(low, high, table$error, table$baseline.error, finite = TRUE)
  ))
  draw_steps(axes[[1]], 1)
  graphics::segments(places, low, places, high, col = colours[1])
  graphics::lines(places, table$baseline.error, "b", lty = 2, pch = 0, cex = 1.4, col = "grey35")
  graphics::points(best[1], best[2], cex = 2.6, lwd = 3, col = colours[2])
  "Dots are the S4VM with its dispersion, and squares the plain SVM. The best is ringed."
}

draw_error_cells <- function(axes, table, given) {
  places <- do.call(cbind, lapply(axes, as.integer))
  errors <- matrix(NA_real_, nlevels(axes[[1]]), nlevels(axes[[2]]))
  errors[places] <- table$error
  shades <- grDevices::colorRampPalette(c("#F4F8FC", "#5B9BCF"))(64)
  call_with(graphics::image, given, list(
    x = seq_len(nrow(errors)), y = seq_len(ncol(errors)), z = errors, col = shades, axes = FALSE,
    xlab = names(axes)[1], ylab = names(axes)[2]
  ))
  frame <- function(at, ...) {
    graphics::rect(at[, 1] - 0.5, at[, 2] - 0.5, at[, 1] + 0.5, at[, 2] + 0.5, ..., xpd = NA)
  }
  # Settings that failed or were not tried must not look pale and good.
  frame(which(is.na(errors), arr.ind = TRUE), col = "darkgrey", border = NA)
  for (side in 1:2) draw_steps(axes[[side]], side)
  graphics::box()
  frame(places[1, , drop = FALSE], border = class_colours(2)[2], lwd = 4)
  texts <- ifelse(is.na(table$error), "failed", sprintf("%.3g", table$error))
  graphics::text(places, labels = texts, cex = min(0.9, 7 / nrow(errors)))
  "The error of each setting: paler is better, and the best is framed."
}
