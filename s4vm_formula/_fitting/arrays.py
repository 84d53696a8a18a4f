"""The one function on arrays that every entry point reaches, and every fold."""

from dataclasses import replace
from functools import partial

import numpy as np

from .._core.arrays import Matrix, spaced
from .._core.messages import warn
from .._core.options import Options
from .._core.train import train
from .._tables.dataset import Dataset
from .._tables.scaling import learn_scaling
from .cautions import cautions
from .fit import Fit, ScaledSvm
from .folds import Fold, only_class, with_feasible_nu, without
from .out_of_fold import Answers, add_out_of_fold, plan_folds, shifts_odds
from .parallel import run_tasks

_SHARED_ROWS = 200


def fit_arrays(dataset: Dataset, options: Options) -> Fit:
    """Fit, then cross-validate and calibrate if asked to. `options.type` must be set."""
    if options.type == "one-classification":
        # Every row with a weight is an example of the one class, and is scored.
        weights = np.ones(len(dataset.y)) if dataset.weights is None else dataset.weights
        dataset = replace(dataset, y=np.where(weights > 0, 1.0, np.nan))
    folds = plan_folds(dataset, options)
    fit = (_fit_classes if options.classifies else _fit_labeled)(dataset, options)
    if not folds:
        return fit
    whole = (fit.model, fit.baseline) if shifts_odds(dataset, options) else None
    # A new Dataset, so that the cached distances do not travel to other processes.
    answer = partial(_answer_fold, replace(dataset), whole)
    answers = run_tasks(answer, folds, options.n_jobs, options.progress, "Folds")
    return add_out_of_fold(fit, dataset, folds, answers)


def fit_and_warn(dataset: Dataset, options: Options) -> Fit:
    """For the fit that the user gets, and not for its folds."""
    fit = fit_arrays(dataset, options)
    for caution in cautions(fit, dataset):
        warn(caution)
    return fit


def fit_part(part: Dataset, options: Options) -> Fit:
    """A fit that is only there to be scored."""
    return fit_arrays(part, replace(options, cross=0, probability=False, progress=False))


def answer_held_out(part: Dataset, options: Options, x: Matrix) -> tuple[Answers, Answers]:
    """What a model of `part`, and its baseline, say of the rows `x`."""
    if (only := only_class(part, options)) is not None:
        return (Answers.constant(only, x.shape[0]),) * 2
    fit = fit_part(part, options)
    plain = Answers.of(fit.baseline, x)
    return (plain if fit.outcome.svm is fit.outcome.baseline else Answers.of(fit.model, x)), plain


def _answer_fold(
    dataset: Dataset, whole: tuple[ScaledSvm, ScaledSvm] | None, fold: Fold
) -> tuple[Answers, Answers]:
    rest = without(dataset, fold.held_out)
    options = with_feasible_nu(rest, fold.options, dataset)
    if whole is None:
        return answer_held_out(rest, options, dataset.x[fold.held_out])
    # At a low cost an SVM's intercept is arbitrary, so one learned from the folds would not suit
    # the whole fit. Rows that both were fitted to bring them to one level.
    shared = np.setdiff1d(dataset.labeled, fold.held_out)
    shared = shared[spaced(len(shared), _SHARED_ROWS)]
    answers = answer_held_out(rest, options, dataset.x[np.r_[fold.held_out, shared]])
    model, baseline = (
        own.leveled(Answers.of(svm, dataset.x[shared]))
        for own, svm in zip(answers, whole, strict=True)
    )
    return model, baseline


def _fit_classes(dataset: Dataset, options: Options) -> Fit:
    x_scaling, geometry = dataset.scaled(options.scale)
    return Fit(
        options,
        train(geometry, dataset.y, dataset.level_names, options, dataset.weights),
        x_scaling,
        None,
    )


def _fit_labeled(dataset: Dataset, options: Options) -> Fit:
    """As in e1071, rows without a response take no part, not even in the scaling."""
    labeled = dataset.take(dataset.labeled) if len(dataset.unlabeled) else dataset
    x_scaling, geometry = labeled.scaled(options.scale)
    # The response is standardized whenever a predictor is scaled.
    wanted = np.array([options.regresses and x_scaling.scaled.any()])
    y_scaling = learn_scaling(labeled.y[:, None], wanted, to_range=False)
    outcome = train(geometry, y_scaling.apply(labeled.y), (), options, labeled.weights)
    svm = outcome.svm.within(dataset.labeled)
    outcome = replace(outcome, svm=svm, baseline=svm)
    return Fit(options, outcome, x_scaling, y_scaling if options.regresses else None)
