"""Fit any of the five types to scaled rows."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from .arrays import Floats, Ints, Matrix, spaced
from .options import Options
from .outcome import Outcome, Safety
from .roles import Roles
from .svm.geometry import Geometry
from .svm.kernels import Kernel, blocks
from .svm.libsvm import fit_classifier, fit_without_classes
from .svm.machine import Svm
from .workers import Workers, start_workers

_MOST_ROWS_FOR_VARIANCE = 100_000


def train(
    x: Geometry,
    y: Floats,
    level_names: tuple[str, ...],
    options: Options,
    weights: Floats | None = None,
) -> Outcome:
    """`y` holds class codes or numbers, and NaN for unlabeled rows, whose `weights` are unread."""
    with start_workers(options.n_jobs, options.progress) as workers:
        if not options.classifies:
            kernel = _kernel(x, np.arange(len(y)), options, workers)
            svm = fit_without_classes(
                x[:], y if options.regresses else None, weights, kernel, options
            )
            return _supervised(svm, _REGRESSION if options.regresses else _ONE_CLASS)
        roles = Roles.read(y, weights, x.wild, level_names, options)
        shaping = np.concatenate([roles.labeled, roles.unlabeled[roles.searched]])
        kernel = _kernel(x, shaping, options, workers)
        baseline = fit_classifier(
            x[roles.labeled],
            roles.known,
            roles.weights,
            roles.labels,
            roles.class_weights,
            kernel,
            options,
        ).within(roles.labeled)
        if not len(roles.unlabeled):
            return _supervised(baseline, "There are no unlabeled rows, so this is a plain SVM.")
        from .method import improve_safely  # loads numba, which other fits do without

        return improve_safely(x, roles, baseline, options, workers)


_REGRESSION = "A regression is fitted to the labeled rows alone."
_ONE_CLASS = "One-classification uses no labels: all rows are treated alike."


def _kernel(x: Geometry, rows: Ints, options: Options, workers: Workers) -> Kernel:
    with np.errstate(over="ignore", invalid="ignore"):
        norms = [row_norms(x[block], squared=True).max() for block in blocks(*x.shape)]
    gamma = 1 / x.shape[1] if options.gamma is None else options.gamma
    if isinstance(gamma, str):
        Kernel("linear", 0, 0, 0).refuse_overflow(np.max(norms))
        if gamma == "scale":
            gamma = scale_gamma(x[rows[spaced(len(rows), _MOST_ROWS_FOR_VARIANCE)]])
        else:
            gamma = 1 / (x.mean_distance(rows, workers) or 1.0)
    kernel = Kernel(options.kernel, gamma, options.degree, options.coef0)
    kernel.refuse_overflow(np.max(norms))
    return kernel


def scale_gamma(x: Matrix) -> float:
    """scikit-learn's "scale": 1 / (the columns times the variance of all cells)."""
    variance = x.multiply(x).mean() - x.mean() ** 2 if sparse.issparse(x) else x.var()
    return float(1 / (x.shape[1] * variance)) if variance > 0 else 1.0


def _supervised(svm: Svm, reason: str) -> Outcome:
    none = np.empty(0, dtype=np.int16)
    return Outcome(svm, svm, none, none, None, Safety(0, 0.0, False, reason))
