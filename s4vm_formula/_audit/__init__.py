"""How right the labels are, by a random sample that a person has checked."""
