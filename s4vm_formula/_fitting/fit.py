"""A fit on arrays: what Python's model and R's list are both made from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .._core.arrays import NO_ROWS, Floats, Ints, Matrix, Singles
from .._core.blocks import in_blocks
from .._core.options import Options
from .._core.outcome import Labelings, Safety
from .._core.surrogate import Surrogate
from .._core.svm.machine import Svm, class_pairs
from .rows.scaling import Scaling
from .scoring.calibration import Calibration
from .scoring.cross import CrossValidation
from .seen import SeenRanges


@dataclass(frozen=True, eq=False)
class Fit:
    """One SVM with its scaling. It takes unscaled rows, and works on a block at a time.

    Classes are codes. `svm` is the baseline's unless the unlabeled rows improved on it. With
    `predictor="committee"` it is always the baseline's, and the `surrogate` changes its answers.
    """

    options: Options
    svm: Svm
    x_scaling: Scaling
    y_scaling: Scaling | None  # set for every regression, and for nothing else
    safety: Safety
    transduction: Ints = field(default_factory=lambda: NO_ROWS)  # empty unless it classifies
    certainty: Singles | None = None  # the committee's probability of each `transduction` label
    wild: Ints = field(default_factory=lambda: NO_ROWS)  # rows that took no part
    separators: Labelings | None = None
    plain: "Fit | None" = None  # the baseline, if there are separators
    cross: CrossValidation | None = None
    calibration: Calibration | None = None  # libsvm's
    surrogate: Surrogate | None = None  # if there is one, it gives the probabilities
    seen: SeenRanges | None = None  # of a fit that a user gets
    # Columns that the committee left out. Only the warnings need them, so they are not saved.
    uncovered: Ints = field(default_factory=lambda: NO_ROWS)

    @property
    def baseline(self) -> "Fit":
        return self.plain or self

    @property
    def predicts_by_svm(self) -> bool:
        """Whether `svm` describes `predict`."""
        return self.surrogate is None or self.surrogate.margin is None

    @property
    def has_probabilities(self) -> bool:
        return bool(self.options.classifies and (self.surrogate or self.calibration))

    def improved(self, **changes: Any) -> "Fit":
        """The fit that has this one as its baseline."""
        reason = "This is the plain SVM on the labeled rows; the others shaped only the scaling."
        return replace(self, plain=replace(self, safety=Safety(0, 0.0, False, reason)), **changes)

    def decision_values(self, x: Matrix) -> Floats:
        """(rows, pairs of classes). The committee's are log odds."""
        if self.predicts_by_svm:
            return self._in_blocks(self.svm.decision_values, x, len(self.svm.rho))
        first, second = class_pairs(len(self.svm.labels)).T

        def log_odds(rows: Matrix) -> Floats:
            logits = self._guarded_logits(rows)
            return np.asarray(logits[:, first] - logits[:, second])

        return self._in_blocks(log_odds, x, len(first))

    def predict(self, x: Matrix) -> Floats:
        """Class codes, numbers, or for one-classification 1 (inside) and 0."""
        if not self.predicts_by_svm:
            codes, logits = self.svm.labels.astype(np.float64), self._guarded_logits
            return self._in_blocks(lambda r: codes[logits(r).argmax(axis=1)], x, len(codes))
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
        svm, calibration, surrogate = self.svm, self.calibration, self.surrogate

        def by_code(rows: Matrix) -> Floats:
            shares = np.zeros((rows.shape[0], n_levels))
            if surrogate:
                shares[:, svm.labels] = surrogate.probabilities(rows, svm.winners(rows))
            elif calibration:
                values = svm.decision_values(rows)
                shares[:, svm.labels] = calibration.probabilities(values, len(svm.labels))
            else:
                raise ValueError("The model has no probabilities: fit it with `probability=True`.")
            return shares

        return self._in_blocks(by_code, x, n_levels if surrogate else len(svm.rho))

    def _guarded_logits(self, rows: Matrix) -> Floats:
        """The committee's, for scaled rows."""
        assert self.surrogate is not None
        return self.surrogate.guarded_logits(rows, self.svm.winners(rows))

    def _in_blocks(self, answer: Callable[[Matrix], Floats], x: Matrix, width: int) -> Floats:
        """`answer` takes scaled rows, and needs `width` cells for each."""
        if not self.x_scaling.keeps_sparse(x):
            width = max(width, x.shape[1])
        scale = self.x_scaling.apply
        return np.asarray(in_blocks(lambda rows: answer(scale(x[rows])), x.shape[0], width))
