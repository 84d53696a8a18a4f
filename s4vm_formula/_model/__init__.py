"""`s4vm()` and the model that it returns, with its summary, plots and files."""
