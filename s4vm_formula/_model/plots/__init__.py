"""Pictures. Import these modules inside a `plot` method, so that fits never load matplotlib."""
