"""Cross-validation and calibration, both from one set of fits that each leave out a fold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .._base.arrays import Ints
from .._base.options import Options
from .fit import Fit
from .folds import Fold, draw_folds, most_folds
from .parallel import jobs_per_task
from .predictions import Predictions
from .rows.dataset import Dataset
from .scoring.calibration import Calibration
from .scoring.cross import CrossValidation, HeldOut

_CALIBRATION_FOLDS = 5


def calibrates(dataset: Dataset, options: Options) -> bool:
    """Whether libsvm's sigmoids are wanted. A fit with guesses has no SVM to give them."""
    return options.probability and not dataset.has_guesses


def plan_folds(dataset: Dataset, options: Options) -> list[Fold]:
    """All chance is settled here, so that results never depend on where the folds run."""
    if not (options.cross or calibrates(dataset, options)):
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
    fit: Fit, dataset: Dataset, folds: list[Fold], answers: list[tuple[Predictions, Predictions]]
) -> Fit:
    """The fit with the cross-validation and the calibration that its options ask for."""
    rows, options = [fold.held_out for fold in folds], fit.options

    def completed(
        model: Fit, folds: Sequence[Predictions], known: Calibration | None = None
    ) -> Fit:
        if calibrates(dataset, options):
            model = replace(model, calibration=known or _calibrate(model, dataset, rows, folds))
        if options.cross:
            model = replace(model, cross=_cross_validate(model, dataset, rows, folds))
        return model

    by_model, by_baseline = zip(*answers, strict=True)
    baseline = completed(fit.baseline, by_baseline)
    if fit.plain is None:
        return baseline
    shared = baseline.calibration if fit.predicts_as_baseline else None
    return replace(completed(fit, by_model, shared), plain=baseline)


def _cross_validate(
    model: Fit, dataset: Dataset, rows: list[Ints], folds: Sequence[Predictions]
) -> CrossValidation:
    options = model.options
    predicted, labels = [answers.predicted for answers in folds], model.class_codes
    order, probabilities = np.argsort(np.concatenate(rows)), None
    if model.calibration and options.classifies:
        n_levels = len(dataset.level_names)
        shares = [fold.probabilities(model.calibration, labels, n_levels) for fold in folds]
        probabilities = np.vstack(shares)[order]
    elif len(own := [fold.shares for fold in folds if fold.shares is not None]) == len(folds):
        probabilities = np.vstack(own)[order]
    numbers = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    held_out = HeldOut(
        dataset.labeled, numbers[order], np.concatenate(predicted)[order], probabilities
    )
    figures = CrossValidation.of(options.measure, [dataset.y[fold] for fold in rows], predicted)
    return replace(figures, held_out=held_out)


def _calibrate(
    fit: Fit, dataset: Dataset, rows: list[Ints], folds: Sequence[Predictions]
) -> Calibration:
    true = dataset.y[np.concatenate(rows)]
    if fit.y_scaling is not None:
        predicted = np.concatenate([answers.predicted for answers in folds])
        return Calibration.of_residuals((true - predicted) / fit.y_scaling.spread)
    labels = fit.class_codes
    classes = (true[:, None] == labels).argmax(axis=1)
    values = np.vstack(
        [
            answers.values_of_true_class(dataset.y[held_out], labels)
            for held_out, answers in zip(rows, folds, strict=True)
        ]
    )
    sizes = np.bincount(classes).astype(float) if shifts_odds(dataset, fit.options) else None
    if prior := fit.options.class_prior:
        sizes = np.array([prior[dataset.level_names[code]] for code in labels])
    return Calibration.of_classes(values, classes, sizes)


def shifts_odds(dataset: Dataset, options: Options) -> bool:
    """Whether the probabilities need an intercept, as the boundary is not at even odds."""
    has_weights = dataset.weights is not None and (dataset.weights[dataset.labeled] != 1).any()
    is_tilted = has_weights or options.class_weights or options.is_balanced or options.class_prior
    return bool(calibrates(dataset, options) and options.classifies and is_tilted)
