library(testthat)
library(s4vm)

# A check must download nothing, so a machine with no Python runs the tests that need none. The
# project's own checks set NOT_CRAN, and so fail there.
runs_all <- identical(Sys.getenv("NOT_CRAN"), "true") || s4vm_ready()
test_check("s4vm", filter = if (!runs_all) "without-python")
