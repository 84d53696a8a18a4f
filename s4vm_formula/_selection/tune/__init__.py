"""`tune`: many settings, compared on the same splits."""
