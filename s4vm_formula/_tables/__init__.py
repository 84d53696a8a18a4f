"""From formulas and data frames to arrays."""
