"""Step 2: diverse low-density labelings of the unlabeled rows (Eq. 9)."""

import numpy as np

from .arrays import Floats, Ints
from .balance import Balance, plausible_balance
from .options import Options
from .sampling import draw_starts, local_minima, representatives
from .search import SearchSpace
from .svm import vote
from .workers import Workers


def unlabeled_cost(options: Options, n_labeled: int, n_unlabeled: int, n_searched: int) -> float:
    """C2 for each searched row. In a sample, a row stands for several."""
    if isinstance(options.cost_unlabeled, str):
        return options.cost * min(2 * n_labeled / n_searched, 1)
    given = options.cost_unlabeled
    return min(given * n_unlabeled / n_searched, max(given, options.cost))


def find_separators(
    space: SearchSpace,
    baseline: Ints,
    prior: Floats | None,
    options: Options,
    random: np.random.Generator,
    workers: Workers,
) -> tuple[Ints, Floats]:
    """Labelings of the searched rows (separators by rows) and their objectives, least first."""
    balance = _balance(space, baseline, prior, options)
    starts = draw_starts(baseline, len(space.baseline.labels), options.n_starts, random)
    labelings, objectives = local_minima(
        space.problem, space.known, starts, balance, random, workers
    )
    chosen = representatives(labelings, objectives, options.n_separators or 10, random)
    return labelings[chosen], objectives[chosen]


def _balance(space: SearchSpace, baseline: Ints, prior: Floats | None, options: Options) -> Balance:
    counts, n_rows = np.bincount(space.known), len(baseline)
    if prior is not None or not isinstance(options.balance, str):
        beta = 0.1 if isinstance(options.balance, str) else options.balance
        return Balance.around(counts / counts.sum() if prior is None else prior, beta, n_rows)
    firm = space.solve(baseline[:0], space.with_costs(100, 0))
    guesses = [vote(space.decision_values(firm)[-n_rows:], len(counts))]
    if counts.sum() >= 30:
        guesses.append(baseline)
    predicted = np.array([np.bincount(g, minlength=len(counts)) / n_rows for g in guesses])
    return plausible_balance(counts, predicted, n_rows)
