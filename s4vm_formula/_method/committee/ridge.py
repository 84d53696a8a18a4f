"""Kernel ridge regression on the labeled rows' classes.

It is the mean of a Gaussian process, so its likelihood and its left-out scores have closed forms:
Rasmussen and Williams, "Gaussian Processes for Machine Learning" (2006), Eqs. 5.8 and 5.12.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.special import softmax

from ..._base.arrays import Floats, Singles
from .. import constants
from .labeled import LabeledSet


class Ridge(NamedTuple):
    """A row's scores are (1 + its kernel with the labeled rows) @ `duals`.

    The 1 gives it an intercept, which is learned and penalized like the other terms. Centering the
    targets in its place would give all rows the labeled rows' class shares.
    """

    duals: Floats  # (labeled rows, classes)
    left_out: Floats  # (labeled rows, classes): each row's scores from a fit without its group
    noise: float  # the penalty; a row's is this over its weight


def fit_ridge(
    gram: Singles, labeled: LabeledSet, noises: Sequence[float] = constants.RIDGE_NOISES
) -> Ridge:
    """The mean of the fits at the `noises`, each weighted by its marginal likelihood.

    `gram` is the kernel between the labeled rows.
    """
    ridges, likelihoods = zip(*(_fit(gram, labeled, noise) for noise in noises), strict=True)
    if len(ridges) == 1:
        return Ridge(*ridges[0])
    shares = softmax(likelihoods)
    duals, left_out, noise = (np.transpose(field) @ shares for field in zip(*ridges, strict=True))
    return Ridge(duals.T, left_out.T, float(noise))


def _fit(gram: Singles, labeled: LabeledSet, noise: float) -> tuple[Ridge, float]:
    """Also the log marginal likelihood, at the best overall scale and less a constant."""
    targets = labeled.targets
    covariance = np.add(gram.T, 1, dtype=np.float64, order="F")
    covariance[np.diag_indices(len(covariance))] += noise / labeled.weights
    cholesky, failed = lapack.dpotrf(covariance, lower=True, overwrite_a=True)
    if failed:  # the sigmoid kernel is not positive definite
        return Ridge(0 * targets, 0 * targets, noise), -1e300
    log_determinant = 2 * np.log(cholesky.diagonal()).sum()

    # The covariance's inverse is root.T @ root.
    root = lapack.dtrtri(cholesky, lower=True, overwrite_c=True)[0]
    whitened = root @ targets
    duals = root.T @ whitened
    residuals = duals / np.einsum("ij,ij->j", root, root)[:, None]
    for rows in labeled.left_out_together:
        residuals[rows] = np.linalg.solve(root[:, rows].T @ root[:, rows], duals[rows])

    misfit = log_determinant + len(targets) * np.log(np.vdot(whitened, whitened))
    return Ridge(duals, targets - residuals, noise), -(labeled.n_classes - 1) / 2 * misfit
