"""Example data, and a way to make any labeled table semi-supervised."""

from ._glass import load_glass
from ._hiding import hide_labels

__all__ = ["hide_labels", "load_glass"]
