"""Algorithms 1 and 2: find separators (Eq. 9) by simulated annealing.

The paper leaves the start, the move and the schedule open. A move shuffles the labels of a random
share of one separator's rows, which keeps its balance. The temperature P starts at 1, and halves
after each seventh of `n_moves` moves that fail to beat the best state.
"""

import math
from typing import NamedTuple

import numpy as np

from ..._base.arrays import Floats, Ints, Singles
from ..._base.compiled import compiled, inner
from ..._base.workers import Workers, interruptibly
from ..constants import ANNEALING_MOVE_SHARES, ANNEALING_START_SHARE
from ..svm.s3vm import Problem, Solution, objective
from .balance import Balance
from .descent import MAX_ROUNDS, TOLERANCE, fit_labels
from .sorting import cheapest_labels

PENALTY = 1e5  # the paper's M
EPSILON = 0.05  # and its epsilon
_TEMPERATURES = [0.5**n for n in range(7)]


class _State(NamedTuple):
    labelings: Ints  # separators by unlabeled rows
    objectives: Floats  # Eq. 1 for each
    total: float  # Eq. 9


def anneal(
    problems: list[Problem],
    known: Ints,
    balance: Balance,
    n_moves: int,
    random: np.random.Generator,
    workers: Workers,
) -> tuple[Ints, Floats]:
    """Algorithm 1: the best labelings found, one for each of `problems`, and their objectives."""
    search = _LocalSearch(problems, known, balance, random)
    current = best = interruptibly(lambda: search(search.first_labelings()))

    def hold(temperature: float) -> None:
        nonlocal current, best
        failures = 0
        while failures < n_moves / len(_TEMPERATURES) and not workers.stop[0]:
            new = search(_neighbour(current.labelings, random))
            failures += not new.total < best.total - TOLERANCE * abs(best.total)
            if random.random() < math.exp(min(current.total - new.total, 0) / temperature):
                current = new
            if new.total < best.total:
                best = new

    workers.in_turn(hold, _TEMPERATURES, "Annealing")
    return best.labelings, best.objectives


def diversity_penalty(labelings: Ints) -> float:
    """M times the ordered pairs of separators with y_t' y_s / u >= 1 - epsilon."""
    alike = _differences(labelings) <= _too_close(labelings)
    return PENALTY * float(alike.sum() - len(labelings))


def _differences(labelings: Ints) -> Ints:
    """The number of rows on which two labelings differ: (separators, separators)."""
    return np.array([(labelings != labels).sum(axis=1) for labels in labelings])


def _too_close(labelings: Ints) -> int:
    """The most rows on which a penalized pair differs. Each takes 2 off y_t' y_s."""
    return int(EPSILON * labelings.shape[1] / 2)


def _neighbour(labelings: Ints, random: np.random.Generator) -> Ints:
    moved = labelings.copy()
    _shuffle(moved[random.integers(len(moved))], random.uniform(*ANNEALING_MOVE_SHARES), random)
    return moved


def _shuffle(labels: Ints, share: float, random: np.random.Generator) -> None:
    shuffled = random.random(len(labels)) < share
    labels[shuffled] = random.permutation(labels[shuffled])


class _LocalSearch:
    """Algorithm 2. It keeps each separator's SVMs between calls, as their warm start."""

    def __init__(
        self,
        problems: list[Problem],
        known: Ints,
        balance: Balance,
        random: np.random.Generator,
    ) -> None:
        self.problems, self.known, self.balance, self.random = problems, known, balance, random
        self.solutions = [Solution.blank(problem) for problem in problems]

    def first_labelings(self) -> Ints:
        """The supervised SVM's labels within the balance, shuffled in part for all but one."""
        n_unlabeled = len(self.problems[0].row_costs) - len(self.known)
        labelings = np.zeros((len(self.solutions), n_unlabeled), dtype=np.int32)
        for labels, problem, solution in zip(labelings, self.problems, self.solutions, strict=True):
            losses = fit_labels(problem, solution, self.known.astype(np.int32))
            cheapest_labels(losses, *self.balance, labels)
        for labels in labelings[1:]:
            _shuffle(labels, ANNEALING_START_SHARE, self.random)
        return labelings

    def __call__(self, labelings: Ints) -> _State:
        """Improve `labelings` in place until no single label is worth changing."""
        losses = self._fit(labelings)
        for _ in range(MAX_ROUNDS):
            if self.problems[0].stop[0] or not self._relabel(labelings, losses):
                break
            losses = self._fit(labelings)
        objectives = np.array([objective(solution) for solution in self.solutions])
        return _State(labelings, objectives, objectives.sum() + diversity_penalty(labelings))

    def _fit(self, labelings: Ints) -> Singles:
        """Line 2: fix the labels, and solve the SVMs. Losses are separators by classes by rows."""
        losses = np.empty((len(labelings), len(self.balance.most), labelings.shape[1]), np.float32)
        for t, (problem, solution) in enumerate(zip(self.problems, self.solutions, strict=True)):
            labels = np.concatenate([self.known, labelings[t]], dtype=np.int32)
            losses[t] = problem.row_costs[-1] * fit_labels(problem, solution, labels)
        return losses

    def _relabel(self, labelings: Ints, losses: Singles) -> int:
        """Lines 3 to 6. Returns the number of changes."""
        counts = np.array([np.bincount(labels, minlength=losses.shape[1]) for labels in labelings])
        order = self.random.permutation(labelings.size)
        closeness = _differences(labelings), _too_close(labelings)
        return _sweep(labelings, losses, order, counts, self.balance, *closeness)


@compiled
def _sweep(
    labelings: Ints,
    losses: Singles,
    order: Ints,
    counts: Ints,
    balance: Balance,
    differences: Ints,
    too_close: int,
) -> int:
    """Give one row of one separator at a time its best label by Eq. 9, until none changes.

    `order` runs through the cells of `labelings`, (separators, rows). The class `counts`,
    (separators, classes), and the `differences` are kept up to date. Returns the number of changes.
    """
    n_changes, settled = 0, False
    while not settled:
        settled = True
        for place in order:
            t, row = divmod(place, labelings.shape[1])
            for new in range(losses.shape[1]):
                old = labelings[t, row]
                if counts[t, old] <= balance.fewest[old] or counts[t, new] >= balance.most[new]:
                    continue
                change = float(losses[t, new, row] - losses[t, old, row])
                for s in range(len(labelings)):
                    after = differences[t, s] + _shift(labelings, s, t, row, new)
                    change += (
                        2 * PENALTY * ((after <= too_close) - (differences[t, s] <= too_close))
                    )
                if change < -1e-9:
                    for s in range(len(labelings)):
                        differences[t, s] += _shift(labelings, s, t, row, new)
                        differences[s, t] = differences[t, s]
                    labelings[t, row] = new
                    counts[t, old] -= 1
                    counts[t, new] += 1
                    n_changes, settled = n_changes + 1, False
    return n_changes


@inner
def _shift(labelings: Ints, s: int, t: int, row: int, new: int) -> int:
    """How the count of rows where s and t differ moves, if t gives `row` the label `new`."""
    if s == t:
        return 0
    return int(labelings[s, row] != new) - int(labelings[s, row] != labelings[t, row])
