"""Why `predict` gives a row its label. Start at `reasons.py`."""
