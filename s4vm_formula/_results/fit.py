"""A fit on arrays: what Python's model and R's list are both made from."""

from dataclasses import dataclass

import numpy as np

from .._core.arrays import Floats, Matrix
from .._core.options import Options
from .._core.outcome import Outcome
from .._core.svm import Svm
from .._tables.scaling import Scaling


@dataclass(frozen=True, eq=False)
class Predictor:
    """One SVM with its scaling. It takes unscaled rows."""

    svm: Svm
    x_scaling: Scaling
    y_scaling: Scaling | None  # set for every regression, and for nothing else

    def decision_values(self, x: Matrix) -> Floats:
        return self.svm.decision_values(self.x_scaling.apply(x))

    def predict(self, x: Matrix) -> Floats:
        """Class codes, numbers, or for one-classification 1 (inside) and 0."""
        if len(self.svm.labels):
            return self.svm.classify(self.x_scaling.apply(x)).astype(np.float64)
        values = self.decision_values(x)[:, 0]
        return (
            (values > 0).astype(np.float64)
            if self.y_scaling is None
            else self.y_scaling.undo(values)
        )


@dataclass(frozen=True, eq=False)
class Fit:
    options: Options
    outcome: Outcome
    x_scaling: Scaling
    y_scaling: Scaling | None

    @property
    def model(self) -> Predictor:
        return Predictor(self.outcome.svm, self.x_scaling, self.y_scaling)

    @property
    def baseline(self) -> Predictor:
        return Predictor(self.outcome.baseline, self.x_scaling, self.y_scaling)
