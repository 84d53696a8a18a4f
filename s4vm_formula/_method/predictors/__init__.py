"""What answers for new rows: one SVM, or the committee. `interface.py` says what both offer."""
