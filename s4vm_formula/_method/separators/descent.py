"""Lines 3 to 6 of Algorithm 3: from one start, alternate between f and the labels."""

import numpy as np

from ..._base.arrays import Ints, Singles
from ..._base.compiled import compiled
from ..svm.s3vm import Problem, Solution, fit_svms, measure_losses
from .balance import Balance
from .sorting import cheapest_labels

MAX_ROUNDS = 200
SHARE_APPLIED = 0.8  # of the proposed changes; applying them all can cycle
TOLERANCE = 1e-3
_MODULUS, _MULTIPLIER = 2**31 - 1, 48271  # of Park and Miller's generator
_FIRST_TOLERANCE = 0.3
_TOLERANCE_PER_SHARE_MOVING = 10  # rough solutions do while many labels still move


def descend(
    problem: Problem, solution: Solution, labels: Ints, balance: Balance, seed: int
) -> None:
    """Leave `solution` and `labels`, which begin with the labeled rows', at a local minimum."""
    scratch = _scratch(problem)
    _alternate(problem, solution, labels, *balance, *scratch, _FIRST_TOLERANCE, MAX_ROUNDS, seed)


def fit_labels(
    problem: Problem, solution: Solution, labels: Ints, tolerance: float = TOLERANCE
) -> Singles:
    """Solve for f alone, and return the hinge losses: classes by unlabeled rows.

    This is a descent of one round, since a second way into the solver would have to be compiled.
    """
    losses, unused = _scratch(problem)
    _alternate(problem, solution, labels, unused, unused, losses, unused, tolerance, 1, 0)
    return losses


def _scratch(problem: Problem) -> tuple[Singles, Ints]:
    """Room for the losses, (classes, unlabeled rows), and for a proposed label for each row."""
    shape = len(problem.class_weights), len(problem.row_costs) - problem.n_labeled
    return np.empty(shape, dtype=np.float32), np.zeros(shape[1], dtype=np.int32)


@compiled
def _alternate(
    problem: Problem,
    solution: Solution,
    labels: Ints,
    fewest: Ints,
    most: Ints,
    losses: Singles,
    proposal: Ints,
    tolerance: float,
    max_rounds: int,
    seed: int,
) -> None:
    """Fit the SVMs and move the labels toward the cheapest, until no change is proposed."""
    unlabeled = labels[problem.n_labeled :]
    for round_ in range(1, max_rounds + 1):
        fit_svms(problem, labels, solution, tolerance)
        measure_losses(problem, solution, losses)
        if round_ == max_rounds or problem.stop[0]:
            return
        cheapest_labels(losses, fewest, most, proposal)
        n_proposed = 0
        for row in range(len(unlabeled)):
            if proposal[row] != unlabeled[row]:
                n_proposed += 1
                # NumPy's generator would add seconds to the compile.
                seed = seed * _MULTIPLIER % _MODULUS
                if seed < SHARE_APPLIED * _MODULUS:
                    unlabeled[row] = proposal[row]
        if not n_proposed and tolerance == TOLERANCE:
            return
        enough = _TOLERANCE_PER_SHARE_MOVING * n_proposed / len(unlabeled)
        tolerance = max(TOLERANCE, min(tolerance, enough))


def draw_seeds(n_starts: int, random: np.random.Generator) -> Ints:
    return random.integers(1, _MODULUS, n_starts)
