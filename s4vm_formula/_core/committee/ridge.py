"""Kernel ridge regression on the labeled rows' classes, whose left-out fit is closed form."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.special import softmax

from ..arrays import Floats, Singles
from .labels import Labels

NOISES = 0.03, 0.15, 0.6, 2.0


class Ridge(NamedTuple):
    """A row's scores are (1 + its kernel with the labeled rows) @ `duals`.

    The 1 is a free intercept. Without it, all rows would get the labeled rows' class shares.
    """

    duals: Floats
    left_out: Floats  # each labeled row's scores, from the rows outside its unit
    noise: float  # a row's own is this over its weight


def fit_ridge(kernel: Singles, labels: Labels, noises: Sequence[float] = NOISES) -> Ridge:
    """The mean over the `noises`, each weighted by its marginal likelihood."""
    fits, evidence = zip(*(_fit(kernel, labels, noise) for noise in noises), strict=True)
    if len(fits) == 1:
        return Ridge(*fits[0])
    shares = softmax(evidence)
    duals, left_out, noise = (np.transpose(own) @ shares for own in zip(*fits, strict=True))
    return Ridge(duals.T, left_out.T, float(noise))


def _fit(kernel: Singles, labels: Labels, noise: float) -> tuple[Ridge, float]:
    targets, matrix = labels.targets, np.add(kernel.T, 1, dtype=np.float64, order="F")
    matrix[np.diag_indices(len(matrix))] += noise / labels.weights
    factor, failed = lapack.dpotrf(matrix, lower=True, overwrite_a=True)
    if failed:  # the sigmoid kernel is not positive definite
        return Ridge(0 * targets, 0 * targets, noise), -1e300
    log_determinant = 2 * np.log(factor.diagonal()).sum()
    root = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]  # the inverse is root' root
    whitened = root @ targets
    duals = root.T @ whitened
    residuals = duals / np.einsum("ij,ij->j", root, root)[:, None]
    for rows in labels.together:
        residuals[rows] = np.linalg.solve(root[:, rows].T @ root[:, rows], duals[rows])
    misfit = log_determinant + len(targets) * np.log(np.vdot(whitened, whitened))
    return Ridge(duals, targets - residuals, noise), -(labels.n_classes - 1) / 2 * misfit
