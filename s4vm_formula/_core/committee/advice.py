"""Which rows to label next: the ridge, read as a Gaussian process."""

import numpy as np
from scipy.special import softmax

from ..arrays import Floats, Ints
from .mixture import Mixture

_SHARPNESS = 4  # with which doubt falls away from a boundary
_SAME_ROW = 0.01  # a squared distance in the kernel, in which the mean one is 2


def most_informative(
    mixture: Mixture, n: int, balanced: bool, n_first: int = 0
) -> tuple[Ints, Floats]:
    """Positions among the unlabeled rows, and the share of their doubt that each label removes.

    Each pick lowers the variance of the others most, given the picks before it. A row's variance
    counts by how unsure its class is. The smallest margins alone would all lie in one spot.
    """
    n_labeled = len(mixture.ridge.classes)
    rows, with_labeled = np.arange(n_labeled, mixture.n_rows), mixture.with_labeled
    kernel, cross = mixture.between(rows, rows), with_labeled[n_labeled:]
    covariance = kernel - (cross @ mixture.inverse).astype(np.float32) @ cross.T
    sizes = np.bincount(mixture.ridge.classes)
    doubt = _doubt(mixture.scores[n_labeled:], balanced * (1 - sizes / sizes.max())).astype(
        np.float32
    )
    total = max(doubt @ covariance.diagonal(), 1e-30)

    picks, removed = np.empty(min(n, len(rows)), dtype=np.intp), np.empty(min(n, len(rows)))
    distances = kernel.diagonal()[:, None] + with_labeled.diagonal() - 2 * cross
    discount = np.where(distances.min(axis=1) < _SAME_ROW, 1e-6, 1)
    for turn in range(len(picks)):
        variances = np.maximum(covariance.diagonal(), 0) + mixture.noise
        gains = np.einsum("ij,ij,j->i", covariance, covariance, doubt) / variances * discount
        gains[picks[:turn]] = -1
        picks[turn] = pick = turn if turn < n_first else gains.argmax()
        removed[turn] = gains[pick] / total
        discount[kernel.diagonal() + kernel[pick, pick] - 2 * kernel[pick] < _SAME_ROW] = 1e-6
        covariance -= np.outer(covariance[pick], covariance[pick] / np.float32(variances[pick]))
    return picks, np.maximum.accumulate(removed[::-1])[::-1]


def _doubt(scores: Floats, rarity: Floats) -> Floats:
    """High near a boundary, and where a rare class is likely: its few labels say least."""
    second, first = np.sort(scores, axis=1)[:, -2:].T
    unsure = np.exp(-_SHARPNESS * (first - second) / (np.mean(first - second) + 1e-30))
    return np.asarray(unsure + _SHARPNESS * softmax(_SHARPNESS * scores, axis=1) ** 2 @ rarity**2)
