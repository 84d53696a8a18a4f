"""Cross-validation and calibration, both from one set of fits that each leave out a fold."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._core.arrays import Floats, Ints, Matrix
from .._core.options import Options
from .._core.svm.machine import class_pairs
from .._tables.dataset import Dataset
from .calibration import Calibration
from .cross import CrossValidation
from .fit import Fit, ScaledSvm
from .folds import Fold, draw_folds
from .parallel import jobs_per_task

_CALIBRATION_FOLDS = 5


class Answers(NamedTuple):
    """For rows that a fit did not see. `values` has a column for each pair of its `labels`."""

    predicted: Floats
    values: Floats
    labels: Ints

    @classmethod
    def of(cls, model: ScaledSvm, x: Matrix) -> "Answers":
        return cls(model.predict(x), model.decision_values(x), model.svm.labels)

    @classmethod
    def constant(cls, code: float, n_rows: int) -> "Answers":
        return cls(np.full(n_rows, code), np.empty((n_rows, 0)), np.array([int(code)]))

    def values_among(self, labels: Ints) -> Floats:
        """A fold may lack some of the `labels`, and meet the others in another order."""
        column = {(a, b): i for i, (a, b) in enumerate(labels[class_pairs(len(labels))])}
        values = np.full((len(self.values), len(column)), np.nan)
        for own, (a, b) in enumerate(self.labels[class_pairs(len(self.labels))]):
            sign, pair = (1, (a, b)) if (a, b) in column else (-1, (b, a))
            values[:, column[pair]] = sign * self.values[:, own]
        return values


def plan_folds(dataset: Dataset, options: Options) -> list[Fold]:
    """All chance is settled here, so that results never depend on where the folds run."""
    if not (options.cross or options.probability):
        return []
    if options.probability and options.type == "one-classification":
        raise ValueError("One-classification has no probabilities: leave out `probability`.")
    if len(dataset.labeled) < 2:
        raise ValueError("`cross` and `probability` need two labeled rows or more.")
    n_folds = options.cross or min(_CALIBRATION_FOLDS, len(dataset.labeled))
    random = np.random.default_rng(options.random_state)
    inner = replace(options, n_jobs=jobs_per_task(n_folds, options.n_jobs))
    return [
        Fold(held_out, replace(inner, random_state=int(random.integers(2**63))))
        for held_out in draw_folds(dataset, n_folds, random)
    ]


def add_out_of_fold(
    fit: Fit, dataset: Dataset, folds: list[Fold], answers: list[tuple[Answers, Answers]]
) -> Fit:
    """The fit with the cross-validation and the calibration that its options ask for."""
    options = fit.options
    model, baseline = zip(*answers, strict=True)
    true = [dataset.y[fold.held_out] for fold in folds]
    if options.cross:
        score = CrossValidation.of_numbers if options.regresses else CrossValidation.of_classes
        fit = replace(
            fit,
            cross=score(true, [answers.predicted for answers in model]),
            baseline_cross=score(true, [answers.predicted for answers in baseline]),
        )
    if options.probability:
        plain = _calibrate(fit, np.concatenate(true), baseline)
        is_plain = fit.outcome.svm is fit.outcome.baseline
        own = plain if is_plain else _calibrate(fit, np.concatenate(true), model)
        fit = replace(fit, calibration=own, baseline_calibration=plain)
    return fit


def _calibrate(fit: Fit, true: Floats, folds: tuple[Answers, ...]) -> Calibration:
    if fit.y_scaling is not None:
        predicted = np.concatenate([answers.predicted for answers in folds])
        return Calibration.of_residuals((true - predicted) / fit.y_scaling.spread)
    labels = fit.outcome.baseline.labels
    classes = (true[:, None] == labels).argmax(axis=1)
    values = np.vstack([answers.values_among(labels) for answers in folds])
    return Calibration.of_classes(values, classes, len(labels))
