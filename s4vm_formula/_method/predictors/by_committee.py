"""The committee as the predictor. As in the fit, a class needs a clear lead over the baseline's."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ..._base.arrays import Floats, Ints, Matrix, top_leads
from .. import constants
from ..svm.machine import Svm, class_pairs
from .interface import Baseline, Predictor
from .surrogate import Surrogate

OUT_OF_REACH = 1e6  # a margin with which every row keeps the baseline's class


@dataclass(frozen=True, eq=False)
class CommitteePredictor(Predictor):
    """The `surrogate` stands in for the committee. Its decision values are log odds.

    Attributes:
        margin: The lead in logits that a class needs to replace the `baseline`'s.
        untilt: If weights or a prior tilt the logits, what to add to them for true odds.
    """

    baseline: Baseline
    surrogate: Surrogate
    margin: float
    untilt: Floats | None = None

    @property
    def svm(self) -> Svm:  # type: ignore[override]
        return self.baseline.svm

    @property
    def class_codes(self) -> Ints:
        return self.baseline.class_codes

    def classify(self, x: Matrix) -> Ints:
        logits, roughness = self.surrogate.rough_logits(x), self.surrogate.roughness
        close = _within(self.margin + roughness, logits)
        logits[close, self.baseline.classify(x[close])] += self.margin
        if len(tied := _within(roughness, logits)):
            logits[tied] = self._guarded_logits(x[tied])
        return np.asarray(logits.argmax(axis=1))

    def decision_values(self, x: Matrix) -> Floats:
        return log_odds(self._guarded_logits(x))

    @property
    def has_probabilities(self) -> bool:
        return True

    def probabilities(self, x: Matrix) -> Floats:
        if self.untilt is None:
            return np.asarray(softmax(self._guarded_logits(x), axis=1))
        return np.asarray(softmax(self.surrogate.logits(x) + self.untilt, axis=1))

    def points_of(self, x: Matrix) -> Matrix:
        return self.surrogate.points_of(x)

    def _guarded_logits(self, x: Matrix) -> Floats:
        logits = self.surrogate.logits(x)
        # Where one class is far ahead, no lift reaches the baseline's class, whichever that is.
        close = _within(constants.LIFT_ABOVE * self.margin, logits)
        logits[close] = lifted(logits[close], self.baseline.classify(x[close]), self.margin)
        return logits


def _within(lead: float, logits: Floats) -> Ints:
    """The rows in which no class is ahead of all others by more than this `lead`."""
    return np.flatnonzero(~(top_leads(logits) > lead))  # a NaN counts as close


def lifted(logits: Floats, classes: Ints, margin: float) -> Floats:
    """Logits in which each row's class leads, unless another leads it by the `margin`."""
    logits, kept = logits.copy(), (np.arange(len(classes)), classes)
    of_class = logits[kept]
    logits[kept] = -np.inf
    rivals_lead = logits.max(axis=1) - of_class
    # The lift closes a lead of `margin` exactly. It tapers off to both sides, so that rows keep
    # their order and clear rows their probabilities.
    below, above = min(margin, constants.LIFT_BELOW), constants.LIFT_ABOVE * margin
    logits[kept] = of_class + np.interp(rivals_lead, [-below, margin, above], [0, margin, 0])
    return logits


def log_odds(logits: Floats) -> Floats:
    """(rows, pairs of classes)."""
    first, second = class_pairs(logits.shape[1]).T
    return np.asarray(logits[:, first] - logits[:, second])
