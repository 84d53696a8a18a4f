"""Accuracy against the number of labels, for the SVM and the S4VM."""

import pandas as pd
from matplotlib.axes import Axes

from .style import BLUE, GREY, axes_or_new, grows_by_factors, tick_at


def plot_learning_curve(table: pd.DataFrame, ax: Axes | None) -> Axes:
    ax = axes_or_new(ax)
    sizes = table["n_labeled"].to_numpy()
    ax.plot(
        sizes, table["svm"], "s--", color=GREY, fillstyle="none", label="SVM, labeled rows only"
    )
    # The draws are paired, so the bars show the gain's interval, not each accuracy's own.
    ax.errorbar(
        sizes,
        table["s4vm"],
        yerr=(table["high"] - table["low"]) / 2,
        fmt="o-",
        color=BLUE,
        capsize=4,
        label="S4VM, with the 95% interval of its gain",
    )
    for size, top, gain in zip(sizes, table["svm"] + table["high"], table["gain"], strict=True):
        ax.annotate(
            f"{gain:+.1f}", (size, top), (0, 6), textcoords="offset points", ha="center", color=BLUE
        )
    if grows_by_factors(sizes):
        ax.set_xscale("log")
    tick_at(ax, "x", sizes, [str(size) for size in sizes])
    ax.margins(x=0.08, y=0.12)
    ax.set(xlabel="labeled rows", ylabel="accuracy on the hidden labels (%)")
    ax.grid(alpha=0.25)
    ax.legend(frameon=False)
    return ax
