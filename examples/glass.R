# The Glass data with most labels hidden: fit, read the summary, plot, and see if it helped.
# Needs the packages s4vm and mlbench; docs/r.md says how to install them.

library(s4vm)
data(Glass, package = "mlbench")

set.seed(1)
labeled <- unlist(lapply(split(seq_len(nrow(Glass)), Glass$Type), sample, 4))
few <- Glass
few$Type[-labeled] <- NA

model <- s4vm(Type ~ ., data = few)
print(summary(model))
print(table(given = model$transduction, true = Glass$Type[-labeled]))

png("glass.png", width = 900, height = 600, res = 110)
plot(model, few, Mg ~ Al)
invisible(dev.off())

# One draw of labels proves little, so compare with the plain SVM over several.
print(evaluate(Type ~ ., data = Glass, n.labeled = 24, repeats = 10))
