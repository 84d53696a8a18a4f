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

_LEAST_SHARE = 1e-4  # a fit with less is not worth making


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
    factors = [_factor(gram, labeled, noise) for noise in noises]
    if len(noises) == 1:
        return _fit(factors[0], labeled, noises[0])
    shares = softmax([_log_likelihood(factor, labeled) for factor in factors])
    likely = np.flatnonzero(shares >= _LEAST_SHARE).tolist()
    ridges, shares = [_fit(factors[at], labeled, noises[at]) for at in likely], shares[likely]
    shares /= shares.sum()
    duals, left_out, noise = (np.transpose(field) @ shares for field in zip(*ridges, strict=True))
    return Ridge(duals.T, left_out.T, float(noise))


def _factor(gram: Singles, labeled: LabeledSet, noise: float) -> Floats | None:
    """The covariance's Cholesky factor. The sigmoid kernel may have none."""
    covariance = np.add(gram.T, 1, dtype=np.float64, order="F")
    covariance[np.diag_indices(len(covariance))] += noise / labeled.weights
    cholesky, failed = lapack.dpotrf(covariance, lower=True, overwrite_a=True)
    return None if failed else np.asarray(cholesky)


def _log_likelihood(cholesky: Floats | None, labeled: LabeledSet) -> float:
    """The marginal one, at the best overall scale and less a constant."""
    if cholesky is None:
        return -1e300
    whitened = lapack.dtrtrs(cholesky, labeled.targets, lower=True)[0]
    log_determinant = 2 * np.log(cholesky.diagonal()).sum()
    misfit = log_determinant + len(whitened) * np.log(np.vdot(whitened, whitened))
    return float(-(labeled.n_classes - 1) / 2 * misfit)


def _fit(cholesky: Floats | None, labeled: LabeledSet, noise: float) -> Ridge:
    """It overwrites the `cholesky` factor."""
    targets = labeled.targets
    if cholesky is None:
        return Ridge(0 * targets, 0 * targets, noise)
    # The covariance's inverse is root.T @ root.
    root = lapack.dtrtri(cholesky, lower=True, overwrite_c=True)[0]
    duals = root.T @ (root @ targets)
    residuals = duals / np.einsum("ij,ij->j", root, root)[:, None]
    for rows in labeled.left_out_together:
        residuals[rows] = np.linalg.solve(root[:, rows].T @ root[:, rows], duals[rows])
    return Ridge(duals, targets - residuals, noise)


def fit_duals(gram: Singles, labeled: LabeledSet, noise: float) -> Floats:
    """Only the `duals` of `fit_ridge` at this `noise`, which take half of its work."""
    if (cholesky := _factor(gram, labeled, noise)) is None:
        return 0 * labeled.targets
    return np.asarray(lapack.dpotrs(cholesky, labeled.targets, lower=True)[0])
