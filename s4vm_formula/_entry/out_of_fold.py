"""Cross-validation and calibration, both from one set of fits that each leave out a fold."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from .._core.arrays import Floats, Ints, Matrix
from .._core.options import Options
from .._core.svm import class_pairs
from .._results.calibration import Calibration
from .._results.cross import CrossValidation
from .._results.fit import Fit, Predictor
from .._tables.dataset import Dataset
from .folds import draw_folds, only_class, with_feasible_nu, without
from .once import fit_once
from .parallel import jobs_per_task, run_tasks

_CALIBRATION_FOLDS = 5


class Fold(NamedTuple):
    held_out: Ints
    options: Options


class Answers(NamedTuple):
    """For one fold's held-out rows. `values` has the pairs of classes of the whole fit."""

    predicted: Floats
    values: Floats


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
    inner = replace(options, n_jobs=jobs_per_task(n_folds, options.n_jobs), progress=False)
    return [
        Fold(held_out, replace(inner, random_state=int(random.integers(2**63))))
        for held_out in draw_folds(dataset, n_folds, random)
    ]


def add_out_of_fold(fit: Fit, dataset: Dataset, folds: list[Fold]) -> Fit:
    """The fit with the cross-validation and the calibration that its options ask for."""
    options = fit.options
    # A new Dataset, so that the cached distances do not travel to other processes.
    answer = partial(_answer, replace(dataset), fit.outcome.baseline.labels)
    results = run_tasks(answer, folds, options.n_jobs, options.progress, "Folds")
    model, baseline = zip(*results, strict=True)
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


def _answer(dataset: Dataset, labels: Ints, fold: Fold) -> tuple[Answers, Answers]:
    """The answers of the model and of its baseline."""
    rest, x = without(dataset, fold.held_out), dataset.x[fold.held_out]
    if (only := only_class(rest, fold.options)) is not None:
        answers = Answers(np.full(x.shape[0], only), _no_values(x, labels))
        return answers, answers
    fit = fit_once(rest, with_feasible_nu(rest, fold.options, dataset))
    plain = _ask(fit.baseline, x, labels)
    return (plain if fit.outcome.svm is fit.outcome.baseline else _ask(fit.model, x, labels)), plain


def _ask(predictor: Predictor, x: Matrix, labels: Ints) -> Answers:
    """A fold may lack some of the `labels`, and meet the others in another order."""
    values = _no_values(x, labels)
    if len(labels):
        column = {(a, b): i for i, (a, b) in enumerate(_pairs(labels))}
        own_values = predictor.decision_values(x).T
        for (a, b), own in zip(_pairs(predictor.svm.labels), own_values, strict=True):
            sign, pair = (1, (a, b)) if (a, b) in column else (-1, (b, a))
            values[:, column[pair]] = sign * own
    return Answers(predictor.predict(x), values)


def _pairs(labels: Ints) -> Ints:
    return labels[class_pairs(len(labels))]


def _no_values(x: Matrix, labels: Ints) -> Floats:
    return np.full((x.shape[0], len(_pairs(labels))), np.nan)


def _calibrate(fit: Fit, true: Floats, folds: tuple[Answers, ...]) -> Calibration:
    if fit.y_scaling is not None:
        predicted = np.concatenate([answers.predicted for answers in folds])
        return Calibration.of_residuals((true - predicted) / fit.y_scaling.spread)
    labels = fit.outcome.baseline.labels
    classes = (true[:, None] == labels).argmax(axis=1)
    values = np.vstack([answers.values for answers in folds])
    return Calibration.of_classes(values, classes, len(labels))
