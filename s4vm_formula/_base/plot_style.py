"""What the plots share: colours, markers, legends, and users' text kept as text."""

import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from .arrays import Floats

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW = _PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7"),
    *("#56B4E9", "#D55E00", "#F0E442"),
)
GREY = "#555555"

Entry = tuple[Artist, object]  # of a legend: a picture and its text

_SHAPES = "os^DvP<>"
_LEGEND_ROWS = 22
_MOST_CLASSES_NAMED = 36  # with the other entries, they fill two columns
_BESIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1.02), "fontsize": "small"}
_LONGEST_TEXT = 40


def axes_or_new(ax: Axes | None) -> Axes:
    return plt.subplots(figsize=(8, 5), layout="constrained")[1] if ax is None else ax


def class_colours(n_classes: int) -> Floats:
    """RGB rows: the palette, then darker and lighter shades of it."""
    pure = to_rgba_array(list(_PALETTE))[:, :3]
    shades = np.vstack([pure, 0.6 * pure, 0.5 + 0.5 * pure, 0.3 * pure])
    return np.asarray(shades[np.arange(n_classes) % len(shades)])


def class_shape(code: int) -> str:
    return _SHAPES[code % len(_SHAPES)]


def as_label(text: object) -> str:
    """Short enough to leave room for the picture, and never read as mathtext."""
    text = str(text)
    text = text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…"
    return text.replace("$", r"\$")


def symbol(**style: Any) -> Line2D:
    """A legend entry's picture."""
    return Line2D([], [], **{"linestyle": "none", **style})


def side_legend(ax: Axes, classes: Sequence[Entry], others: Sequence[Entry] = ()) -> None:
    """To the right of the picture. Of very many `classes`, the later ones are only counted."""
    entries = list(classes[:_MOST_CLASSES_NAMED])
    if n_more := len(classes) - len(entries):
        entries.append((symbol(), f"and {n_more:,} more"))
    entries += others
    # Matplotlib drops labels that start with "_", so the texts are filled in afterwards.
    handles, columns = [handle for handle, _ in entries], -(-len(entries) // _LEGEND_ROWS)
    legend = ax.legend(handles, [" "] * len(entries), ncols=columns, frameon=False, **_BESIDE)
    for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
        text.set_text(as_label(label))


def write_notes(ax: Axes, notes: Sequence[str]) -> None:
    lines = (line for note in notes for line in textwrap.wrap(note, 80))
    ax.set_title("\n".join(lines), loc="left", fontsize="small", color=GREY)


def tick_at(ax: Axes, which: str, positions: Floats, labels: Sequence[str]) -> None:
    """Ticks at `positions` alone, thinned to as many as can be read."""
    axis = ax.xaxis if which == "x" else ax.yaxis
    step = -(-len(labels) // (12 if which == "x" else 24))
    shown = [as_label(label) for label in labels[::step]]
    crowded = which == "x" and len(shown) * max(map(len, shown)) > 60
    slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if crowded else {}
    axis.set_ticks(positions[::step], shown, **slant)
    axis.set_minor_locator(NullLocator())
