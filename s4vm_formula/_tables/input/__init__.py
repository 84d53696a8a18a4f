"""The first stage: whatever holds the caller's rows becomes a `Table`, and is read by columns.

`sources` takes the arguments and `table` wraps each container (with `containers`, `frames`,
`lazy_frames` and `r_objects`). `columns` reads one column (with `times` and `vectors`). `rows`
chooses the rows of a fit, and `given_rows` records what became of each. `headers`, `text_kinds`,
`misreads` and `lost_rows` notice what the caller cannot have meant, and `faults` gathers errors.
"""
