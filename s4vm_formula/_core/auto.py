"""What `cost_unlabeled="auto"` and `balance="auto"` do. docs/method.md has the evidence.

The paper trusts the few labeled rows entirely, both their class shares and each of their places.
Here neither is trusted, so a label changes only if the change does not hang on such an accident.
"""

import numpy as np

from .arrays import Floats, Ints, Singles
from .balance import Balance
from .s3vm import Problem

_LEAST_LABELED_COST = 120  # of all labeled rows together, for a kernel of unit variance
_UNLABELED_PER_LABELED = 0.7  # the ratio of the two groups' total costs
_IMAGINED_ROWS = 2  # of each class, to pull a few labels' shares toward equal ones


def automatic_costs(
    cost: float, labeled_weight: float, n_labeled: int, n_searched: int, variance: float
) -> tuple[float, float]:
    """C1 and C2. With a softer C1, the cheapest separator gives up on the labeled rows."""
    c1 = max(cost, _LEAST_LABELED_COST / (labeled_weight * variance))
    return c1, c1 * min(_UNLABELED_PER_LABELED * n_labeled / n_searched, 1)


def kernel_variance(kernel: Singles) -> float:
    """The rows' variance in the kernel's feature space, which sets the scale of every cost."""
    sample = kernel[:: 1 + len(kernel) // 256, :: 1 + len(kernel) // 256].astype(np.float64)
    return max(float(sample.diagonal().mean() - sample.mean()), 1e-3)


def automatic_balance(known: Ints, predicted: Ints) -> Balance:
    """Any share between the labeled rows' own and the one that an SVM on them predicts."""
    counts = np.bincount(known) + _IMAGINED_ROWS
    shares: Floats = np.array([counts, np.bincount(predicted, minlength=len(counts))], dtype=float)
    shares /= shares.sum(axis=1, keepdims=True)
    return Balance.between(shares.min(axis=0), shares.max(axis=0), len(predicted))


def leave_out_folds(
    problem: Problem, known: Ints, n_folds: int, random: np.random.Generator
) -> list[Problem]:
    """Copies of `problem` that each ignore one fold of the labeled rows, but no whole class."""
    spare = random.permutation(np.flatnonzero(np.bincount(known)[known] > 1))
    if n_folds == 1 or not len(spare):
        return [problem] * n_folds
    spare = spare[np.argsort(known[spare], kind="stable")]
    step = min(n_folds, len(spare))
    problems = [problem._replace(row_costs=problem.row_costs.copy()) for _ in range(n_folds)]
    for fold, partial in enumerate(problems):
        partial.row_costs[spare[fold % step :: step]] = 0
    return problems


def most_typical(labelings: Ints, n_folds: int) -> list[int]:
    """For each fold, the one of its labelings that differs least from its others."""
    chosen = []
    for fold in range(min(n_folds, len(labelings))):
        own = labelings[fold::n_folds]
        chosen.append(fold + n_folds * int(np.argmin([(own != one).sum() for one in own])))
    return chosen
