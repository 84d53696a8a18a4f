"""Accuracy, safety and speed, measured. docs/benchmarks.md has the commands and the results."""
