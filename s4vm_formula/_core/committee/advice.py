"""Which rows to label next: the experts, read as one Gaussian process."""

import numpy as np
from scipy.special import softmax

from ..arrays import Floats, Ints, Singles
from ..svm.kernels import squared_distances
from .committee import Committee
from .views import scaled

NOISE = 0.6  # of a label
_SHARPNESS = 4  # with which doubt falls away from a boundary
_RARE = 6  # what a row that is surely of a rare class counts for, beside one on a boundary
_SAME_ROW = 1e-4  # as a share of the mean squared distance


def most_informative(
    committee: Committee, n: int, balanced: bool, n_first: int = 0
) -> tuple[Ints, Floats]:
    """Positions among the searched rows, and the share of their doubt that each label removes.

    After the `n_first` rows, each pick lowers the variance of the others most, given the picks
    before it. A row's variance counts by how unsure its class is. The smallest margins alone would
    all lie in one spot.
    """
    sample, labels, whole = committee.sample, committee.labels, joint_kernel(committee)
    known, rest = slice(len(labels)), slice(len(labels), None)
    kernel, cross = whole[rest, rest], whole[rest, known]
    inverse = np.linalg.inv(whole[known, known] + np.diag(NOISE / labels.weights))
    covariance = kernel - (cross @ inverse).astype(np.float32) @ cross.T
    sizes, scores = np.bincount(labels.classes), committee.joint(committee.opinions(sample))
    doubt = _doubt(scores.T[rest], balanced * (1 - sizes / sizes.max())).astype(np.float32)
    total = max(doubt @ covariance.diagonal(), 1e-30)

    picks, removed = np.empty(min(n, len(doubt)), dtype=np.intp), np.empty(min(n, len(doubt)))
    distances = squared_distances(sample[scaled][rest], sample[scaled])
    is_twin = distances <= _SAME_ROW * distances.mean()
    discount = np.where(is_twin[:, known].any(axis=1), 1e-6, 1)
    for turn in range(len(picks)):
        variances = np.maximum(covariance.diagonal(), 0) + NOISE
        gains = np.einsum("ij,ij,j->i", covariance, covariance, doubt) / variances * discount
        gains[picks[:turn]] = -1
        picks[turn] = pick = turn if turn < n_first else gains.argmax()
        removed[turn] = gains[pick] / total
        discount[is_twin[pick, rest]] = 1e-6
        covariance -= np.outer(covariance[pick], covariance[pick] / np.float32(variances[pick]))
    return picks, np.maximum.accumulate(removed[::-1])[::-1]


def joint_kernel(committee: Committee) -> Singles:
    """The experts' own by their weights, on the whole sample: centered, with a variance of 1."""
    sample, rows = committee.sample, np.arange(len(committee.sample.rows))
    kernel = np.asarray(sum(w * own.between(sample, rows, rows) for w, own in committee.kernels))
    means = kernel.mean(axis=0)
    kernel += means.mean() - means - means[:, None]
    return np.asarray(kernel / max(kernel.diagonal().mean(), np.float32(1e-6)))


def _doubt(scores: Singles, rarity: Floats) -> Floats:
    """High near a boundary, and where a rare class is likely: its few labels say least."""
    second, first = np.sort(scores, axis=1)[:, -2:].T
    unsure = np.exp(-_SHARPNESS * (first - second) / (np.mean(first - second) + 1e-30))
    return np.asarray(unsure + _RARE * softmax(_SHARPNESS * scores, axis=1) ** 2 @ rarity**2)
