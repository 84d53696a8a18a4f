"""The one function on arrays that every entry point reaches, and every fold."""

from dataclasses import replace
from functools import partial

import numpy as np

from .._base.arrays import NO_ROWS, Matrix, sampled, spaced
from .._base.options import Options
from .._base.variables import of_kind
from .._base.workers import start_workers
from .._method.baseline import choose_kernel, fit_baseline
from .._method.constants import COST_WITH_TEXT
from .._method.outcome import Safety
from .._method.predictors.by_svm import SvmPredictor
from .._method.svm.libsvm import fit_without_classes
from .cautions import warn_of_fit
from .fit import Fit
from .folds import Fold, only_class, with_feasible_nu, without
from .grouped_copies import with_copies_grouped
from .guessed import fit_guessed
from .out_of_fold import add_out_of_fold, calibrates, plan_folds, shifts_odds
from .parallel import run_tasks
from .predictions import Predictions
from .rows.dataset import Dataset
from .rows.scaling import learn_scaling
from .scoring.calibration import Calibration
from .seen import SeenRanges
from .text_tuning.for_fits import retuned

_SHARED_ROWS = 200
_NO_UNLABELED = "There are no unlabeled rows, so this is a plain SVM."
_ALL_WILD = "No unlabeled row is near enough to the labeled ones to learn from."
_REGRESSION = "A regression is fitted to the labeled rows alone."
_ONE_CLASS = "One-classification uses no labels: all rows are treated alike."


def fit_arrays(dataset: Dataset, options: Options) -> Fit:
    """Fit, then cross-validate and calibrate if asked to. `options.type` must be set."""
    if options.type == "one-classification":
        # Every row with a weight is an example of the one class, and is scored.
        weights = np.ones(len(dataset.y)) if dataset.weights is None else dataset.weights
        dataset = replace(dataset, y=np.where(weights > 0, 1.0, np.nan))
    if options.cross or calibrates(dataset, options):
        dataset = with_copies_grouped(dataset, options.cross)
    if dataset.texts and not options.cross:  # to calibrate, left-out scores are enough
        dataset = replace(dataset, texts=())
    folds = plan_folds(dataset, options)
    fit = _fit(dataset, options)
    if not folds:
        return fit
    if fit.predictor.has_probabilities and not options.cross:
        return _calibrated_without_refits(fit, dataset)
    whole = (fit, fit.baseline) if shifts_odds(dataset, options) else None
    # A new Dataset, so that the cached distances do not travel to other processes.
    answer = partial(_answer_fold, replace(dataset), whole)
    answers = run_tasks(answer, folds, options.n_jobs, options.progress, "Folds")
    return add_out_of_fold(fit, dataset, folds, answers)


def fit_and_warn(dataset: Dataset, options: Options) -> Fit:
    """For the fit that the user gets, and not for its folds."""
    fit = fit_arrays(replace(dataset), options)  # a copy, so that the model keeps no distances
    if options.type != "one-classification":  # whose very job is to meet rows beyond the range
        x = dataset.x if options.classifies else dataset.x[dataset.labeled]
        seen = SeenRanges.of(dataset, x)
        fit = replace(fit, seen=seen, plain=fit.plain and replace(fit.plain, seen=seen))
    warn_of_fit(fit, dataset)
    return fit


def fit_part(part: Dataset, options: Options) -> Fit:
    """A fit that is only there to be scored."""
    has_shares = options.probability and options.cross > 0  # for `out_of_fold`
    return _fit(part, replace(options, cross=0, probability=has_shares, progress=False))


def answer_held_out(part: Dataset, options: Options, x: Matrix) -> tuple[Predictions, Predictions]:
    """What a model of `part`, and its baseline, say of the rows `x`."""
    if (only := only_class(part, options)) is not None:
        return (Predictions.constant(only, x.shape[0]),) * 2
    fit = fit_part(thinned(part, options), options)
    plain = Predictions.of(fit.baseline, x)
    model = plain if fit.predicts_as_baseline else Predictions.of(fit, x)
    if fit.predictor.has_probabilities and fit.options.probability:
        model = model._replace(shares=fit.probabilities(x, len(part.level_names)))
    return model, plain


def thinned(part: Dataset, options: Options) -> Dataset:
    """With no more unlabeled rows than a committee learns from, as nobody asks for their labels."""
    unlabeled = part.unlabeled
    if not (options.classifies and options.uses_committee) or len(unlabeled) <= options.search_rows:
        return part
    kept = unlabeled[sampled(len(unlabeled), options.search_rows)]
    return part.take(np.union1d(part.labeled, kept))


def _answer_fold(
    dataset: Dataset, whole: tuple[Fit, Fit] | None, fold: Fold
) -> tuple[Predictions, Predictions]:
    # At a low cost an SVM's intercept is arbitrary, so one learned from the folds would not suit
    # the whole fit. Rows that both were fitted to bring them to one level.
    shared = np.setdiff1d(dataset.labeled, fold.held_out) if whole else NO_ROWS
    shared = shared[spaced(len(shared), _SHARED_ROWS)]
    asked = dataset.take(np.r_[fold.held_out, shared])
    rest, asked = retuned(without(dataset, fold.held_out), fold.options, asked)
    answers = answer_held_out(rest, with_feasible_nu(rest, fold.options, dataset), asked.x)
    if whole is None:
        return answers
    model, baseline = (
        said.leveled(Predictions.of(fit, dataset.x[shared]))
        for said, fit in zip(answers, whole, strict=True)
    )
    return model, baseline


def _calibrated_without_refits(fit: Fit, dataset: Dataset) -> Fit:
    """libsvm's sigmoids: the baseline's from its own folds, and the model's from the committee."""
    labeled, kernel = dataset.take(dataset.labeled), fit.svm.kernel
    options = replace(fit.options, scale=False, gamma=kernel.gamma, n_jobs=1, progress=False)
    scaled = replace(labeled, x=fit.x_scaling.apply(labeled.x))
    plain = calibration = fit_arrays(scaled, options).calibration
    if fit.predicts_by_svm:
        some = dataset.x[sampled(len(dataset.y), _SHARED_ROWS)]
        shares = fit.probabilities(some, len(dataset.level_names))[:, fit.class_codes]
        calibration = Calibration.following(
            fit.decision_values(some), shares, shifts_odds(dataset, fit.options)
        )
    return replace(fit, calibration=calibration, plain=replace(fit.baseline, calibration=plain))


def _fit(dataset: Dataset, options: Options) -> Fit:
    if options.cost is None and of_kind(dataset.variables, "text"):
        options = replace(options, cost=COST_WITH_TEXT)
    if dataset.has_guesses:
        return fit_guessed(dataset, options)
    return (_fit_classes if options.classifies else _fit_labeled)(dataset, options)


def _fit_classes(dataset: Dataset, options: Options) -> Fit:
    x_scaling, (x, partition) = dataset.scaled(options.scale)[0], dataset.partitioned(options)
    with start_workers(options.n_jobs, options.progress) as workers:
        baseline = fit_baseline(x, partition, options, workers)
        unchanged = Safety(0, 0.0, False, _NO_UNLABELED)
        fit = Fit(options, baseline, x_scaling, None, unchanged, wild=x.wild)
        if not len(partition.unlabeled):
            return fit
        if not len(partition.unlabeled_sample):
            plain = fit.predict(dataset.x[partition.unlabeled]).astype(np.intp)
            return replace(fit, transduction=plain, safety=Safety(0, 0.0, True, _ALL_WILD))
        from .._method.steps import improve_safely  # loads numba, which other fits do without

        return fit.improved(improve_safely(x, partition, baseline, options, workers))


def _fit_labeled(dataset: Dataset, options: Options) -> Fit:
    """As in e1071, rows without a response take no part, not even in the scaling."""
    labeled = dataset.take(dataset.labeled) if len(dataset.unlabeled) else dataset
    x_scaling, x = labeled.scaled(options.scale)
    # The response is standardized whenever a predictor is scaled.
    wanted = np.array([options.regresses and x_scaling.scaled.any()])
    y_scaling = learn_scaling(labeled.y[:, None], wanted, to_range=False)
    with start_workers(options.n_jobs, options.progress) as workers:
        kernel = choose_kernel(x, np.arange(len(labeled.y)), options, workers)
        y = y_scaling.apply(labeled.y) if options.regresses else None
        svm = fit_without_classes(x[:], y, labeled.weights, kernel, options).within(dataset.labeled)
    safety = Safety(0, 0.0, False, _REGRESSION if options.regresses else _ONE_CLASS)
    return Fit(
        options, SvmPredictor(svm), x_scaling, y_scaling if options.regresses else None, safety
    )
