"""What to label, what to doubt, and what the model relies on."""
