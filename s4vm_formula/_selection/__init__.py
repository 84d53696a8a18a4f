"""Comparing fits on labels that they did not see."""
