"""R's requests, and models on their way to and from R."""
