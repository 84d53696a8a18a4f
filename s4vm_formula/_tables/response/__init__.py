"""The response, its classes, weights and groups."""
