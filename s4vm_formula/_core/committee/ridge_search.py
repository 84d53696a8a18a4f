"""The search for very many classes, with one ridge regression in place of an SVM for each pair.

It alternates as the paper's descent does: fit to the present labels, then give each unlabeled row
the class that the other rows suggest, within the bounds on the classes' shares.
"""

import numpy as np
from scipy import linalg

from .. import tuned
from ..arrays import Floats, Ints
from ..separators.balance import Balance
from ..separators.sorting import prices_for
from ..separators.space import SearchSpace
from .kernels import Mixture
from .labeled import LabeledSet
from .members import Evidence
from .search import plan_folds
from .views import Block, View


def search_by_ridge(
    sample: Block,
    nodes: Ints,
    mixture: Mixture,
    space: SearchSpace,
    labeled: LabeledSet,
    left_out: Floats,
) -> tuple[Evidence, View]:
    """What `search_by_svms` gives, from the same arguments."""
    folds, guesses, balance = plan_folds(space, labeled)
    gram = space.matrix[: space.n_rows, : space.n_rows] + np.float32(1)
    duals = np.zeros((len(gram), labeled.n_classes))
    for fold, guess in zip(folds, guesses, strict=True):
        fold_duals = _descend(gram, labeled, fold, guess, balance)
        left_out[fold] = gram[fold] @ fold_duals
        duals += fold_duals / len(folds)

    terms = [kernel.expansion(sample, nodes, share * duals) for share, kernel in mixture]
    intercept = duals.sum(axis=0).astype(np.float32)
    evidence = Evidence(left_out, gram[len(labeled) :] @ duals.astype(np.float32))
    return evidence, lambda block: sum((term(block) for term in terms), intercept)


def _descend(
    gram: Floats, labeled: LabeledSet, fold: Ints, guess: Ints, balance: Balance
) -> Floats:
    """The duals (nodes, classes) of a ridge that ignores the `fold` and starts from the `guess`."""
    kept, unlabeled = np.delete(np.arange(len(gram)), fold), slice(len(labeled) - len(fold), None)
    weights = np.r_[labeled.weights, np.full(len(guess), tuned.RIDGE_SEARCH_WEIGHT)][kept]
    covariance = gram[np.ix_(kept, kept)] + np.diag(tuned.QUICK_NOISE / weights)
    inverse = linalg.inv(covariance, overwrite_a=True, check_finite=False)

    classes = np.r_[labeled.classes, guess][kept]
    ideal = np.eye(labeled.n_classes) - 1 / labeled.n_classes
    for _ in range(tuned.RIDGE_SEARCH_ROUNDS):
        # Each row's scores without its own label, or no label would ever move.
        residuals = inverse[unlabeled] @ ideal[classes] / inverse.diagonal()[unlabeled, None]
        losses = (residuals - ideal[classes[unlabeled]]).T.astype(np.float32, order="C")
        classes[unlabeled] = (losses + prices_for(losses, *balance)[:, None]).argmin(axis=0)
    duals = np.zeros((len(gram), labeled.n_classes))
    duals[kept] = inverse @ ideal[classes]
    return duals
