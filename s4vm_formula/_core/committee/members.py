"""Who sits on the committee."""

SEARCH, OWN_KERNEL = "low-density search", "model's kernel"

# What each member finds, in a summary's words, and its weight before the labels are seen.
MEMBERS: dict[str, tuple[str, float]] = {
    SEARCH: ("a gap in which few rows lie", 1.6),
    OWN_KERNEL: ("the model's own kernel", 0.5),
    "whitened linear": ("a flat boundary", 1.5),
    "first axes": ("the directions in which the rows spread most", 1),
    "whitened radial": ("a curved boundary", 1),
    "city block": ("a curved boundary", 1),
    "shells": ("the distance from the center", 1),
    "steps": ("thresholds on single columns", 1.5),
    "graph": ("chains of close neighbours", 0.6),
    "raw graph": ("chains of close neighbours", 1),
    "weighted columns": ("some columns more than others", 1),
    "chosen columns": ("a few of the columns", 1),
    "mixed columns": ("combinations of the columns", 1),
}
