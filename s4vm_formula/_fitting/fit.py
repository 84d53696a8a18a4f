"""A fit on arrays: what Python's model and R's list are both made from."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .._core.arrays import Floats, Matrix
from .._core.options import Options
from .._core.outcome import Outcome, Safety
from .._core.svm.machine import Svm
from .._tables.blocks import in_blocks
from .._tables.scaling import Scaling
from .calibration import Calibration
from .cross import CrossValidation


@dataclass(frozen=True, eq=False)
class ScaledSvm:
    """One SVM with its scaling. It takes unscaled rows, and works on a block at a time."""

    svm: Svm
    x_scaling: Scaling
    y_scaling: Scaling | None  # set for every regression, and for nothing else
    calibration: Calibration | None = None

    def decision_values(self, x: Matrix) -> Floats:
        return self._in_blocks(self.svm.decision_values, x, len(self.svm.rho))

    def predict(self, x: Matrix) -> Floats:
        """Class codes, numbers, or for one-classification 1 (inside) and 0."""
        if len(self.svm.labels):
            return self._in_blocks(lambda rows: self.svm.classify(rows).astype(np.float64), x, 1)
        values = self.decision_values(x)[:, 0]
        return (
            (values > 0).astype(np.float64)
            if self.y_scaling is None
            else self.y_scaling.undo(values)
        )

    def probabilities(self, x: Matrix, n_levels: int) -> Floats:
        """A column for each class code; a level with no labeled row has the probability 0."""
        svm, calibration = self.svm, self.calibration
        if calibration is None:
            raise ValueError("The model has no probabilities: fit it with `probability=True`.")

        def by_code(rows: Matrix) -> Floats:
            shares = np.zeros((rows.shape[0], n_levels))
            values = svm.decision_values(rows)
            shares[:, svm.labels] = calibration.probabilities(values, len(svm.labels))
            return shares

        return self._in_blocks(by_code, x, len(svm.rho))

    def _in_blocks(self, answer: Callable[[Matrix], Floats], x: Matrix, width: int) -> Floats:
        """`answer` takes scaled rows, and needs `width` cells for each."""
        if not self.x_scaling.keeps_sparse(x):
            width = max(width, x.shape[1])
        scale = self.x_scaling.apply
        return np.asarray(in_blocks(lambda rows: answer(scale(x[rows])), x.shape[0], width))


@dataclass(frozen=True, eq=False)
class Fit:
    """The last four are set by `options.cross` and `options.probability`."""

    options: Options
    outcome: Outcome
    x_scaling: Scaling
    y_scaling: Scaling | None
    cross: CrossValidation | None = None
    baseline_cross: CrossValidation | None = None
    calibration: Calibration | None = None
    baseline_calibration: Calibration | None = None

    @property
    def model(self) -> ScaledSvm:
        return ScaledSvm(self.outcome.svm, self.x_scaling, self.y_scaling, self.calibration)

    @property
    def baseline(self) -> ScaledSvm:
        svm = self.outcome.baseline
        return ScaledSvm(svm, self.x_scaling, self.y_scaling, self.baseline_calibration)

    def as_baseline(self) -> "Fit":
        """The baseline as a fit in its own right."""
        svm, labels = self.outcome.baseline, self.outcome.baseline_transduction
        reason = "This is the plain SVM on the labeled rows; the others shaped only the scaling."
        outcome = Outcome(
            svm, svm, labels, labels, None, Safety(0, 0.0, False, reason), self.outcome.wild
        )
        cross, calibration = self.baseline_cross, self.baseline_calibration
        return replace(self, outcome=outcome, cross=cross, calibration=calibration)
