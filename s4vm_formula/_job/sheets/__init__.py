"""The spreadsheets that people fill in: writing them, and reading them back."""
