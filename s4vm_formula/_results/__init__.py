"""The fitted model, its summary, its plots and its files."""
