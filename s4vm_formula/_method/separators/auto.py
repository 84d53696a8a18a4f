"""What `balance="auto"` does. docs/method.md gives the reasons.

The paper trusts the few labeled rows entirely, both their class shares and each of their places.
Here neither is trusted, so a label changes only if the change does not hang on such an accident.
"""

import numpy as np

from ..._base.arrays import NO_ROWS, Ints
from ..constants import ONE_SIDED_ERROR_SHARE, ONE_SIDED_SHARE, PSEUDO_COUNT
from ..svm.s3vm import Problem
from .balance import Balance
from .space import SearchSpace

IMAGINED_ROWS = PSEUDO_COUNT


def automatic_balance(space: SearchSpace, cost: float) -> Balance:
    """Any share between three estimates: the labeled rows', and two SVMs' fitted to them.

    One SVM has the search's cost. The other has the user's `cost`, and equal class weights.
    """
    counts, problem = np.bincount(space.known), space.problem
    even = space.problem_at(min(cost, space.costs[0]), 0)._replace(
        class_weights=(counts.mean() / counts).astype(np.float32)
    )
    estimates = [counts + PSEUDO_COUNT]
    for supervised in (problem, even):
        predicted = space.classify(space.solve(NO_ROWS, supervised))[len(space.known) :]
        estimates.append(np.bincount(predicted, minlength=len(counts)))
    shares = estimates / np.sum(estimates, axis=1, keepdims=True)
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
    return [ignoring(problem, spare[fold % step :: step]) for fold in range(n_folds)]


def ignoring(problem: Problem, labeled: Ints) -> Problem:
    """The `problem` with no cost on these `labeled` rows."""
    costs = problem.row_costs.copy()
    costs[labeled] = 0
    return problem._replace(row_costs=costs)


def most_typical(labelings: Ints, n_folds: int) -> list[int]:
    """For each fold, the position of the one of its labelings that differs least from its others.

    `labelings` is (starts, rows), and the starts took the folds in turn.
    """
    chosen = []
    for fold in range(min(n_folds, len(labelings))):
        of_fold = labelings[fold::n_folds]
        differences = [(of_fold != labeling).sum() for labeling in of_fold]
        chosen.append(fold + n_folds * int(np.argmin(differences)))
    return chosen


def is_one_sided(baseline: Ints) -> bool:
    """Whether the baseline gives nearly all rows one class.

    Then it stands, unless left-out labels vouch for the separators: unlabeled rows cannot tell a
    rare class from one that the labels under-sampled.
    """
    return bool(np.bincount(baseline).max() >= ONE_SIDED_SHARE * len(baseline))


def vouched_for(
    space: SearchSpace, labelings: Ints, problems: list[Problem], baseline: Ints
) -> bool:
    """Whether the separators get clearly more left-out labels right than one class would."""
    known, right = space.known, np.zeros(len(space.known), dtype=bool)
    for labels, problem in zip(labelings, problems, strict=True):
        left_out = np.flatnonzero(problem.row_costs[: len(known)] == 0)
        right[left_out] = space.classify(space.solve(labels, problem))[left_out] == known[left_out]
    constant_errors = (known != np.bincount(baseline).argmax()).sum()
    return bool((~right).sum() < ONE_SIDED_ERROR_SHARE * constant_errors)
