"""An audit: each class's true share in each group of rows."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from .._base.plot_style import (
    axes_or_new,
    class_colours,
    class_shape,
    side_legend,
    tick_at,
    write_notes,
)

_SPREAD = 0.6  # how much of the way to the next group the classes take up


def plot_shares(table: pd.DataFrame, ax: Axes | None) -> Axes:
    ax = axes_or_new(ax)
    positions, groups = pd.factorize(table["group"], use_na_sentinel=False)
    codes, classes = pd.factorize(table["class"])
    entries = []
    for code, colour in enumerate(class_colours(len(classes))):
        rows = table[codes == code]
        x = positions[codes == code] + _SPREAD * ((code + 0.5) / len(classes) - 0.5)
        ax.vlines(x, rows["low"], rows["high"], color=colour)
        (points,) = ax.plot(x, rows["estimate"], class_shape(code), color=colour, clip_on=False)
        entries.append((points, classes[code]))
    names = groups.astype(str).where(groups.notna(), "missing").tolist()
    tick_at(ax, "x", np.arange(len(groups), dtype=float), names)
    ax.set(xlim=(-0.5, len(groups) - 0.5), ylim=(0, None), ylabel="share of the group's rows")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    side_legend(ax, entries)
    write_notes(ax, ["Each class's true share, with its 95% interval."])
    return ax
