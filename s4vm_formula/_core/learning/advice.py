"""Which rows to label next, and which labels to doubt: the ridge, read as a Gaussian process."""

import numpy as np

from ..arrays import Floats, Ints
from .mixture import Mixture

_SAME_ROW = 0.01  # a squared distance in the kernel, in which the mean one is 2


def most_informative(mixture: Mixture, n: int, balanced: bool) -> tuple[Ints, Floats]:
    """Positions among the unlabeled rows, and the share of their doubt that each label removes.

    Each pick lowers the variance of the others most, given the picks before it. A row's variance
    counts by how unsure its class is. The smallest margins alone would all lie in one spot.
    """
    n_labeled = len(mixture.ridge.classes)
    rows, with_labeled = np.arange(n_labeled, mixture.n_rows), mixture.with_labeled
    kernel, cross = mixture.between(rows, rows), with_labeled[n_labeled:]
    inverse = mixture.ridge.inverse(with_labeled, mixture.noise)
    covariance = kernel - (cross @ inverse).astype(np.float32) @ cross.T
    doubt = _doubt(mixture.scores[n_labeled:], balanced).astype(np.float32)
    total = max(doubt @ covariance.diagonal(), 1e-30)

    picks, removed = np.empty(min(n, len(rows)), dtype=np.intp), np.empty(min(n, len(rows)))
    distances = kernel.diagonal()[:, None] + with_labeled.diagonal() - 2 * cross
    discount = np.where(distances.min(axis=1) < _SAME_ROW, 1e-6, 1)
    for turn in range(len(picks)):
        variances = np.maximum(covariance.diagonal(), 0) + mixture.noise
        gains = np.einsum("ij,ij,j->i", covariance, covariance, doubt) / variances * discount
        gains[picks[:turn]] = -1
        picks[turn] = pick = gains.argmax()
        removed[turn] = gains[pick] / total
        discount[kernel.diagonal() + kernel[pick, pick] - 2 * kernel[pick] < _SAME_ROW] = 1e-6
        covariance -= np.outer(covariance[pick], covariance[pick] / np.float32(variances[pick]))
    return picks, np.minimum.accumulate(removed)


def _doubt(scores: Floats, balanced: bool) -> Floats:
    second, first = np.sort(scores, axis=1)[:, -2:].T
    doubt = np.exp(-(first - second) / (np.mean(first - second) + 1e-30) * _SHARP)
    classes = scores.argmax(axis=1)
    return np.asarray(doubt / np.bincount(classes)[classes] if balanced else doubt)


_SHARP = 1.0


def left_out_scores(mixture: Mixture) -> Floats:
    """Labeled rows by classes: what the other rows say of each."""
    ridge = mixture.ridge
    inverse = ridge.inverse(mixture.with_labeled, mixture.noise)
    residuals = inverse @ (ridge.targets - ridge.shares) / inverse.diagonal()[:, None]
    return np.asarray(ridge.targets - residuals)
