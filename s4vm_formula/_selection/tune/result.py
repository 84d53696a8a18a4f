"""What `tune` returns, printed as e1071 prints it."""

import textwrap
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..._base.arrays import Ints
from ..._model.model import S4VM

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class _Text(str):
    """Shown at a prompt as it prints."""

    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True, eq=False, repr=False)
class Tuning:
    """The result of a grid search.

    Attributes:
        best_parameters: The setting with the least error; of several, the first.
        best_performance: Its error.
        best_model: That setting fitted to all rows, unless `tune_control(best_model=False)`.
        performances: A row for each setting: its parameters, `error`, `dispersion`, and the
            `baseline_error` of the plain SVM. If any setting failed, `failure` says why.
        sampling: How the labeled rows were split, in words.
        train_ind: For each split, the positions in the data of the labeled rows it trained on.
        n_omitted: Labeled rows that were left out for a missing predictor.
    """

    best_parameters: dict[str, Any]
    best_performance: float
    best_model: S4VM | None
    performances: pd.DataFrame | None
    sampling: str
    train_ind: list[Ints]
    n_omitted: int

    def summary(self) -> str:
        """The printed result, and the table of all settings."""
        if self.performances is None:
            return _Text(repr(self))
        table = self.performances.drop(columns="failure", errors="ignore")
        text = table.to_string(float_format="{:.4g}".format)
        return _Text(f"{self!r}\n\n- Detailed performance results:\n{text}")

    def plot(self, *parameters: str, ax: "Axes | None" = None) -> "Axes":
        """The error as a curve over one parameter, or as a cell for each setting of two.

        Args:
            parameters: The names for x and y; by default the first two that vary. Each point
                shows the least error over the other parameters.
            ax: Where to draw; by default a new figure.
        """
        from .plot import plot_performances

        tuned = list(self.best_parameters)
        if self.performances is None or not tuned:
            raise ValueError("There is nothing to plot without `ranges` and `performances=True`.")
        varying = [name for name in tuned if self.performances[name].map(str).nunique() > 1]
        names = list(parameters) or (varying or tuned)[:2]
        if len(names) > 2 or len(set(names) & set(tuned)) < len(names):
            raise ValueError(f"`plot` takes one or two of the tuned names {tuned}, not {names}.")
        others = [name for name in varying if name not in names]
        return plot_performances(self.performances, names, others, ax)

    def __repr__(self) -> str:
        if not self.best_parameters:
            return f"Error estimation of 's4vm' using {self.sampling}: {self.best_performance:.4g}"
        best = ", ".join(f"{name}={value!r}" for name, value in self.best_parameters.items())
        lines = [
            f"sampling method: {self.sampling}",
            f"best parameters: {best}",
            f"best performance: {self.best_performance:.4g}",
            *self._remarks(),
        ]
        bullets = (textwrap.fill(f"- {line}", 88, subsequent_indent="  ") for line in lines)
        return "\n\n".join(["Parameter tuning of 's4vm':", *bullets])

    def _remarks(self) -> list[str]:
        table, remarks = self.performances, []
        if self.n_omitted:
            remarks.append(f"labeled rows left out for a missing predictor: {self.n_omitted:,}")
        if table is None:
            return remarks
        if (n_tied := (table["error"] == self.best_performance).sum()) > 1:
            remarks.append(f"{n_tied} settings tie for the least error; the first was taken.")
        if "failure" in table:
            for message, rows in table.groupby("failure", sort=False):
                remarks.append(f"{len(rows)} of {len(table)} settings failed: {message}")
        return remarks
