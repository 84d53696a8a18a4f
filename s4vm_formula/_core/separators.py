"""Step 2: diverse low-density labelings of the unlabeled rows (Eq. 9)."""

from typing import NamedTuple

import numpy as np

from .annealing import anneal
from .arrays import Floats, Ints
from .auto import automatic_balance, leave_out_folds, most_typical
from .balance import Balance
from .options import Options
from .s3vm import Problem
from .sampling import draw_starts, local_minima, representatives
from .search import SearchSpace
from .svm import vote
from .workers import Workers

_USUAL_NUMBER = {"sampling": 10, "annealing": 3}
_BETA_AROUND_PRIOR = 0.1


class Found(NamedTuple):
    """Labelings of the searched rows, least objective first, and the problem that each solves."""

    labelings: Ints
    objectives: Floats
    problems: list[Problem]


def find_separators(
    space: SearchSpace,
    baseline: Ints,
    prior: Floats | None,
    options: Options,
    random: np.random.Generator,
    workers: Workers,
) -> Found:
    """`baseline` has the plain SVM's labels for the searched rows."""
    n_separators = options.n_separators or _USUAL_NUMBER[options.search]
    balance = _balance(space, prior, options.balance)
    problems = [space.problem] * n_separators
    if options.balance == "auto":
        problems = leave_out_folds(space.problem, space.known, n_separators, random)

    if options.search == "annealing":
        labelings, objectives = anneal(
            problems, space.known, balance, options.n_starts, random, workers
        )
        chosen = list(range(n_separators))
    else:
        starts = draw_starts(baseline, len(balance.most), options.n_starts, random)
        labelings, objectives = local_minima(
            problems, space.known, starts, balance, random, workers
        )
        if options.balance == "auto":
            chosen = most_typical(labelings, n_separators)
        else:
            chosen = representatives(labelings, objectives, n_separators, random)

    chosen.sort(key=objectives.__getitem__)
    solved = [problems[n % n_separators] for n in chosen]
    return Found(labelings[chosen], objectives[chosen], solved)


def _balance(space: SearchSpace, prior: Floats | None, beta: float | str) -> Balance:
    n_labeled = len(space.known)
    n_rows = len(space.rows) - n_labeled
    if not isinstance(beta, str):
        shares = np.bincount(space.known) / n_labeled if prior is None else prior
        return Balance.around(shares, beta, n_rows)
    if prior is not None:
        return Balance.around(prior, _BETA_AROUND_PRIOR, n_rows)
    supervised = space.solve(space.known[:0], space.problem)
    values = space.decision_values(supervised)[n_labeled:]
    return automatic_balance(space.known, vote(values, len(space.baseline.labels)))
