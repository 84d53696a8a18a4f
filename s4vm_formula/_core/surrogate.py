"""The committee in a form that any new row can get, also from a saved file and in plain R.

The members are too many and too varied to save. So one kernel ridge regression is fitted to their
joint scores (`committee/imitation.py`), and stands in for them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from . import tuned
from .arrays import Floats, Ints, Matrix, dense
from .blocks import blocks
from .svm.kernels import squared_distances

NEVER = 1e6  # a margin that no row reaches
_TIE = 1e-6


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
        ranks = np.zeros_like(ranked)
        with np.errstate(over="ignore"):
            for middle, slope in zip(self.middles, self.slopes, strict=True):
                ranks += ((ranked - middle) * slope).clip(-1, 1)
        ranked[:] = ranks
        return np.multiply(features, self.weights, order="C")


@dataclass(frozen=True, eq=False)
class Surrogate:
    """A row's logits are its likeness to the `rows`, times `weights`, plus `biases`.

    The likeness is exp(-distance / `reach`), or for a `reach` of 0 the product. It is taken
    between `features`, or without those between scaled rows. Logits have a column for each of the
    SVM's `labels`.

    Attributes:
        follows_svm: Whether the SVM's class is made the most probable.
        untilt: If weights or a prior tilt the logits, what to add to them for true odds.
        margin: If the surrogate predicts, the lead in logits that a class needs to replace the
            plain SVM's. If it is None, an SVM predicts, and this only gives probabilities.
    """

    reach: float
    rows: Matrix
    weights: Floats
    biases: Floats
    follows_svm: bool = False
    features: Features | None = None
    margin: float | None = None
    untilt: Floats | None = None

    def logits(self, x: Matrix) -> Floats:
        """(rows, classes), for scaled rows."""
        logits = np.empty((x.shape[0], len(self.biases)))
        for some in blocks(x.shape[0], len(self.weights), cached=True):
            logits[some] = self._likeness(x[some]) @ self.weights + self.biases
        return logits

    def guarded_logits(self, x: Matrix, classes: Ints) -> Floats:
        """Logits in which the SVM's `classes` lead, unless another class leads by the `margin`."""
        assert self.margin is not None
        logits, kept = self.logits(x), (np.arange(len(classes)), classes)
        present = logits[kept]
        logits[kept] = -np.inf
        rivals_lead = logits.max(axis=1) - present
        # The lift closes a lead of `margin` exactly. It tapers off to both sides, so that rows keep
        # their order and clear rows their probabilities.
        below, above = min(self.margin, tuned.LIFT_BELOW), tuned.LIFT_ABOVE * self.margin
        lift = np.interp(rivals_lead, [-below, self.margin, above], [0, self.margin, 0])
        logits[kept] = present + lift
        return logits

    def probabilities(self, x: Matrix, classes: Ints) -> Floats:
        """(rows, classes). `classes` are the SVM's, as positions in its `labels`."""
        if self.untilt is not None:
            return np.asarray(softmax(self.logits(x) + self.untilt, axis=1))
        if self.margin is not None:
            return np.asarray(softmax(self.guarded_logits(x, classes), axis=1))
        logits = self.logits(x)
        return np.asarray(softmax(_levelled(logits, classes) if self.follows_svm else logits, 1))

    def points_of(self, x: Matrix) -> Matrix:
        """Scaled rows in the space of the `rows`."""
        return self.features.of(x) if self.features else x

    def _likeness(self, x: Matrix) -> Floats:
        x = self.points_of(x)
        if not self.reach:
            return np.asarray(dense(x @ self.rows.T))
        return likeness(squared_distances(x, self.rows), self.reach)


def likeness(squared: Floats, reach: float) -> Floats:
    """The Laplace kernel for these squared distances, which it overwrites."""
    np.sqrt(squared, out=squared)
    squared /= -reach
    return np.asarray(np.exp(squared, out=squared))


def _levelled(logits: Floats, classes: Ints) -> Floats:
    """Where a row's class does not lead, it is levelled with the leader."""
    chosen = np.arange(len(logits)), classes
    level = (logits[chosen] + logits.max(axis=1)) / 2
    # A trace of the old lead keeps the levelled rows in their order.
    tie = _TIE / (1 + level - logits[chosen])
    levelled: Floats = np.minimum(logits, level[:, None])
    levelled[chosen] = level + tie
    return levelled
