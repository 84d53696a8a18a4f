"""Step 2: diverse low-density labelings of the unlabeled rows (Eq. 9)."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..committee.mixture import Mixture, learn_mixture
from ..svm.s3vm import Problem, objective
from .annealing import anneal
from .auto import (
    automatic_balance,
    is_one_sided,
    leave_out_folds,
    left_out_hits,
    most_typical,
    vouched_for,
)
from .balance import Balance
from .sampling import draw_starts, local_minima, representatives
from .separator import Separator
from .sorting import cheapest_labels
from .space import ModelSpace, SearchSpace

_USUAL_NUMBER = {"sampling": 10, "annealing": 3}
_USUAL_STARTS = 100
_MANY_CLASSES = 6  # then a start is dear, and the learned kernel's starts agree anyway
_FOLDS = 10
_BETA_AROUND_PRIOR = 0.1
_COST_IN_LEARNED_KERNEL = 3.0
_CONVINCING_ERROR = 0.8  # of the learned kernel on left-out labels, as a share of a constant's


class Candidates(NamedTuple):
    separators: list[Separator]  # least objective first
    convincing: bool  # enough to overrule the baseline
    kernel_weights: dict[str, float] | None = None


def find_separators(space: ModelSpace, baseline: Ints, random: np.random.Generator) -> Candidates:
    """`baseline` has the plain SVM's labels for the searched rows."""
    options = space.options
    doubtful = _guesses_shares(space) and not options.is_balanced and is_one_sided(baseline)
    find = _in_learned_kernel if options.learns_kernel else _in_same_kernel
    found = find(space, baseline, doubtful, random)
    found.separators.sort(key=lambda separator: separator.objective)
    return found


def _in_same_kernel(
    space: ModelSpace, baseline: Ints, doubtful: bool, random: np.random.Generator
) -> Candidates:
    n_separators = space.options.n_separators or _USUAL_NUMBER[space.options.search]
    labelings, objectives, solved = _search(space, baseline, n_separators, _USUAL_STARTS, random)
    rules = [partial(space.rule, *own) for own in zip(labelings, solved, strict=True)]
    separators = list(map(Separator, labelings, objectives, rules))
    convincing = not doubtful or vouched_for(
        space.known, left_out_hits(space, labelings, solved), baseline
    )
    return Candidates(separators, convincing)


def _in_learned_kernel(
    model_space: ModelSpace, baseline: Ints, doubtful: bool, random: np.random.Generator
) -> Candidates:
    """Ridge regressions join the search's separators. They stand for doubt about the kernel."""
    roles, options, workers = model_space.roles, model_space.options, model_space.workers
    mixture = learn_mixture(
        model_space.x, model_space.known, roles.anchor_weights, options.kernel == "linear"
    )
    if options.cost_unlabeled == "auto":
        options = replace(options, cost=_COST_IN_LEARNED_KERNEL / roles.anchor_weights.mean())
    space = SearchSpace(roles, mixture.matrix(workers), options, workers)

    plausible = [mixture, *mixture.plausible()][: np.count_nonzero(mixture.weights)]
    guesses = [_ridge_labels(own.scores[len(space.known) :], space) for own in plausible]
    start, n_separators = guesses[0], _USUAL_NUMBER[options.search]
    # In balanced accuracy, one left-out row of a rare class would decide.
    if not options.is_balanced and _baseline_does_better(model_space, mixture, random):
        guesses.insert(0, baseline)
    if options.n_separators:
        guesses = guesses[: options.n_separators // 3]
        n_separators = options.n_separators - len(guesses)
    n_starts = _USUAL_STARTS
    if options.search == "sampling":  # the guess itself is one more
        n_starts = max(n_separators * (3 if len(roles.labels) < _MANY_CLASSES else 1) - 1, 1)
    labelings, objectives, _solved = _search(space, start, n_separators, n_starts, random)
    found = [*zip(labelings, objectives, strict=True)]
    found += [(labels, objective(space.solve(labels, space.problem))) for labels in guesses]
    return Candidates(
        [Separator(labels, value, partial(model_space.rule, labels)) for labels, value in found],
        not doubtful or float(mixture.weights @ mixture.errors) < _CONVINCING_ERROR,
        {own.name: float(w) for own, w in zip(mixture.candidates, mixture.weights, strict=True)},
    )


def _baseline_does_better(space: ModelSpace, mixture: Mixture, random: np.random.Generator) -> bool:
    """On left-out labels. Then it is itself a plausible separator."""
    folds = leave_out_folds(space.problem_at(space.options.cost, 0), space.known, _FOLDS, random)
    hits = left_out_hits(space, np.empty((_FOLDS, 0), dtype=np.int32), folds)
    own_hits = mixture.left_out_scores.argmax(axis=1) == space.known
    return bool(mixture.ridge.weights @ (1.0 * hits - own_hits) > 0)


def _ridge_labels(scores: Floats, space: SearchSpace) -> Ints:
    """Within the balance, if the user set one."""
    labels: Ints = scores.argmax(axis=1).astype(np.int32)
    if not _guesses_shares(space):
        cheapest_labels(np.ascontiguousarray(-scores.T, np.float32), *_balance(space), labels)
    return labels


def _guesses_shares(space: SearchSpace) -> bool:
    return space.options.balance == "auto" and space.roles.class_prior is None


def _search(
    space: SearchSpace,
    guess: Ints,
    n_separators: int,
    usual_starts: int,
    random: np.random.Generator,
) -> tuple[Ints, Floats, list[Problem]]:
    """The labelings, their objectives, and the problem that each solves."""
    options, workers, balance = space.options, space.workers, _balance(space)
    n_starts = options.n_starts or usual_starts
    problems = [space.problem] * n_separators
    if options.balance == "auto":
        problems = leave_out_folds(space.problem, space.known, n_separators, random)

    if options.search == "annealing":
        labelings, objectives = anneal(problems, space.known, balance, n_starts, random, workers)
        chosen = list(range(n_separators))
    else:
        starts = draw_starts(guess, len(balance.most), n_starts, random)
        labelings, objectives = local_minima(
            problems, space.known, starts, balance, random, workers
        )
        if options.balance == "auto":
            chosen = most_typical(labelings, n_separators)
        else:
            chosen = representatives(labelings, objectives, n_separators, random)
    return labelings[chosen], objectives[chosen], [problems[n % n_separators] for n in chosen]


def _balance(space: SearchSpace) -> Balance:
    n_rows, prior, beta = len(space.roles.searched), space.roles.class_prior, space.options.balance
    if not isinstance(beta, str):
        shares = np.bincount(space.known) / len(space.known) if prior is None else prior
        return Balance.around(shares, beta, n_rows)
    if prior is not None:
        return Balance.around(prior, _BETA_AROUND_PRIOR, n_rows)
    return automatic_balance(space, space.options.cost)
