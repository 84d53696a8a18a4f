"""Step 2: diverse low-density labelings of the unlabeled rows (Eq. 9)."""

from functools import partial

import numpy as np

from ..arrays import Floats, Ints
from ..options import Options
from ..workers import Workers
from .annealing import anneal
from .auto import automatic_balance, lacks_evidence, leave_out_folds, most_typical
from .balance import Balance
from .sampling import draw_starts, local_minima, representatives
from .separator import Separator
from .space import SearchSpace

_USUAL_NUMBER = {"sampling": 10, "annealing": 3}
_BETA_AROUND_PRIOR = 0.1


def find_separators(
    space: SearchSpace,
    baseline: Ints,
    prior: Floats | None,
    options: Options,
    random: np.random.Generator,
    workers: Workers,
) -> tuple[list[Separator], bool]:
    """The separators, least objective first, and whether they may overrule the `baseline`."""
    n_separators = options.n_separators or _USUAL_NUMBER[options.search]
    balance = _balance(space, prior, options)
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
    labelings = labelings[chosen]
    guesses_shares = options.balance == "auto" and prior is None
    doubted = guesses_shares and lacks_evidence(space, baseline, labelings, solved)
    rules = [partial(space.rule, *own) for own in zip(labelings, solved, strict=True)]
    return list(map(Separator, labelings, objectives[chosen], rules)), not doubted


def _balance(space: SearchSpace, prior: Floats | None, options: Options) -> Balance:
    n_rows = len(space.rows) - len(space.known)
    if not isinstance(options.balance, str):
        shares = np.bincount(space.known) / len(space.known) if prior is None else prior
        return Balance.around(shares, options.balance, n_rows)
    if prior is not None:
        return Balance.around(prior, _BETA_AROUND_PRIOR, n_rows)
    return automatic_balance(space, options.cost)
