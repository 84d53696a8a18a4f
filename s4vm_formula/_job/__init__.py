"""A labeling job: its folder, its sheets and its rules, on IDs and arrays, for Python and R."""
