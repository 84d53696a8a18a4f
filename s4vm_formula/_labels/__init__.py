"""Which rows to label, which labels to doubt, and the table of all labels."""
