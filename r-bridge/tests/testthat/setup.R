# A fit without `random.state` draws its seed from R, so this makes every run the same.
set.seed(1)
