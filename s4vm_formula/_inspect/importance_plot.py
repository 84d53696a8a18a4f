"""The variables that a model relies on, as bars."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .._base.plot_style import BLUE, GREY, axes_or_new, tick_at, write_notes


def plot_importance(table: pd.DataFrame, measure: str, ax: Axes | None) -> Axes:
    ax, places = axes_or_new(ax), -np.arange(len(table), dtype=float)
    ax.barh(places, table["importance"], xerr=table["deviation"], color=BLUE, ecolor=GREY)
    ax.axvline(0, color=GREY, lw=0.8)
    tick_at(ax, "y", places, list(table.index))
    ax.set_xlabel("importance, with its deviation over the shuffles")
    write_notes(ax, [measure])
    return ax
