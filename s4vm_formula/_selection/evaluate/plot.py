"""What the S4VM gained over the plain SVM for each number of labels, against no gain at all."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..._base.plot_style import BLUE, GREY, axes_or_new, tick_at, write_notes
from ..._fitting.fit import baseline_title

_LEAST_REACH = 2.0  # points; a closer view would make a trifle look like a finding


def plot_gains(table: pd.DataFrame, score: str, has_guesses: bool, ax: Axes | None) -> Axes:
    ax, places = axes_or_new(ax), np.arange(len(table), dtype=float)
    arms = table[["low", "high"]].sub(table["gain"], axis=0).abs().T
    reach = max(_LEAST_REACH, table[["low", "high"]].abs().to_numpy().max())
    ax.errorbar(places, table["gain"], arms, fmt="o", color=BLUE, capsize=5)
    ax.axhline(0, color=GREY, linewidth=1, zorder=1)
    name = "guesses" if has_guesses else "SVM"
    for place, row in enumerate(table.itertuples()):
        text = f"{row.effect}\n{row.gain:+.2f}\n{name} {row.svm:.1f}%\nS4VM {row.s4vm:.1f}%"
        ax.text(place, 1.55 * reach, text, ha="center", va="top", size=min(10, 60 / len(table)))
    tick_at(ax, "x", places, list(table["n_labeled"]))
    ax.set(xlim=(-0.5, len(table) - 0.5), ylim=(-1.1 * reach, 1.6 * reach))
    baseline = baseline_title(has_guesses)
    ax.set(xlabel="labeled rows", ylabel=f"gain in {score} over {baseline} (points)")
    write_notes(
        ax, ["Mean gain with its 95% interval. The S4VM is better where it is all above zero."]
    )
    return ax
