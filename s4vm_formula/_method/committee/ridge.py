"""Kernel ridge regression on the labeled rows' classes.

It is the mean of a Gaussian process, so its likelihood and its left-out scores have closed forms:
Rasmussen and Williams, "Gaussian Processes for Machine Learning" (2006), Eqs. 5.8 and 5.12.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ..._base import cholesky
from ..._base.arrays import Floats, Ints, Singles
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
    factors = [_factor(gram, labeled.weights, noise) for noise in noises]
    if len(noises) == 1:
        return _fit(factors[0], labeled, noises[0])
    shares = softmax([_log_likelihood(factor, labeled) for factor in factors])
    likely = np.flatnonzero(shares >= _LEAST_SHARE).tolist()
    ridges, shares = [_fit(factors[at], labeled, noises[at]) for at in likely], shares[likely]
    shares /= shares.sum()
    duals, left_out, noise = (np.transpose(field) @ shares for field in zip(*ridges, strict=True))
    return Ridge(duals.T, left_out.T, float(noise))


def fit_duals(gram: Singles, labeled: LabeledSet, noise: float) -> Floats:
    """Only the `duals` of `fit_ridge` at this `noise`, which take a third of its work."""
    if (lower := _factor(gram, labeled.weights, noise)) is None:
        return 0 * labeled.targets
    return np.asarray(cholesky.solve(lower, labeled.targets))


def last_left_out(gram: Singles, labeled: LabeledSet, noise: float, n_last: int) -> Floats:
    """Only the last rows of `fit_ridge`'s `left_out`, which must hold their groups whole.

    The inverse of a triangle's last block is the last block of its inverse, so that is enough.
    """
    first, targets = len(labeled) - n_last, labeled.targets
    if (lower := _factor(gram, labeled.weights, noise)) is None:
        return 0 * targets[first:]
    root = cholesky.inverse(lower[first:, first:])
    duals = root.T @ cholesky.whiten(lower, targets)[first:]
    together = [rows - first for rows in labeled.left_out_together if rows[0] >= first]
    return targets[first:] - left_out_residuals(root, duals, together)


def _factor(gram: Singles, weights: Floats, noise: float) -> Floats | None:
    """The covariance's Cholesky factor. The sigmoid kernel may have none."""
    covariance = gram.astype(np.float64, order="C")
    covariance += 1
    covariance[np.diag_indices(len(covariance))] += noise / weights
    return cholesky.factor(covariance)


def _log_likelihood(lower: Floats | None, labeled: LabeledSet) -> float:
    """The marginal one, at the best overall scale and less a constant."""
    if lower is None:
        return -1e300
    whitened = cholesky.whiten(lower, labeled.targets)
    log_determinant = 2 * np.log(lower.diagonal()).sum()
    misfit = log_determinant + len(whitened) * np.log(np.vdot(whitened, whitened))
    return float(-(labeled.n_classes - 1) / 2 * misfit)


def _fit(lower: Floats | None, labeled: LabeledSet, noise: float) -> Ridge:
    targets = labeled.targets
    if lower is None:
        return Ridge(0 * targets, 0 * targets, noise)
    root = cholesky.inverse(lower)
    duals = root.T @ (root @ targets)
    return Ridge(duals, targets - left_out_residuals(root, duals, labeled.left_out_together), noise)


def left_out_residuals(root: Floats, duals: Floats, together: Sequence[Ints] = ()) -> Floats:
    """Of rows left out alone, or `together`. The covariance's inverse is `root.T @ root`."""
    residuals = duals / np.einsum("ij,ij->j", root, root)[:, None]
    for rows in together:
        residuals[rows] = np.linalg.solve(root[:, rows].T @ root[:, rows], duals[rows])
    return np.asarray(residuals)
