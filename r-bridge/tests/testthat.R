library(testthat)
library(s4vm)

test_check("s4vm")
