"""Models on disk: our own format, and libsvm's."""
