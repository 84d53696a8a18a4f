"""Fit any of the five types to scaled rows."""

import numpy as np

from .arrays import Floats, Ints
from .method import improve_safely
from .options import Options
from .outcome import Outcome, Safety
from .roles import Roles
from .svm.geometry import Geometry
from .svm.kernels import Kernel
from .svm.libsvm import fit_classifier, fit_without_classes
from .svm.machine import Svm
from .workers import Workers, start_workers


def train(geometry: Geometry, y: Floats, level_names: tuple[str, ...], options: Options) -> Outcome:
    """`y` holds class codes or numbers, and NaN for unlabeled rows."""
    with start_workers(options.n_jobs, options.progress) as workers:
        if not options.classifies:
            return _train_without_classes(geometry, y, options, workers)
        roles = Roles.read(y, level_names, options)
        kernel = _kernel(geometry, roles.in_search, options, workers)
        baseline = fit_classifier(
            geometry.x[roles.labeled],
            roles.known,
            roles.labels,
            roles.class_weights,
            kernel,
            options,
        ).within(roles.labeled)
        if not len(roles.unlabeled):
            return _supervised(baseline, "There are no unlabeled rows, so this is a plain SVM.")
        return improve_safely(geometry, roles, baseline, options, workers)


def _train_without_classes(
    geometry: Geometry, y: Floats, options: Options, workers: Workers
) -> Outcome:
    kernel = _kernel(geometry, np.arange(len(y)), options, workers)
    if not options.regresses:
        svm = fit_without_classes(geometry.x, None, kernel, options)
        return _supervised(svm, "One-classification uses no labels: all rows are treated alike.")
    labeled = np.flatnonzero(~np.isnan(y))
    svm = fit_without_classes(geometry.x[labeled], y[labeled], kernel, options).within(labeled)
    return _supervised(svm, "A regression is fitted to the labeled rows alone.")


def _kernel(geometry: Geometry, rows: Ints, options: Options, workers: Workers) -> Kernel:
    gamma = 1 / geometry.x.shape[1] if options.gamma is None else options.gamma
    if isinstance(gamma, str):
        Kernel("linear", 0, 0, 0).refuse_overflow(geometry.x)
        gamma = 1 / (geometry.mean_distance(rows, workers) or 1.0)
    kernel = Kernel(options.kernel, gamma, options.degree, options.coef0)
    kernel.refuse_overflow(geometry.x)
    return kernel


def _supervised(svm: Svm, reason: str) -> Outcome:
    none = np.empty(0, dtype=np.int16)
    return Outcome(svm, svm, none, none, None, Safety(0, 0.0, False, reason))
