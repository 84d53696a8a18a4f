"""The kernel that the search uses, learned from labeled and unlabeled rows together."""
