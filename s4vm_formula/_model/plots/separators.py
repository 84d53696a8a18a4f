"""The separators side by side: the class that each one gives to each unlabeled row."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from ..._base.arrays import Ints
from ..._base.plot_style import axes_or_new, class_colours, side_legend, tick_at, write_notes

_MOST_ROWS = 600  # about one for each pixel


def plot_separators(
    labelings: Ints, names: Sequence[str], class_names: Sequence[str], ax: Axes | None
) -> Axes:
    """`labelings` is unlabeled rows by `names`."""
    ax = axes_or_new(ax)
    n_rows = len(labelings)
    sample = np.random.default_rng(0).permutation(n_rows)[:_MOST_ROWS]
    shown = labelings[sample]
    # Sorted by the first labeling, then the second..., so that rows treated alike form blocks.
    shown = shown[np.lexsort(shown.T[::-1])]
    colours = class_colours(len(class_names))
    extent = (0, n_rows, len(names) - 0.5, -0.5)
    ax.imshow(colours[shown.T], aspect="auto", interpolation="nearest", extent=extent)
    ax.hlines(np.arange(len(names) - 1) + 0.5, 0, n_rows, "white", lw=min(2, 30 / len(names)))
    tick_at(ax, "y", np.arange(len(names), dtype=float), names)
    ax.set_xlabel("unlabeled rows, sorted by the classes they are given")
    if len(shown) < n_rows:
        write_notes(ax, [f"A random {len(shown):,} of the {n_rows:,} rows."])
    side_legend(ax, [(Patch(color=colours[code]), class_names[code]) for code in np.unique(shown)])
    return ax
