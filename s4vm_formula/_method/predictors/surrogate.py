"""The committee in a form that any row can get, also from a saved file and in plain R.

The members are too many and too varied to save, or to ask of many rows. So one kernel ridge
regression is fitted to their joint scores (`committee/imitation.py`), and stands in for them.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from ..._base.arrays import Floats, Ints, Matrix, Singles, dense
from ..._base.blocks import blocks
from ..svm.kernels import distance_factors, squared_distances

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
        ranks, ramp = np.zeros_like(ranked), np.empty_like(ranked)
        with np.errstate(over="ignore"):
            for middle, slope in zip(self.middles, self.slopes, strict=True):
                np.subtract(ranked, middle, out=ramp)
                ramp *= slope
                ranks += ramp.clip(-1, 1, out=ramp)
        ranked[:] = ranks
        return np.multiply(features, self.weights, order="C")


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
        for some in blocks(x.shape[0], len(self.weights), cached=True):
            logits[some] = self._likeness(x[some]) @ self.weights + self.biases
        return logits

    def rough_logits(self, x: Matrix) -> Floats:
        """The `logits` in single precision, which is quicker. A lead may be off by `roughness`."""
        if not self.roughness or sparse.issparse(x):
            return self.logits(x)
        origin, landmarks = self._in_reaches
        logits, weights = np.empty((x.shape[0], len(self.biases))), self.weights.astype(np.float32)
        with np.errstate(all="ignore"):  # a row that overflows has no lead, and is done again
            points = np.asarray((self.points_of(x) - origin) / self.reach, dtype=np.float32)
            left, right = distance_factors(points, landmarks, are_centered=True)
            for some in blocks(x.shape[0], len(weights), cached=True):
                squared = left[some] @ right
                logits[some] = likeness(np.abs(squared, out=squared), 1) @ weights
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

    def _likeness(self, x: Matrix) -> Floats:
        x = self.points_of(x)
        if not self.reach:
            return np.asarray(dense(x @ self.rows.T))
        return likeness(squared_distances(x, self.rows), self.reach)


def probabilities(logits: Singles | Floats) -> Floats:
    """Both are (classes, rows). SciPy's softmax is several times slower on so few classes."""
    shares = np.exp(logits - logits.max(axis=0))
    return np.asarray(shares / shares.sum(axis=0))


def likeness(squared: Floats, reach: float) -> Floats:
    """The Laplace kernel for these squared distances, which it overwrites."""
    np.sqrt(squared, out=squared)
    squared *= -1 / reach
    return np.asarray(np.exp(squared, out=squared))
