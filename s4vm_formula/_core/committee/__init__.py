"""Experts that each see the rows in their own way, weighted by how they do on left-out labels."""
