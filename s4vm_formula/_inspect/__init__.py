"""What a model relies on, and how two classifications agree."""
