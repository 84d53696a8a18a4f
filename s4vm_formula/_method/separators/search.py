"""Step 2 in the model's own kernel: diverse low-density labelings of the searched rows (Eq. 9)."""

from functools import partial

import numpy as np

from ..._base.arrays import Ints
from .annealing import anneal
from .auto import automatic_balance, is_one_sided, leave_out_folds, most_typical, vouched_for
from .balance import given_balance
from .sampling import draw_starts, local_minima, representatives
from .separator import Separator
from .space import ModelSpace

_DEFAULT_SEPARATORS = {"sampling": 10, "annealing": 3}
_DEFAULT_STARTS = 100


def find_separators(space: ModelSpace, baseline: Ints) -> tuple[list[Separator], bool]:
    """The separators, least objective first, and whether they may overrule the baseline.

    `baseline` has the plain SVM's class for each sampled unlabeled row.
    """
    options, workers = space.options, space.workers
    random = np.random.default_rng([space.partition.seed, 1])
    given = given_balance(space.partition, options)
    balance = given or automatic_balance(space, options.label_cost)
    n_separators = options.n_separators or _DEFAULT_SEPARATORS[options.search]
    n_starts, problems = options.n_starts or _DEFAULT_STARTS, [space.problem] * n_separators
    if options.balance == "auto":
        problems = leave_out_folds(space.problem, space.known, n_separators, random)

    if options.search == "annealing":
        labelings, objectives = anneal(problems, space.known, balance, n_starts, random, workers)
        chosen = list(range(n_separators))
    else:
        starts = draw_starts(baseline, len(balance.most), n_starts, random)
        labelings, objectives = local_minima(
            problems, space.known, starts, balance, random, workers
        )
        if options.balance == "auto":
            chosen = most_typical(labelings, n_separators)
        else:
            chosen = representatives(labelings, objectives, n_separators, random)

    labelings, solved = labelings[chosen], [problems[n % n_separators] for n in chosen]
    n_classes = len(space.partition.class_codes)
    found = [
        Separator(labels, objective, n_classes, partial(space.rule, labels, problem))
        for labels, objective, problem in zip(labelings, objectives[chosen], solved, strict=True)
    ]
    found.sort(key=lambda separator: separator.objective)
    is_doubtful = not given and not options.is_balanced and is_one_sided(baseline)
    return found, not is_doubtful or vouched_for(space, labelings, solved, baseline)
