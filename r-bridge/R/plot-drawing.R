# The layers of a classifier's plot.

# Okabe and Ito's colours stay distinct under the common kinds of colour blindness.
class_colours <- function(n) {
  if (n > 7) return(grDevices::hcl.colors(n, "Dark 3"))
  unname(grDevices::palette.colors(8)[c(6, 2, 4, 8, 3, 7, 5)])[seq_len(n)]
}

region_colours <- function(colours, given) {
  if (!is.null(given[["col"]])) return(rep_len(given[["col"]], length(colours)))
  if (!is.null(given[["color.palette"]])) return(given[["color.palette"]](length(colours)))
  grDevices::rgb(0.8 + 0.2 * t(grDevices::col2rgb(colours)) / 255)
}

call_with <- function(f, given, defaults) do.call(f, utils::modifyList(defaults, given))

# In small print above the plot.
write_note <- function(text) {
  width <- graphics::par("pin")[1] / graphics::strwidth("e", "inches", cex = 0.8)
  lines <- strwrap(text, width)
  graphics::mtext(lines, line = 0.8 * rev(seq_along(lines)) - 0.3, adj = 0, cex = 0.8)
}

draw_axis <- function(axis, side) {
  if (is.null(axis$categories)) return(graphics::Axis(axis$values, side = side, las = 1))
  graphics::axis(side, seq_along(axis$categories), short(paste(axis$categories)))
}

draw_regions <- function(model, plane, colours, given) {
  x <- plane$axes[[1]]$steps
  y <- plane$axes[[2]]$steps
  classes_of <- function(svm) matrix(as.integer(predict_matrix(svm, plane$grid)), length(x))
  call_with(graphics::image, given[!names(given) %in% c("col", "color.palette")], list(
    x = x, y = y, z = classes_of(model), breaks = seq(0, length(model$levels)) + 0.5,
    col = if (is.null(colours)) rep(NA, length(model$levels)) else colours,
    xlab = names(plane$axes)[1], ylab = names(plane$axes)[2], axes = FALSE,
    useRaster = identical(grDevices::dev.capabilities("rasterImage")$rasterImage, "yes")
  ))
  if (differs_from_baseline(model)) draw_boundaries(x, y, classes_of(model$baseline))
  for (side in 1:2) draw_axis(plane$axes[[side]], side)
  graphics::box()
}

differs_from_baseline <- function(model) {
  !is.null(model$baseline) && !identical(model$coefs, model$baseline$coefs)
}

# Each class is outlined against the later ones only, or two dashed lines would fill each other in.
draw_boundaries <- function(x, y, classes) {
  for (class in utils::head(sort(unique(c(classes))), -1)) {
    inside <- ifelse(classes < class, NA, classes == class)
    for (line in grDevices::contourLines(x, y, inside, levels = 0.5)) {
      graphics::lines(line, lty = 2, col = "grey35")
    }
  }
}

draw_rows <- function(points, marks, colours, support_symbol, data_symbol) {
  draw <- function(rows, col = colours[marks$class[rows]], ...) {
    graphics::points(points[[1]][rows], points[[2]][rows], col = col, ...)
  }
  draw(!marks$labeled & !marks$changed, pch = 16, cex = 0.6)
  draw(marks$changed, pch = 17, cex = 1.1)
  draw(marks$labeled & !marks$supports, pch = data_symbol, cex = 1.3)
  draw(marks$supports, pch = support_symbol, cex = 1.3, lwd = 3)
}

legend_width <- function(levels) {
  characters <- max(nchar(c(short(levels), "support vector"), "width"))
  0.7 * (characters + 2) * graphics::par("cin")[1]
}

short <- function(texts) ifelse(nchar(texts) > 24, paste0(substr(texts, 1, 21), "..."), texts)

draw_legend <- function(model, marks, colours, support_symbol, data_symbol) {
  as_code <- function(symbol) if (is.character(symbol)) utf8ToInt(symbol)[1] else symbol
  classes <- data.frame(text = short(model$levels), pch = 15, size = 1.5, col = colours, lty = 0)
  kinds <- data.frame(
    text = c("labeled", "support vector", "unlabeled", "changed", "plain SVM"),
    pch = c(as_code(data_symbol), as_code(support_symbol), 16, 17, NA),
    size = c(1.3, 1.3, 0.6, 1.1, 1), col = "grey20", lty = c(0, 0, 0, 0, 2)
  )
  shown <- c(
    any(marks$labeled & !marks$supports), any(marks$supports), !all(marks$labeled),
    any(marks$changed), differs_from_baseline(model)
  )
  entries <- rbind(classes[sort(model$labels), ], kinds[shown, ])
  graphics::legend(
    graphics::grconvertX(1, "npc"), graphics::grconvertY(1, "npc"), entries$text,
    pch = entries$pch, pt.cex = entries$size, col = entries$col, lty = entries$lty,
    seg.len = 1.5, cex = min(0.85, 18 / nrow(entries)), bty = "n", xpd = NA
  )
}
