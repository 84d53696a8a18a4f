"""Cross-validation and calibration, both from one set of fits that each leave out a fold."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._core.arrays import Floats, Ints, Matrix
from .._core.options import Options
from .._core.svm.machine import class_pairs
from .fit import Fit
from .parallel import jobs_per_task
from .resampling.folds import Fold, draw_folds, most_folds
from .rows.dataset import Dataset
from .scoring.calibration import Calibration
from .scoring.cross import CrossValidation, HeldOut

_CALIBRATION_FOLDS = 5


class Answers(NamedTuple):
    """For rows that a fit did not see. `values` has a column for each pair of its `labels`."""

    predicted: Floats
    values: Floats
    labels: Ints
    shares: Floats | None = None  # the committee's probabilities, by class code

    @classmethod
    def of(cls, model: Fit, x: Matrix) -> "Answers":
        return cls(model.predict(x), model.decision_values(x), model.svm.labels)

    @classmethod
    def constant(cls, code: float, n_rows: int) -> "Answers":
        return cls(np.full(n_rows, code), np.empty((n_rows, 0)), np.array([code]))

    def leveled(self, whole: "Answers") -> "Answers":
        """Without the last rows, and shifted so that on those it agrees on average with `whole`."""
        n_rows = len(self.values) - len(whole.values)
        shift = (whole.values_among(self.labels) - self.values[n_rows:]).mean(axis=0)
        shares = None if self.shares is None else self.shares[:n_rows]
        return Answers(self.predicted[:n_rows], self.values[:n_rows] + shift, self.labels, shares)

    def probabilities(self, calibration: Calibration, labels: Ints, n_levels: int) -> Floats:
        """By class code: the committee's, or by the `calibration` of a fit with these `labels`."""
        if self.shares is not None:
            return self.shares
        shares = np.zeros((len(self.values), n_levels))
        shares[:, labels] = calibration.probabilities(
            self.values_among(labels, np.inf), len(labels)
        )
        return shares

    def values_among(self, labels: Ints, certain: float = np.nan) -> Floats:
        """A fold may meet the `labels` in another order, or lack some.

        A class that it has beats one that it lacks by `certain`.
        """
        own = {(a, b): i for i, (a, b) in enumerate(self.labels[class_pairs(len(self.labels))])}
        values = np.empty((len(self.values), len(class_pairs(len(labels)))))
        for pair, (a, b) in enumerate(labels[class_pairs(len(labels))]):
            if (a, b) in own or (b, a) in own:
                sign, column = (1, own[a, b]) if (a, b) in own else (-1, own[b, a])
                values[:, pair] = sign * self.values[:, column]
            else:
                values[:, pair] = certain if a in self.labels else -certain
        return values


def plan_folds(dataset: Dataset, options: Options) -> list[Fold]:
    """All chance is settled here, so that results never depend on where the folds run."""
    if not (options.cross or options.probability):
        return []
    if options.probability and options.type == "one-classification":
        raise ValueError("One-classification has no probabilities: leave out `probability`.")
    most = most_folds(dataset, "`cross` and `probability` need")
    n_folds = options.cross or min(_CALIBRATION_FOLDS, most)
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
    rows, options = [fold.held_out for fold in folds], fit.options

    def completed(own: Fit, said: Sequence[Answers], calibration: Calibration | None = None) -> Fit:
        if options.probability:
            own = replace(own, calibration=calibration or _calibrate(own, dataset, rows, said))
        return (
            replace(own, cross=_cross_validate(own, dataset, rows, said)) if options.cross else own
        )

    by_model, by_baseline = zip(*answers, strict=True)
    plain = completed(fit.baseline, by_baseline)
    if fit.plain is None:
        return plain
    shared = plain.calibration if fit.svm is plain.svm else None
    return replace(completed(fit, by_model, shared), plain=plain)


def _cross_validate(
    model: Fit, dataset: Dataset, rows: list[Ints], folds: Sequence[Answers]
) -> CrossValidation:
    options = model.options
    predicted, labels = [answers.predicted for answers in folds], model.svm.labels
    order, probabilities = np.argsort(np.concatenate(rows)), None
    if model.calibration and options.classifies:
        shares = [
            own.probabilities(model.calibration, labels, len(dataset.level_names)) for own in folds
        ]
        probabilities = np.vstack(shares)[order]
    numbers = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    held_out = HeldOut(
        dataset.labeled, numbers[order], np.concatenate(predicted)[order], probabilities
    )
    figures = CrossValidation.of(options.measure, [dataset.y[own] for own in rows], predicted)
    return replace(figures, held_out=held_out)


def _calibrate(
    fit: Fit, dataset: Dataset, rows: list[Ints], folds: Sequence[Answers]
) -> Calibration:
    true = dataset.y[np.concatenate(rows)]
    if fit.y_scaling is not None:
        predicted = np.concatenate([answers.predicted for answers in folds])
        return Calibration.of_residuals((true - predicted) / fit.y_scaling.spread)
    labels = fit.baseline.svm.labels
    classes = (true[:, None] == labels).argmax(axis=1)
    values = np.vstack([answers.values_among(labels) for answers in folds])
    sizes = np.bincount(classes).astype(float) if shifts_odds(dataset, fit.options) else None
    if prior := fit.options.class_prior:
        sizes = np.array([prior[dataset.level_names[code]] for code in labels])
    return Calibration.of_classes(values, classes, len(labels), sizes)


def shifts_odds(dataset: Dataset, options: Options) -> bool:
    """Whether the probabilities need an intercept, as the boundary is not at even odds."""
    has_weights = dataset.weights is not None and (dataset.weights[dataset.labeled] != 1).any()
    is_tilted = has_weights or options.class_weights or options.is_balanced or options.class_prior
    return bool(options.probability and options.classifies and is_tilted)
