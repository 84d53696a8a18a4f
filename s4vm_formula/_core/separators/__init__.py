"""Step 2: the candidate separators of the unlabeled rows."""
