"""What a fit says of rows that it did not see, in a form that folds and trials can compare."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._base.arrays import Floats, Ints, Matrix
from .._base.blocks import blocks
from .._method.svm.machine import class_pairs, pairs_of
from .fit import Fit
from .scoring.calibration import Calibration

_MOST_PAIRS_KEPT = 2000  # with more, the decision values take more memory than their fit does


class _ValuesOnDemand:
    """The decision values of the rows `x`, computed for a run of rows when it is read."""

    def __init__(self, fit: Fit, x: Matrix) -> None:
        self._fit, self._x = fit, x

    def __getitem__(self, rows: slice) -> Floats:
        return self._fit.decision_values(self._x[rows])


class Predictions(NamedTuple):
    """A fold may meet the classes in another order than the whole fit does, or lack some.

    So the methods take the `labels` whose pairs are wanted. In a pair with a class that the fold
    lacks, the other class wins by `certain`.
    """

    predicted: Floats
    values: Floats | _ValuesOnDemand  # (rows, pairs of `labels`), before the `shift`
    labels: Ints
    shares: Floats | None = None  # the committee's probabilities, by class code
    shift: Floats | float = 0.0  # what is added to each pair's values

    @classmethod
    def of(cls, model: Fit, x: Matrix) -> "Predictions":
        is_kept = model.n_pairs <= _MOST_PAIRS_KEPT
        values = model.decision_values(x) if is_kept else _ValuesOnDemand(model, x)
        return cls(model.predict(x), values, model.class_codes)

    @classmethod
    def constant(cls, code: float, n_rows: int) -> "Predictions":
        return cls(np.full(n_rows, code), np.empty((n_rows, 0)), np.array([code]))

    def leveled(self, whole: "Predictions") -> "Predictions":
        """Without the last rows, and shifted so that on those it agrees on average with `whole`."""
        n_shared = len(whole.predicted)
        n_rows = len(self.predicted) - n_shared
        gaps = sum(
            (values - self.values[n_rows + rows.start : n_rows + rows.stop]).sum(axis=0)
            for rows, values in whole._values_among(self.labels, np.nan)
        )
        shares = None if self.shares is None else self.shares[:n_rows]
        return Predictions(
            self.predicted[:n_rows], self.values, self.labels, shares, gaps / n_shared
        )

    def probabilities(self, calibration: Calibration, labels: Ints, n_levels: int) -> Floats:
        """By class code: the committee's, or by the `calibration` of a fit with these `labels`."""
        if self.shares is not None:
            return self.shares
        shares = np.zeros((len(self.predicted), n_levels))
        for rows, values in self._values_among(labels, np.inf):
            shares[rows, labels] = calibration.probabilities(values, len(labels))
        return shares

    def values_of_true_class(self, true: Floats, labels: Ints, certain: float = np.nan) -> Floats:
        """Each row's decision values in the `pairs_of` its `true` class: (rows, classes - 1)."""
        pairs = pairs_of(len(labels))[_positions(true, labels)]
        runs = self._values_among(labels, certain)
        return np.vstack([np.take_along_axis(values, pairs[rows], axis=1) for rows, values in runs])

    def _values_among(self, labels: Ints, certain: float) -> Iterator[tuple[slice, Floats]]:
        """Runs of rows, each with its decision values for the pairs of these `labels`."""
        first, second = _positions(labels, self.labels)[class_pairs(len(labels))].T
        known = np.flatnonzero((first >= 0) & (second >= 0))
        earlier, later = np.sort([first[known], second[known]], axis=0)
        columns = pairs_of(len(self.labels))[earlier, later - 1] if len(known) else known
        signs = np.sign(second - first)[known]
        for rows in blocks(len(self.predicted), max(len(first), len(self.labels) ** 2 // 2)):
            values = np.tile(np.where(first >= 0, certain, -certain), (rows.stop - rows.start, 1))
            values[:, known] = signs * (self.values[rows] + self.shift)[:, columns]
            yield rows, values


def _positions(codes: Floats | Ints, labels: Ints) -> Ints:
    """Where each class code stands in `labels`, or -1."""
    position_of = {code: position for position, code in enumerate(labels.tolist())}
    return np.array([position_of.get(code, -1) for code in codes.tolist()], dtype=np.intp)
