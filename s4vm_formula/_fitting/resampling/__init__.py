"""Folds and splits of the labeled rows."""
