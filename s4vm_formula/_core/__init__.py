"""The method, on arrays only."""
