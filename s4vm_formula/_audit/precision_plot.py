"""An audit: how right the surest rows were, as ever more of them are accepted."""

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from .._base.arrays import Floats
from .._base.plot_style import BLUE, GREEN, GREY, axes_or_new, write_notes


def plot_precision(
    shares: Floats, found: Floats, precision: float, accepted: float, ax: Axes | None
) -> Axes:
    ax = axes_or_new(ax)
    ax.step(shares, found, where="post", color=BLUE)
    ax.axhline(precision, color=GREY, linestyle="--", linewidth=1)
    ax.axvspan(0, accepted, color=GREEN, alpha=0.15, linewidth=0)
    ax.set(xlim=(0, 1), xlabel="rows accepted, surest first", ylabel="precision in the audit")
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_formatter(PercentFormatter(1))
    write_notes(
        ax, [f"Shaded: the {accepted:.0%} of the rows that can be accepted at the dashed line."]
    )
    return ax
