"""One SVM as the predictor: the plain one, or one that imitates the inferred labels."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ..._base.arrays import Floats, Ints, Matrix
from ..svm.machine import Svm
from .interface import Predictor
from .surrogate import Surrogate

_TIE = 1e-6


@dataclass(frozen=True, eq=False)
class SvmPredictor(Predictor):
    """If there was a committee, its `surrogate` gives the probabilities.

    Attributes:
        is_tilted: Whether weights or a prior moved the boundary away from even odds. If not, the
            SVM's class is made the most probable.
    """

    svm: Svm
    surrogate: Surrogate | None = None
    is_tilted: bool = False

    def classify(self, x: Matrix) -> Ints:
        return self.svm.winners(x)

    def decision_values(self, x: Matrix) -> Floats:
        return self.svm.decision_values(x)

    @property
    def has_probabilities(self) -> bool:
        return self.surrogate is not None

    def probabilities(self, x: Matrix) -> Floats:
        assert self.surrogate is not None
        logits = self.surrogate.logits(x)
        if not self.is_tilted:
            logits = _levelled(logits, self.classify(x))
        return np.asarray(softmax(logits, axis=1))


def _levelled(logits: Floats, classes: Ints) -> Floats:
    """Where a row's class does not lead, it is levelled with the leader."""
    chosen = np.arange(len(logits)), classes
    level = (logits[chosen] + logits.max(axis=1)) / 2
    # A trace of the old lead keeps the levelled rows in their order.
    tie = _TIE / (1 + level - logits[chosen])
    levelled: Floats = np.minimum(logits, level[:, None])
    levelled[chosen] = level + tie
    return levelled
