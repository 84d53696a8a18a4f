"""A fit on arrays: what Python's model and R's list are both made from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from .._base.arrays import NO_ROWS, Floats, Ints, Matrix, Singles
from .._base.blocks import BLOCK_CELLS, in_blocks
from .._base.options import Options
from .._method.baseline import PlainSvm
from .._method.outcome import Labelings, Outcome, Safety
from .._method.predictors.by_guesses import GuessPredictor
from .._method.predictors.by_svm import SvmPredictor
from .._method.predictors.interface import Predictor
from .._method.svm.machine import Svm
from .rows.scaling import Scaling
from .scoring.calibration import Calibration
from .scoring.cross import CrossValidation
from .seen import SeenRanges

_MOST_ROWS_AT_ONCE = 2048  # so that every core has some to predict

NO_LABEL_FOR_PROBABILITIES = (
    "With no labeled row, nothing tells how often the model is right, so it has no probabilities. "
    "Label some rows from `next_labels`, and fit again."
)


def baseline_title(has_guesses: bool) -> str:
    """What a sentence calls the baseline."""
    return (GuessPredictor if has_guesses else PlainSvm).title


@dataclass(frozen=True, eq=False)
class Fit:
    """A predictor with its scaling. It takes unscaled rows, and works on a block at a time.

    Classes are the response's codes.
    """

    options: Options
    predictor: Predictor
    x_scaling: Scaling
    y_scaling: Scaling | None  # set for every regression, and for nothing else
    safety: Safety
    transduction: Ints = field(default_factory=lambda: NO_ROWS)  # empty unless it classifies
    certainty: Singles | None = None  # the committee's probability of each `transduction` label
    wild: Ints = field(default_factory=lambda: NO_ROWS)  # rows that took no part
    separators: Labelings | None = None
    plain: "Fit | None" = None  # the baseline, if there are separators
    cross: CrossValidation | None = None
    calibration: Calibration | None = None  # libsvm's, for a predictor without probabilities
    seen: SeenRanges | None = None  # of a fit that a user gets
    # Columns that the committee left out. Only the warnings need them, so they are not saved.
    uncovered: Ints = field(default_factory=lambda: NO_ROWS)

    @property
    def baseline(self) -> "Fit":
        return self.plain or self

    @property
    def class_codes(self) -> Ints:
        """Those that it can predict, in the order of its decision values' pairs."""
        return self.predictor.class_codes

    @property
    def n_pairs(self) -> int:
        """The number of decision values. A model without classes has one."""
        return max(len(self.class_codes) * (len(self.class_codes) - 1) // 2, 1)

    @property
    def svm(self) -> Svm:
        """The one that e1071's elements describe."""
        return self.predictor.svm

    @property
    def predicts_by_svm(self) -> bool:
        """Whether `svm` describes `predict`."""
        return isinstance(self.predictor, SvmPredictor)

    @property
    def has_guesses(self) -> bool:
        """Whether guesses are its baseline. Then it has no SVM."""
        return isinstance(self.predictor, GuessPredictor)

    @property
    def baseline_title(self) -> str:
        return baseline_title(self.has_guesses)

    @property
    def predicts_as_baseline(self) -> bool:
        return self.predicts_by_svm and self.svm is self.baseline.svm

    @property
    def has_probabilities(self) -> bool:
        is_calibrated = self.options.classifies and self.calibration is not None
        return self.predictor.has_probabilities or is_calibrated

    def as_baseline(self, transduction: Ints) -> "Fit":
        """This fit as the `plain` one of another."""
        reason = "This is the plain SVM on the labeled rows; the others shaped only the scaling."
        if self.has_guesses:
            reason = "These are the guesses, with the model's label where a row has none."
        return replace(self, transduction=transduction, safety=Safety(0, 0.0, False, reason))

    def improved(self, outcome: Outcome) -> "Fit":
        """The fit that has this one as its baseline."""
        return replace(
            self,
            plain=self.as_baseline(outcome.baseline_transduction),
            predictor=outcome.predictor,
            safety=outcome.safety,
            transduction=outcome.transduction,
            certainty=outcome.certainty,
            separators=outcome.separators,
            uncovered=outcome.uncovered,
        )

    def decision_values(self, x: Matrix) -> Floats:
        """(rows, pairs of classes)."""
        return self._in_blocks(self.predictor.decision_values, x, self.n_pairs)

    def predict(self, x: Matrix) -> Floats:
        """Class codes, numbers, or for one-classification 1 (inside) and 0."""
        if len(codes := self.class_codes.astype(np.float64)):
            return self._in_blocks(lambda rows: codes[self.predictor.classify(rows)], x, len(codes))
        values = self.decision_values(x)[:, 0]
        return (
            (values > 0).astype(np.float64)
            if self.y_scaling is None
            else self.y_scaling.undo(values)
        )

    def probabilities(self, x: Matrix, n_levels: int) -> Floats:
        """A column for each class code; a level with no labeled row has the probability 0."""
        predictor, calibration, codes = self.predictor, self.calibration, self.class_codes

        def by_code(rows: Matrix) -> Floats:
            shares = np.zeros((rows.shape[0], n_levels))
            if predictor.has_probabilities:
                shares[:, codes] = predictor.probabilities(rows)
            elif calibration:
                values = predictor.decision_values(rows)
                shares[:, codes] = calibration.probabilities(values, len(codes))
            elif self.has_guesses:
                raise ValueError(NO_LABEL_FOR_PROBABILITIES)
            else:
                raise ValueError("The model has no probabilities: fit it with `probability=True`.")
            return shares

        return self._in_blocks(
            by_code, x, n_levels if predictor.has_probabilities else self.n_pairs
        )

    def _in_blocks(self, answer: Callable[[Matrix], Floats], x: Matrix, width: int) -> Floats:
        """`answer` takes scaled rows, and needs `width` cells for each."""
        if not self.x_scaling.keeps_sparse(x):
            width = max(width, x.shape[1])
        scale, n_jobs = self.x_scaling.apply, self.options.n_jobs
        width = max(width, BLOCK_CELLS // _MOST_ROWS_AT_ONCE)
        return np.asarray(in_blocks(lambda rows: answer(scale(x[rows])), x.shape[0], width, n_jobs))
