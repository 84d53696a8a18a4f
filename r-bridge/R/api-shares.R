#' The classes' shares in each group of rows
#'
#' As `shares` of an [audit()], within each month, region or other group. A share starts from the
#' inferred labels of all of the group's rows, and is corrected by the errors that the audit found
#' there. Each interval rests on the group's own audited rows, so a group with few has wide ones.
#'
#' @param x A result of [audit()] or of a job's `audit()`; for `plot()`, one of `shares.by()`.
#' @param groups A column of the audited table, with a value for each of its rows. The rows where
#'   it is missing are the last group.
#' @param ... For `plot()`, graphical parameters.
#' @return A data frame with a row for each `group` and `class`:
#' \item{estimate, low, high}{The class's true share of the group's rows that got an inferred
#'   label, with a 95% interval.}
#' \item{n.rows, n.audited}{How many such rows the group has, and how many were checked.}
#' @examplesIf interactive() || s4vm_ready()
#' few <- iris
#' few$Species[-c(1:5, 51:55, 101:105)] <- NA
#' model <- s4vm(Species ~ ., data = few)
#' checked <- audit.rows(model, few, n = 80)
#' checked$label <- iris$Species[checked$row]
#' shares <- shares.by(audit(model, few, checked), cut(few$Sepal.Length, 3))
#' shares
#' plot(shares)
#' @export shares.by
shares.by <- function(x, groups) {
  rows <- rows_of_audit(x)
  if (!is.atomic(groups) || !is.null(dim(groups)) || length(groups) != rows$n) {
    fail("`groups` must be a column, with a value for each of the table's ", rows$n, " rows.")
  }
  groups <- unname(groups[rows$positions])
  distinct <- sort(unique(groups), na.last = TRUE)
  found <- ask_about_audit("shares_by", x, groups = match(groups, distinct))
  found$group <- distinct[found$group]
  found$class <- factor(found$class, rownames(x$shares))
  structure(data.frame(found), class = c("s4vm_shares", "data.frame"))
}

#' @rdname shares.by
#' @export
plot.s4vm_shares <- function(x, ...) {
  groups <- unique(x$group)
  classes <- droplevels(x$class)
  code <- as.integer(classes)
  at <- match(x$group, groups) + 0.6 * ((code - 0.5) / nlevels(classes) - 0.5)
  colours <- class_colours(nlevels(classes))
  shapes <- rep_len(c(16, 15, 17, 18), nlevels(classes))
  names <- short(levels(classes))
  before <- graphics::par(mar = replace(graphics::par("mar"), 4, 3 + 0.4 * max(nchar(names))))
  on.exit(graphics::par(before))
  call_with(graphics::plot, list(...), list(
    x = at, y = x$estimate, col = colours[code], pch = shapes[code], xaxt = "n", las = 1,
    xlim = c(0.5, length(groups) + 0.5), ylim = c(0, max(x$high)), xlab = "",
    ylab = "share of the group's rows"
  ))
  graphics::segments(at, x$low, at, x$high, col = colours[code])
  draw_axis(list(categories = replace(paste(groups), is.na(groups), "missing")), 1)
  graphics::legend(
    "topleft", names, col = colours, pch = shapes, inset = c(1, 0), xpd = TRUE, bty = "n", cex = 0.8
  )
  write_note("Each class's true share, with its 95% interval.")
  invisible(x)
}
