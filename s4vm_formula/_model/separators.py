"""The separators as the user sees them, and the paper's other ways of choosing among them."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._base.arrays import Ints
from .._base.messages import count
from .._fitting.fit import Fit
from .._method import outcome
from .._method.safe.gain import Gain
from .._tables.input.containers import without_mask

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Separators:
    """The plausible labelings of the unlabeled rows, the lowest objective first.

    Attributes:
        objective: Each one's objective: lower is a wider, emptier margin. With guesses it is NaN.
        weight: Each one's share of 1. With the committee, which is the default, a separator is a
            member's labeling, and this is how much the left-out labels trust that member. With the
            published search, these are the duals of the linear program: who limits the gain.
    """

    def __init__(
        self,
        labelings: outcome.Labelings,
        fit: Fit,
        level_names: tuple[str, ...],
        as_series: "Callable[[Ints], pd.Series[Any]]",
    ) -> None:
        self._codes, self._fit = labelings.labels, fit
        self._level_names, self._as_series = level_names, as_series
        self.objective = pd.Series(labelings.objective, name="objective", copy=True)
        self.weight = pd.Series(labelings.weight, name="weight", copy=True)

    def __len__(self) -> int:
        return int(self._codes.shape[1])

    def __repr__(self) -> str:
        title = f"{count(len(self), 'separator')} of {count(len(self._codes), 'unlabeled row')}"
        return f"{title}\n{pd.concat([self.objective, self.weight], axis=1)}"

    @cached_property
    def labels(self) -> pd.DataFrame:
        """The class of each unlabeled row (rows) under each separator (columns)."""
        columns = [self._as_series(codes) for codes in self._codes.T]
        return pd.DataFrame(dict(enumerate(c.array for c in columns)), index=columns[0].index)

    def best(self) -> "pd.Series[Any]":
        """The labels of the separator with the lowest objective. They carry no guarantee."""
        return self._as_series(self._codes[:, 0])

    def vote(self) -> "pd.Series[Any]":
        """Each row's commonest label, or in a tie the better separator's. No guarantee."""
        support = [(self._codes == codes[:, None]).sum(axis=1) for codes in self._codes.T]
        winners = np.argmax(support, axis=0)
        return self._as_series(self._codes[np.arange(len(winners)), winners])

    def weighted(self, prior: ArrayLike) -> "pd.Series[Any]":
        """The labels with the greatest expected gain (Eq. 7). They carry no guarantee.

        Args:
            prior: For each separator, how likely it is to be the truth.
        """
        weights = np.asarray(without_mask(prior), dtype=np.float64)
        if weights.shape != (len(self),) or (weights < 0).any() or not 0 < weights.sum() < np.inf:
            raise ValueError(
                f"`prior` must be {count(len(self), 'weight')}, none negative and not all zero."
            )
        baseline, options = self._fit.baseline.transduction, self._fit.options
        gain = Gain(baseline, self._codes, options.risk_aversion, options.is_balanced)
        return self._as_series(gain.best_on_average(weights))

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """A strip of each one's labels, beneath the plain SVM's and the safe labels."""
        from .plots.separators import plot_separators

        baseline = self._fit.baseline_title.removeprefix("the ")
        names = [baseline, "S4VM", *(f"separator {number}" for number in range(len(self)))]
        labelings = np.column_stack(
            [self._fit.baseline.transduction, self._fit.transduction, self._codes]
        )
        return plot_separators(labelings, names, self._level_names, ax)
