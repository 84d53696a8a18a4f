test_that("Python's errors arrive as R conditions, in R's names and without a traceback", {
  message_for <- function(...) {
    conditionMessage(expect_error(s4vm(Species ~ ., iris, ...), class = "s4vm_error"))
  }
  expect_equal(
    message_for(cost.unlabeled = -1),
    "`cost.unlabeled` must be a positive number, or \"auto\", not -1."
  )
  expect_equal(message_for(n.start = 5), "There is no argument `n.start`. Did you mean `n.starts`?")
  expect_equal(message_for(cost = 1:2), "`cost` must be a positive number, not c(1, 2).")
  expect_equal(message_for(cost = TRUE), "`cost` must be a positive number, not TRUE.")
  expect_equal(message_for(shrinking = 2), "`shrinking` must be TRUE or FALSE, not 2.")
  expect_match(message_for(type = "nu"), "`type` must be one of")
  expect_match(message_for(class.prior = c(rose = 1)), "`class.prior` names 'rose'")
  expect_match(message_for(gamma = NA), "`gamma` must be .* not NA")
  expect_match(message_for(3), "must be named")
})

test_that("an interrupt stops a long fit and leaves R usable, with its sockets and OpenSSL", {
  skip_on_os("windows")
  r <- start_r(quote({
    rows <- data.frame(matrix(rnorm(25000), 2500), y = gl(5, 1, 2500))
    rows$y[-(1:20)] <- NA
    ended <- tryCatch(
      s4vm(y ~ ., rows, n.starts = 10000, cost.unlabeled = 10, n.jobs = 1, progress = TRUE),
      interrupt = function(condition) "interrupted"
    )
    close(serverSocket(0))
    cat("\ncurl:", nzchar(libcurlVersion()), "ssl:", reticulate::import("ssl")$OPENSSL_VERSION)
    cat("\nended:", ended, "then:", s4vm(Species ~ ., iris)$nclasses, "\n")
  }))
  withr::defer(r$kill())
  read_until(r, "%|")  # a progress bar: Python is at work
  Sys.sleep(2)
  r$interrupt()
  output <- read_until(r, "then: 3")
  expect_match(output, "curl: TRUE ssl: OpenSSL.*ended: interrupted then: 3", useBytes = TRUE)
  r$wait(60 * 1000)
  expect_equal(r$get_exit_status(), 0)
})

test_that("a Python side of another version is refused", {
  expect_error(connect(identity, protocol + 1), "does not match.*pip install")
})

test_that("after a fit, forked processes can fit too", {
  skip_on_os("windows")
  rounds <- as.integer(Sys.getenv("S4VM_FORK_ROUNDS", "4"))
  r <- start_r(bquote({
    few <- iris
    few$Species[-c(1:3, 51:53, 101:103)] <- NA
    n_same <- 0
    for (round in seq_len(.(rounds))) for (balance in list("auto", 0.1)) {
      fit <- function(...) {
        s4vm(Species ~ ., few, balance = balance, n.starts = 5, n.jobs = 2, random.state = 1)$rho
      }
      n_same <- n_same + identical(list(fit())[c(1, 1)], parallel::mclapply(1:2, fit, mc.cores = 2))
    }
    cat("same:", n_same, "done\n")
  }))
  withr::defer(r$kill_tree())
  expect_match(read_until(r, "done"), paste("same:", 2 * rounds, "done"))
})
