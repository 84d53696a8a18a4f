"""The paper's search for low-density separators, as one member of the committee.

Each separator ignores a fold of the labels, and is judged on that fold as an expert is.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from ..._base.arrays import Floats, Ints, Singles
from ..._base.options import Options
from ..._base.workers import Workers
from .. import constants
from ..partition import RowPartition
from ..scaled_rows import padded_square
from ..separators.annealing import anneal
from ..separators.auto import IMAGINED_ROWS, ignoring
from ..separators.balance import Balance, given_balance
from ..separators.descent import descend, draw_seeds
from ..separators.space import SearchSpace
from ..svm.machine import class_pairs, pairs_of
from ..svm.s3vm import Problem, Solution, objective
from .kernels import Mixture
from .labeled import LabeledSet
from .members import Evidence
from .ridge import fit_duals
from .views import Block, View


def search_space(
    sample: Block,
    nodes: Ints,
    mixture: Mixture,
    labeled: LabeledSet,
    partition: RowPartition,
    options: Options,
    workers: Workers,
) -> SearchSpace:
    """The `nodes` are positions in the sample: the `labeled` rows, then some unlabeled ones."""
    labeled_nodes = partition.labeled_sample[nodes[: len(labeled)]]
    unlabeled_nodes = partition.unlabeled_sample[
        nodes[len(labeled) :] - len(partition.labeled_sample)
    ]
    weights = np.zeros(len(partition.classes))
    weights[labeled_nodes] = labeled.weights / partition.class_weights[labeled.classes]
    partition = replace(
        partition, labeled_sample=labeled_nodes, unlabeled_sample=unlabeled_nodes, weights=weights
    )
    gram = padded_square(len(nodes))
    for weight, kernel in mixture:
        gram[: len(nodes), : len(nodes)] += weight * kernel.between(sample, nodes, nodes)
    if options.cost_unlabeled == "auto":  # the user's `cost` is meant for another kernel
        options = replace(options, cost=constants.SEARCH_COST)
    return SearchSpace(partition, gram, options, workers)


def plan_folds(space: SearchSpace, labeled: LabeledSet) -> tuple[list[Ints], list[Ints], Balance]:
    """Each separator's ignored labels and first guess, and the bounds on the classes' shares."""
    folds = [_sparable(fold, labeled.classes) for fold in labeled.folds(constants.N_FOLDS)]
    guesses = [first_guess(space, labeled, fold) for fold in folds]
    balance = given_balance(space.partition, space.options) or _balance(labeled, guesses)
    return folds, guesses, balance


def search_by_svms(
    sample: Block,
    nodes: Ints,
    mixture: Mixture,
    space: SearchSpace,
    labeled: LabeledSet,
    left_out: Floats,
    random: np.random.Generator,
) -> tuple[Evidence, View]:
    """Find a separator for each fold. The view gives their mean scores (rows, classes).

    It overwrites the `left_out` scores, but for those of a label that no separator may ignore.
    """
    folds, guesses, balance = plan_folds(space, labeled)
    problems = [ignoring(space.problem, fold) for fold in folds]
    if space.options.search == "annealing":
        n_moves = space.options.n_starts or constants.SEARCH_MOVES
        labelings, _ = anneal(problems, space.known, balance, n_moves, random, space.workers)
        solutions = list(map(space.solve, labelings, problems))
    else:
        solutions = _descend(space, problems, guesses, balance, random)

    for fold, solution in zip(folds, solutions, strict=True):
        left_out[fold] = _scores_of(space.decision_values(solution)[fold], labeled.n_classes)
    weights = np.mean([solution.beta.T[: space.n_rows] for solution in solutions], axis=0)
    biases = np.mean([solution.bias for solution in solutions], axis=0)
    values = space.matrix[len(labeled) : space.n_rows, : space.n_rows] @ weights + biases

    support = np.union1d(0, np.flatnonzero(weights.any(axis=1)))
    terms = [
        kernel.expansion(sample, nodes[support], share * weights[support])
        for share, kernel in mixture
    ]

    def scores(block: Block) -> Singles:
        return _scores_of(sum((term(block) for term in terms), biases), labeled.n_classes)

    return Evidence(left_out, _scores_of(values, labeled.n_classes)), scores


def _scores_of(decision_values: Floats, n_classes: int) -> Singles:
    """From (rows, pairs) to (rows, classes), by each class's least margin against another."""
    pairs = pairs_of(n_classes)
    signs = np.where(class_pairs(n_classes)[pairs, 0] == np.arange(n_classes)[:, None], 1, -1)
    by_pair = np.ascontiguousarray(decision_values.T, dtype=np.float32)
    margins = (by_pair[pairs] * signs.astype(np.float32)[:, :, None]).min(axis=1)
    scores = constants.SCORE_PER_MARGIN * margins.clip(
        -constants.WIDEST_MARGIN, constants.WIDEST_MARGIN
    )
    return np.asarray((scores - scores.mean(axis=0)).T)


def _sparable(fold: Ints, classes: Ints) -> Ints:
    """The rows of the fold whose class has a label outside it, as a separator needs each class."""
    return fold[np.isin(classes[fold], np.delete(classes, fold))]


def first_guess(space: SearchSpace, labeled: LabeledSet, fold: Ints) -> Ints:
    """The unlabeled nodes' classes, by a ridge that did not see the fold."""
    kept, unlabeled = np.delete(np.arange(len(labeled)), fold), slice(len(labeled), space.n_rows)
    duals = fit_duals(space.matrix[np.ix_(kept, kept)], labeled.take(kept), constants.QUICK_NOISE)
    return np.asarray(((space.matrix[unlabeled, kept] + 1) @ duals).argmax(axis=1))


def _balance(labeled: LabeledSet, guesses: Sequence[Ints]) -> Balance:
    """Any share between the labeled rows' and the guesses'."""
    in_labels = np.bincount(labeled.classes, minlength=labeled.n_classes) + IMAGINED_ROWS
    in_guesses = np.bincount(np.ravel(guesses), minlength=labeled.n_classes)
    shares = [counts / counts.sum() for counts in (in_labels, in_guesses)]
    return Balance.between(np.minimum(*shares), np.maximum(*shares), len(guesses[0]))


def _descend(
    space: SearchSpace,
    problems: list[Problem],
    guesses: list[Ints],
    balance: Balance,
    random: np.random.Generator,
) -> list[Solution]:
    """Algorithm 3 for each fold: from its guess and from random labels, the least objective."""
    n_classes = len(balance.most)
    # With more classes, a random start is dear and never wins.
    starts_per_fold = 2 if n_classes == 2 else 1
    if space.options.n_starts:
        starts_per_fold = -(-space.options.n_starts // constants.N_FOLDS)
    seeds = draw_seeds(len(problems) * starts_per_fold, random).reshape(-1, starts_per_fold)

    def from_start(fold: int, start: int) -> Solution:
        guess, seed = guesses[fold], seeds[fold, start]
        if start:
            guess = np.random.default_rng(seed).integers(n_classes, size=len(guess))
        solution = Solution.blank(problems[fold])
        classes = np.concatenate([space.known, guess], dtype=np.int32)
        descend(problems[fold], solution, classes, balance, seed)
        return solution

    def goes_on(start: int) -> bool:
        return not (start and space.workers.stop[0])

    def best(fold: int) -> Solution:
        starts = takewhile(goes_on, range(starts_per_fold))
        return min((from_start(fold, start) for start in starts), key=objective)

    return space.workers.map(best, range(len(problems)), "Separators")
