"""Lines 3 to 6 of Algorithm 3: from one start, alternate between f and the labels."""

import numpy as np

from .arrays import Ints, Singles
from .compiled import compiled
from .s3vm import Problem, Solution, fit_svms, measure_losses
from .sorting import cheapest_labels

MAX_ROUNDS = 200
SHARE_APPLIED = 0.8  # of the proposed changes; applying them all can cycle
TOLERANCE = 1e-3
_FIRST_TOLERANCE = 0.3
_TOLERANCE_PER_SHARE_MOVING = 10  # rough solutions do while many labels still move


@compiled
def descend(
    problem: Problem,
    solution: Solution,
    labels: Ints,
    fewest: Ints,
    most: Ints,
    losses: Singles,
    proposal: Ints,
    seed: int,
) -> None:
    """Leave `labels` and `solution` at a local minimum. `losses` and `proposal` are scratch."""
    unlabeled = labels[problem.n_labeled :]
    tolerance = _FIRST_TOLERANCE
    for round_ in range(1, MAX_ROUNDS + 1):
        fit_svms(problem, labels, solution, tolerance)
        if round_ == MAX_ROUNDS or problem.stop[0]:
            return
        measure_losses(problem, solution, losses)
        cheapest_labels(losses, fewest, most, proposal)
        n_proposed = 0
        for row in range(len(unlabeled)):
            if proposal[row] != unlabeled[row]:
                n_proposed += 1
                # Park and Miller's generator: NumPy's would add seconds to the compile.
                seed = seed * 48271 % 2147483647
                if seed < SHARE_APPLIED * 2147483647:
                    unlabeled[row] = proposal[row]
        if not n_proposed and tolerance == TOLERANCE:
            return
        enough = _TOLERANCE_PER_SHARE_MOVING * n_proposed / len(unlabeled)
        tolerance = max(TOLERANCE, min(tolerance, enough))


def draw_seeds(n_starts: int, random: np.random.Generator) -> Ints:
    return random.integers(1, 2147483647, n_starts)
