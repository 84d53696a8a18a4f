"""The search for very many classes, with one ridge regression in place of an SVM for each pair.

It alternates as the paper's descent does: fit to the present labels, then give each unlabeled row
the class that the other rows suggest, within the bounds on the classes' shares.
"""

import numpy as np
from scipy import linalg, sparse

from ..._base.arrays import NO_ROWS, Floats, Ints, Singles
from .. import constants
from ..separators.balance import Balance
from ..separators.sorting import prices_for
from ..separators.space import SearchSpace
from .kernels import Mixture
from .labeled import LabeledSet
from .members import Evidence
from .search import first_guess, plan_folds
from .views import Block, View


def search_by_ridge(
    sample: Block,
    nodes: Ints,
    mixture: Mixture,
    space: SearchSpace,
    labeled: LabeledSet,
    left_out: Floats,
) -> tuple[Evidence, View]:
    """What `search_by_svms` gives, from the same arguments.

    The folds only judge it. Each ignores a label of every class, so a last descent has them all.
    """
    gram = space.matrix[: space.n_rows, : space.n_rows] + np.float32(1)
    n_unlabeled = len(gram) - len(labeled)
    weights = np.r_[labeled.weights, np.full(n_unlabeled, constants.RIDGE_SEARCH_WEIGHT)]
    inverse = linalg.inv(gram + np.diag(constants.QUICK_NOISE / weights), check_finite=False)

    folds, guesses, balance = plan_folds(space, labeled)
    for fold, guess in zip(folds, guesses, strict=True):
        classes = np.r_[labeled.classes, guess]
        left_out[fold] = gram[fold] @ _descend(_without(inverse, fold), classes, labeled, balance)
    classes = np.r_[labeled.classes, first_guess(space, labeled, NO_ROWS)]
    duals = _descend(inverse, classes, labeled, balance)

    terms = [kernel.expansion(sample, nodes, share * duals) for share, kernel in mixture]
    intercept = duals.sum(axis=0).astype(np.float32)
    # Its fit to its own guesses is always clear, and so is no evidence of a gap.
    evidence = Evidence(left_out, _left_out_scores(duals, inverse, classes, len(labeled)))
    return evidence, lambda block: sum((term(block) for term in terms), intercept)


def _without(inverse: Floats, fold: Ints) -> Floats:
    """The inverse of the same matrix less the `fold`'s rows and columns, which become zeros."""
    across = inverse[fold]
    return np.asarray(inverse - across.T @ np.linalg.solve(across[:, fold], across))


def _descend(inverse: Floats, classes: Ints, labeled: LabeledSet, balance: Balance) -> Floats:
    """The duals (nodes, classes) of the ridge whose covariance has this `inverse`.

    `classes` has the labels, and then the guesses, which it changes.
    """

    def duals() -> Floats:
        indicators = sparse.csr_array(np.eye(labeled.n_classes)[classes])
        sums = (indicators.T @ inverse).T
        return np.asarray(sums - sums.mean(axis=1, keepdims=True))

    for _ in range(constants.RIDGE_SEARCH_ROUNDS):
        scores = _left_out_scores(duals(), inverse, classes, len(labeled))
        classes[len(labeled) :] = (scores - prices_for(-scores.T, *balance)).argmax(axis=1)
    return duals()


def _left_out_scores(duals: Floats, inverse: Floats, classes: Ints, n_labeled: int) -> Singles:
    """Each unlabeled node's scores without its own guess, with which no guess would ever move."""
    scores = -duals[n_labeled:] / inverse.diagonal()[n_labeled:, None] - 1 / duals.shape[1]
    scores[np.arange(len(scores)), classes[n_labeled:]] += 1
    return np.asarray(scores, dtype=np.float32)
