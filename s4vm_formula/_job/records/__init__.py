"""The job's own files, which outlast its sheets."""
