"""The tuning errors: a curve for one parameter, a cell for each setting of two."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from ..._base.arrays import Ints
from ..._base.plot_style import BLUE, GREY, ORANGE, axes_or_new, tick_at, write_notes

_MOST_WRITTEN = 12  # cells along an axis; in more, the numbers would not fit


def plot_performances(
    table: pd.DataFrame, names: Sequence[str], others: Sequence[str], ax: Axes | None
) -> Axes:
    """Of the settings that share their values of `names`, the best is shown."""
    ax = axes_or_new(ax)
    ranked = table.sort_values("error", kind="stable")
    leaders = ranked[~ranked[list(names)].map(str).duplicated()]  # the best of all comes first
    notes = [f"Each is the least error over {', '.join(others)}."] if others else []
    if len(names) == 1:
        _draw_curve(ax, leaders, leaders[names[0]])
    else:
        x, y = (_lay_out(ax, which, leaders[name]) for which, name in zip("xy", names, strict=True))
        _draw_cells(ax, leaders, x, y)
        notes.insert(0, "The error of each setting: paler is better, and the best is framed.")
    write_notes(ax, notes)
    return ax


def _lay_out(ax: Axes, which: str, values: "pd.Series[Any]", to_scale: bool = False) -> Any:
    """Tick the axis `which`, and return each value's place on it.

    Numbers rise, evenly spaced unless `to_scale`. Other values keep the order given.
    """
    keys = values if _is_numeric(values) else values.map(str)
    distinct = pd.Index((keys.sort_values() if _is_numeric(keys) else keys.sort_index()).unique())
    labels = [f"{value:.4g}" if isinstance(value, float) else str(value) for value in distinct]
    places = np.asarray(distinct if to_scale else range(len(distinct)))
    if to_scale and places[0] > 0 and np.median(places) < 0.8 * places.mean():
        ax.set_xscale("log")  # most values lie at the low end
    tick_at(ax, which, places, labels)
    ax.set(**{f"{which}label": values.name})
    return places[distinct.get_indexer(pd.Index(keys))]


def _draw_curve(ax: Axes, table: pd.DataFrame, values: "pd.Series[Any]") -> None:
    x = _lay_out(ax, "x", values, to_scale=_is_numeric(values))
    rows, places = table.iloc[np.argsort(x)], np.sort(x)
    solid, dashed = ("o-", "s--") if _is_numeric(values) else ("o", "s")
    spread, label = rows["dispersion"].fillna(0).abs(), "S4VM, with its dispersion"
    ax.errorbar(places, rows["error"], spread, fmt=solid, color=BLUE, elinewidth=0.8, label=label)
    label = "SVM, labeled rows only"
    ax.plot(places, rows["baseline_error"], dashed, color=GREY, ms=9, mfc="none", label=label)
    ax.plot(x[0], table["error"].iloc[0], "*", color=ORANGE, ms=16, mec="k", zorder=4, label="best")
    ax.set(ylabel="error", xmargin=0.1)
    ax.grid(alpha=0.25)
    ax.legend(frameon=False)


def _draw_cells(ax: Axes, table: pd.DataFrame, x: Ints, y: Ints) -> None:
    errors = np.full((y.max() + 1, x.max() + 1), np.nan)
    errors[y, x] = table["error"]
    image = ax.imshow(errors, origin="lower", aspect="auto", cmap="Blues", interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label="error")
    ax.set_facecolor("darkgrey")  # behind failed settings, which must not look pale and good
    corner = x[0] - 0.5, y[0] - 0.5
    ax.add_patch(Rectangle(corner, 1, 1, fill=False, color=ORANGE, lw=3, clip_on=False, zorder=3))
    if max(errors.shape) <= _MOST_WRITTEN:
        for across, up, error in zip(x, y, table["error"], strict=True):
            text = "failed" if np.isnan(error) else f"{error:.3g}"
            colour = "white" if np.asarray(image.norm(error)) > 0.6 else "black"
            ax.text(across, up, text, color=colour, ha="center", va="center", fontsize="small")


def _is_numeric(values: "pd.Series[Any]") -> bool:
    return values.dtype.kind in "iuf" and bool(values.notna().all())
