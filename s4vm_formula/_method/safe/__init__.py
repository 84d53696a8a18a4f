"""Steps 3 and 4: from the separators' labelings to the safe labels."""
