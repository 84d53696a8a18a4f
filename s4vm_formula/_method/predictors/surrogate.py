"""The committee in a form that any row can get, also from a saved file and in plain R.

The members are too many and too varied to save, or to ask of many rows. So one kernel ridge
regression is fitted to their joint scores (`committee/imitation.py`), and stands in for them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from ..._base.arrays import Floats, Ints, Matrix, Singles, dense
from ..._base.blocks import blocks
from ..._base.decay import decay
from ..svm.kernels import distances_in_runs, products_in_runs

# The most that a distance is off, in reaches: about thrice the root of single precision's rounding.
_ROUGHNESS = 1e-3


@dataclass(frozen=True, eq=False)
class Features:
    """Some `columns` of the scaled rows, each times its weight. The first ones become ranks.

    A rank is a sum of ramps. Each rises from -1 to 1, at one of the `slopes` through one of the
    `middles`. Both of those are (ramps, ranked columns).
    """

    columns: Ints
    middles: Floats
    slopes: Floats
    weights: Floats

    def of(self, x: Matrix) -> Floats:
        features = np.asarray(dense(x[:, self.columns]), dtype=np.float64, order="F")
        ranked = features[:, : self.middles.shape[1]]
        # An indicator has just two ranks to work out.
        is_one = ranked == 1
        is_indicator = (ranked == is_one).all(axis=0)
        indicators, numbers = np.flatnonzero(is_indicator), np.flatnonzero(~is_indicator)
        of_zero, of_one = self._ranks(np.outer([0.0, 1.0], np.ones(len(indicators))), indicators)
        ranked[:, indicators] = np.where(is_one[:, indicators], of_one, of_zero)
        ranked[:, numbers] = self._ranks(ranked[:, numbers], numbers)
        return np.multiply(features, self.weights, order="C")

    def _ranks(self, values: Floats, columns: Ints) -> Floats:
        """Of `values` that stand in these ranked `columns`."""
        ranks, ramp = np.zeros_like(values), np.empty_like(values)
        with np.errstate(over="ignore"):
            for middle, slope in zip(
                self.middles[:, columns], self.slopes[:, columns], strict=True
            ):
                np.subtract(values, middle, out=ramp)
                ramp *= slope
                ranks += ramp.clip(-1, 1, out=ramp)
        return ranks


@dataclass(frozen=True, eq=False)
class Surrogate:
    """A row's logits are its likeness to the `rows`, times `weights`, plus `biases`.

    The likeness is exp(-distance / `reach`), or for a `reach` of 0 the product. It is taken
    between `features`, or without those between scaled rows. Logits have a column for each
    class.
    """

    reach: float
    rows: Matrix
    weights: Floats
    biases: Floats
    features: Features | None = None

    def logits(self, x: Matrix) -> Floats:
        """(rows, classes), for scaled rows."""
        logits = np.empty((x.shape[0], len(self.biases)))
        for some in blocks(x.shape[0], x.shape[1], cached=True):
            for run, values in self._likeness(self.points_of(x[some])):
                logits[some][run] = values @ self.weights
        return logits + self.biases

    def rough_logits(self, x: Matrix) -> Floats:
        """The `logits` in single precision, which is quicker. A lead may be off by `roughness`."""
        if not self.roughness or sparse.issparse(x):
            return self.logits(x)
        origin, landmarks = self._in_reaches
        logits, weights = np.empty((x.shape[0], len(self.biases))), self.weights.astype(np.float32)
        with np.errstate(all="ignore"):  # a row that overflows has no lead, and is done again
            for some in blocks(x.shape[0], x.shape[1], cached=True):
                points = np.asarray((self.points_of(x[some]) - origin) / self.reach, np.float32)
                for run, squared in distances_in_runs(points, landmarks, are_centered=True):
                    logits[some][run] = likeness(squared, 1) @ weights
        return np.asarray(np.where(np.isfinite(logits), logits + self.biases, 0))

    @cached_property
    def roughness(self) -> float:
        """The error is greatest at a landmark, where the root of a rounded 0 is far from 0."""
        if not self.reach or sparse.issparse(self.rows):
            return 0.0
        lengths = np.linalg.norm(self._in_reaches[1], axis=1)
        return float(_ROUGHNESS * ((1 + lengths) * np.ptp(self.weights, axis=1)).max())

    @cached_property
    def _in_reaches(self) -> tuple[Floats, Singles]:
        """The landmarks' center, and their places from there in units of the `reach`."""
        origin = self.rows.mean(axis=0)
        with np.errstate(over="ignore"):
            return origin, ((self.rows - origin) / self.reach).astype(np.float32)

    def first(self, n_logits: int) -> "Surrogate":
        """With only so many of its logits."""
        weights = np.ascontiguousarray(self.weights[:, :n_logits])
        return replace(self, weights=weights, biases=self.biases[:n_logits])

    def points_of(self, x: Matrix) -> Matrix:
        """Scaled rows in the space of the `rows`."""
        return self.features.of(x) if self.features else x

    def _likeness(self, points: Matrix) -> Iterator[tuple[slice, Floats]]:
        """For one run of the `points` after another."""
        if not self.reach:
            return products_in_runs(points, self.rows)
        runs = distances_in_runs(points, self.rows)
        return ((run, likeness(squared, self.reach)) for run, squared in runs)


def probabilities(logits: Singles | Floats) -> Floats:
    """Both are (classes, rows). SciPy's softmax is several times slower on so few classes."""
    shares = np.exp(logits - logits.max(axis=0))
    return np.asarray(shares / shares.sum(axis=0))


def likeness(squared: Floats | Singles, reach: float) -> Floats:
    """The Laplace kernel for these squared distances, which it overwrites."""
    return np.asarray(decay(squared, 1 / reach, take_roots=True))
