"""Fits of arrays, whole and in folds, and their scores."""
