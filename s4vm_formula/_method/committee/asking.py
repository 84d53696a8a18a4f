"""Which rows to label next: the experts, read as one Gaussian process.

Each pick lowers the variance at the other rows most (Cohn et al., JAIR 1996), given the picks
before it. Taking the smallest margins instead would ask for many rows from one spot.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ..._base.arrays import Flags, Floats, Ints, Matrix, Singles, top_leads
from ..._base.blocks import fill_symmetric
from ..._base.workers import Workers
from .. import constants
from ..svm.kernels import squared_distances
from .committee import Committee
from .kernels import Mixture
from .views import Block, scaled

_SAME_ROW = 1e-4  # as a share of the mean squared distance
_WORTH_OF_A_COPY = 1e-6


class Belief(NamedTuple):
    """What is believed of a `sample`, which has the labeled rows and then the unlabeled ones."""

    sample: Block
    weights: Floats  # of the labeled rows
    counts: Ints  # of each class's labels
    mixture: Mixture  # how alike the classes of two rows are
    scores: Singles  # (unlabeled rows, classes)

    @classmethod
    def of(cls, committee: Committee) -> "Belief":
        labeled, scores = committee.labeled, committee.average(committee.sample_scores).T
        counts, unlabeled = np.bincount(labeled.classes), scores[len(labeled) :]
        return cls(committee.sample, labeled.weights, counts, committee.mixture, unlabeled)


def most_informative(
    belief: Belief, n: int, balanced: bool, workers: Workers, n_first: int = 0
) -> tuple[Ints, Floats]:
    """Positions among the sample's unlabeled rows, and the share of the doubt that each removes.

    The first `n_first` of those rows are taken whatever they are worth.
    """
    sample, weights, gram = belief.sample, belief.weights, prior_covariance(belief, workers)
    known, pool = slice(len(weights)), slice(len(weights), None)
    copies, noise = workers.beside(partial(_copies, sample[scaled], pool)), constants.ASKING_NOISE
    inverse = np.linalg.inv(gram[known, known] + np.diag(noise / weights))
    cross = gram[pool, known]
    covariance = gram[pool, pool] - (cross @ inverse).astype(np.float32) @ cross.T

    rarity = balanced * (1 - belief.counts / max(belief.counts.max(), 1))
    worth = row_worth(belief.scores, rarity).astype(np.float32)
    total_doubt = max(worth @ covariance.diagonal(), 1e-30)

    is_copy = copies()
    discount = np.where(is_copy[:, known].any(axis=1), _WORTH_OF_A_COPY, 1)

    n = min(n, len(worth))
    picks, removed = np.empty(n, dtype=np.intp), np.empty(n)
    # Each pick takes an outer product from the covariance. Keeping its `factors` apart, and
    # updating only what the gains need, is far quicker than rewriting that matrix.
    factors = np.empty((n, len(worth)))
    variances = covariance.diagonal().astype(np.float64)
    squares = np.einsum("ij,ij,j->i", covariance, covariance, worth).astype(np.float64)
    for turn in range(n):
        noisy, earlier = variances.clip(0) + noise, factors[:turn]
        gains = squares.clip(0) / noisy * discount
        gains[picks[:turn]] = -1
        picks[turn] = pick = turn if turn < n_first else gains.argmax()
        removed[turn] = gains[pick] / total_doubt
        discount[is_copy[pick, pool]] = _WORTH_OF_A_COPY

        factors[turn] = new = (covariance[pick] - earlier[:, pick] @ earlier) / np.sqrt(noisy[pick])
        weighted = worth * new
        along = covariance @ weighted.astype(np.float32) - (earlier @ weighted) @ earlier
        squares += new * (new * (new @ weighted) - 2 * along)
        variances -= new**2
    return picks, np.maximum.accumulate(removed[::-1])[::-1]


def _copies(x: Matrix, pool: slice) -> Flags:
    """Whether each row of the `pool` is all but equal to each row of `x`."""
    distances = squared_distances(x[pool], x)
    return np.asarray(distances <= _SAME_ROW * distances.mean())


def prior_covariance(belief: Belief, workers: Workers) -> Singles:
    """The experts' kernels by their weights, on the whole sample: centered, of variance 1."""
    sample, mixture = belief.sample, belief.mixture
    rows = np.arange(len(sample.rows))
    gram = np.zeros((len(rows), len(rows)), dtype=np.float32)

    def lower(block: slice) -> Matrix:
        some, earlier = rows[block], rows[: block.stop]
        return sum(share * kernel.between(sample, some, earlier) for share, kernel in mixture)

    fill_symmetric(gram, len(rows), lower, workers, "Asking")
    means = gram.mean(axis=0)
    gram += means.mean() - means
    gram -= means[:, None]
    gram /= max(gram.diagonal().mean(), np.float32(1e-6))
    return gram


def row_worth(scores: Singles, rarity: Floats) -> Floats:
    """How much each row's variance counts, from its `scores` (rows, classes).

    It is high near a boundary, and where a rare class is likely, as its few labels say least.
    """
    leads = top_leads(scores)
    unsure = np.exp(-constants.ASKING_SHARPNESS * leads / (np.mean(leads) + 1e-30))
    chances = softmax(constants.ASKING_TEMPERATURE * scores, axis=1)
    rare = constants.ASKING_RARE_WORTH * chances**2 @ rarity**2
    return np.asarray(unsure + rare)
