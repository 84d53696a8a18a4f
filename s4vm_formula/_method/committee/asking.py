"""Which rows to label next: the experts, read as one Gaussian process.

Each pick lowers the variance at the other rows most (Cohn et al., JAIR 1996), given the picks
before it. Taking the smallest margins instead would ask for many rows from one spot.
"""

import numpy as np
from scipy.special import softmax

from ..._base.arrays import Floats, Ints, Singles
from .. import constants
from ..svm.kernels import squared_distances
from .committee import Committee
from .views import scaled

_SAME_ROW = 1e-4  # as a share of the mean squared distance
_WORTH_OF_A_COPY = 1e-6


def most_informative(
    committee: Committee, n: int, balanced: bool, n_first: int = 0
) -> tuple[Ints, Floats]:
    """Positions among the sample's unlabeled rows, and the share of the doubt that each removes.

    The first `n_first` of those rows are taken whatever they are worth.
    """
    sample, labeled, gram = committee.sample, committee.labeled, prior_covariance(committee)
    known, pool = slice(len(labeled)), slice(len(labeled), None)
    noise = constants.ASKING_NOISE
    inverse = np.linalg.inv(gram[known, known] + np.diag(noise / labeled.weights))
    cross = gram[pool, known]
    covariance = gram[pool, pool] - (cross @ inverse).astype(np.float32) @ cross.T

    counts = np.bincount(labeled.classes)
    scores = committee.average(committee.sample_scores).T[pool]
    worth = row_worth(scores, rarity=balanced * (1 - counts / counts.max())).astype(np.float32)
    total_doubt = max(worth @ covariance.diagonal(), 1e-30)

    distances = squared_distances(sample[scaled][pool], sample[scaled])
    is_copy = distances <= _SAME_ROW * distances.mean()
    discount = np.where(is_copy[:, known].any(axis=1), _WORTH_OF_A_COPY, 1)

    n = min(n, len(worth))
    picks, removed = np.empty(n, dtype=np.intp), np.empty(n)
    for turn in range(n):
        variances = np.maximum(covariance.diagonal(), 0) + noise
        gains = np.einsum("ij,ij,j->i", covariance, covariance, worth) / variances * discount
        gains[picks[:turn]] = -1
        picks[turn] = pick = turn if turn < n_first else gains.argmax()
        removed[turn] = gains[pick] / total_doubt
        discount[is_copy[pick, pool]] = _WORTH_OF_A_COPY
        covariance -= np.outer(covariance[pick], covariance[pick] / np.float32(variances[pick]))
    return picks, np.maximum.accumulate(removed[::-1])[::-1]


def prior_covariance(committee: Committee) -> Singles:
    """The experts' kernels by their weights, on the whole sample: centered, of variance 1."""
    sample, rows = committee.sample, np.arange(len(committee.sample.rows))
    parts = (weight * kernel.between(sample, rows, rows) for weight, kernel in committee.mixture)
    gram = np.asarray(sum(parts))
    means = gram.mean(axis=0)
    gram += means.mean() - means - means[:, None]
    return np.asarray(gram / max(gram.diagonal().mean(), np.float32(1e-6)))


def row_worth(scores: Singles, rarity: Floats) -> Floats:
    """How much each row's variance counts, from its `scores` (rows, classes).

    It is high near a boundary, and where a rare class is likely, as its few labels say least.
    """
    second, first = np.sort(scores, axis=1)[:, -2:].T
    unsure = np.exp(
        -constants.ASKING_SHARPNESS * (first - second) / (np.mean(first - second) + 1e-30)
    )
    chances = softmax(constants.ASKING_TEMPERATURE * scores, axis=1)
    rare = constants.ASKING_RARE_WORTH * chances**2 @ rarity**2
    return np.asarray(unsure + rare)
