"""The tuning errors: a curve for one parameter, a map for two."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable

from ..._core.arrays import Floats, Ints
from .style import BLUE, GREY, ORANGE, axes_or_new, grows_by_factors, tick_at

_BEST: dict[str, Any] = {
    "marker": "*",
    "markersize": 16,
    "color": ORANGE,
    "markeredgecolor": "black",
    "linestyle": "none",
    "clip_on": False,
    "zorder": 4,
    "label": "best",
}


@dataclass(frozen=True, eq=False)
class _Parameter:
    """Its distinct values along an axis. `codes` says which one each setting has."""

    name: str
    codes: Ints
    positions: Floats
    labels: list[str]
    continuous: bool

    @classmethod
    def read(cls, values: "pd.Series[Any]", continuous: bool) -> "_Parameter":
        numeric = _is_numeric(values)
        codes, distinct = pd.factorize(values if numeric else values.map(str), sort=numeric)
        labels = [f"{value:.3g}" if isinstance(value, float) else str(value) for value in distinct]
        positions = np.asarray(distinct if continuous else range(len(distinct)), dtype=float)
        return cls(str(values.name), codes, positions, labels, continuous)

    def mark(self, ax: Axes, which: str) -> None:
        logarithmic = self.continuous and grows_by_factors(self.positions)
        ax.set(**{f"{which}scale": "log" if logarithmic else "linear", f"{which}label": self.name})
        tick_at(ax, which, self.positions, self.labels)


def plot_performances(table: pd.DataFrame, names: Sequence[str], ax: Axes | None) -> Axes:
    """Each point shows the best of the settings that share its values of `names`."""
    ax = axes_or_new(ax)
    ranked = table.sort_values("error", kind="stable")
    leaders = ranked.index[~ranked[list(names)].map(str).duplicated()]
    shown = table.loc[leaders].sort_index()
    best = int(np.flatnonzero(shown.index == leaders[0])[0])
    (_draw_curve if len(names) == 1 else _draw_map)(ax, shown, names, best)
    return ax


def _draw_curve(ax: Axes, table: pd.DataFrame, names: Sequence[str], best: int) -> None:
    x = _Parameter.read(table[names[0]], _is_numeric(table[names[0]]))
    rows, line = table.iloc[np.argsort(x.codes)], x.continuous
    x.mark(ax, "x")
    ax.errorbar(
        x.positions,
        rows["error"],
        yerr=rows["dispersion"].fillna(0).abs(),
        fmt="o-" if line else "o",
        color=BLUE,
        elinewidth=0.8,
        label="S4VM, with its dispersion",
    )
    ax.plot(
        x.positions,
        rows["baseline_error"],
        "s--" if line else "s",
        color=GREY,
        markersize=9,
        fillstyle="none",
        label="SVM, labeled rows only",
    )
    ax.plot(x.positions[x.codes[best]], table["error"].iloc[best], **_BEST)
    ax.set_ylabel("error")
    ax.margins(x=0.05 if line else 0.3)
    ax.grid(alpha=0.25)
    ax.legend(frameon=False)


def _draw_map(ax: Axes, table: pd.DataFrame, names: Sequence[str], best: int) -> None:
    """Contours where they can be interpolated; otherwise a cell for each setting."""
    sizes = [table[name].map(str).nunique() for name in names]
    complete = np.isfinite(table["error"]).sum() == np.prod(sizes) and min(sizes) > 1
    smooth = complete and table["error"].nunique() > 1 and all(_is_numeric(table[n]) for n in names)
    # Evenly spaced, since Matplotlib would interpolate linearly even on logarithmic axes.
    x, y = (_Parameter.read(table[name], continuous=False) for name in names)
    errors = np.full(sizes[::-1], np.nan)
    errors[y.codes, x.codes] = table["error"]
    x.mark(ax, "x")
    y.mark(ax, "y")
    colours: ScalarMappable
    if smooth:
        colours = ax.contourf(x.positions, y.positions, errors, levels=20, cmap="viridis")
        ax.plot(x.positions[x.codes], y.positions[y.codes], ".", color="white", markersize=4)
    else:
        colours = ax.imshow(errors, origin="lower", aspect="auto", cmap="viridis")
    ax.plot(x.positions[x.codes[best]], y.positions[y.codes[best]], **_BEST)
    ax.figure.colorbar(colours, ax=ax, label="error (the star marks the least)")


def _is_numeric(values: "pd.Series[Any]") -> bool:
    return values.dtype.kind in "iuf" and bool(values.notna().all())
