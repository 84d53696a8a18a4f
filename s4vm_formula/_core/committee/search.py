"""The paper's search for low-density separators, as one member of the committee.

Each separator ignores a fold of the labels, and is judged on that fold as an expert is.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from ..arrays import Floats, Ints, Singles
from ..options import Options
from ..partition import RowPartition
from ..scaled_rows import padded_square
from ..separators.annealing import anneal
from ..separators.auto import IMAGINED_ROWS, ignoring
from ..separators.balance import Balance, given_balance
from ..separators.descent import descend, draw_seeds
from ..separators.space import SearchSpace
from ..svm.machine import class_pairs, pairs_of
from ..svm.s3vm import Problem, Solution, objective
from ..workers import Workers
from .experts import FOLDS, Mixture
from .labels import Labels
from .members import Trial
from .ridge import fit_ridge
from .views import Block, View

_NOISE, _COST, _USUAL_MOVES = 0.3, 3.0, 30
_SCORE_PER_MARGIN, _WIDEST_MARGIN = 0.3, 1.2


def search_space(
    sample: Block,
    nodes: Ints,
    kernels: Mixture,
    labels: Labels,
    partition: RowPartition,
    options: Options,
    workers: Workers,
) -> SearchSpace:
    """The `nodes` are the rows of the `labels`, and then some of the searched ones."""
    anchors = partition.labeled_sample[nodes[: len(labels)]]
    searched = partition.unlabeled_sample[nodes[len(labels) :] - len(partition.labeled_sample)]
    weights = np.zeros(len(partition.classes))
    weights[anchors] = labels.weights / partition.class_weights[labels.classes]
    matrix = padded_square(len(nodes))
    for weight, similarity in kernels:
        matrix[: len(nodes), : len(nodes)] += weight * similarity.between(sample, nodes, nodes)
    if options.cost_unlabeled == "auto":
        options = replace(options, cost=_COST)
    partition = replace(
        partition, labeled_sample=anchors, unlabeled_sample=searched, weights=weights
    )
    return SearchSpace(partition, matrix, options, workers)


def search_by_folds(
    space: SearchSpace, labels: Labels, left_out: Floats, random: np.random.Generator
) -> tuple[Trial, Floats, Floats]:
    """The mean SVM's trial, weights and biases. A label that none may ignore keeps `left_out`."""
    folds = [_spare(fold, labels.classes) for fold in labels.folds(FOLDS)]
    problems = [ignoring(space.problem, fold) for fold in folds]
    guesses = [_guess(space, labels, fold) for fold in folds]
    balance = given_balance(space.partition, space.options) or _balance(labels, guesses)
    if space.options.search == "annealing":
        n_moves = space.options.n_starts or _USUAL_MOVES
        found = anneal(problems, space.known, balance, n_moves, random, space.workers)[0]
        solutions = list(map(space.solve, found, problems))
    else:
        solutions = _descend(space, problems, guesses, balance, random)
    for fold, solution in zip(folds, solutions, strict=True):
        left_out[fold] = _scores_of(space.decision_values(solution)[fold], labels.n_classes)
    weights = np.mean([own.beta.T[: space.n_rows] for own in solutions], axis=0)
    biases = np.mean([own.bias for own in solutions], axis=0)
    values = space.matrix[len(labels) : space.n_rows, : space.n_rows] @ weights + biases
    return Trial(left_out, _scores_of(values, labels.n_classes)), weights, biases


def search_scores(
    sample: Block, nodes: Ints, kernels: Mixture, weights: Floats, biases: Floats, n_classes: int
) -> View:
    support = np.union1d(0, np.flatnonzero(weights.any(axis=1)))
    terms = [
        own.expansion(sample, nodes[support], share * weights[support]) for share, own in kernels
    ]
    return lambda block: _scores_of(sum((term(block) for term in terms), biases), n_classes)


def _scores_of(decision_values: Floats, n_classes: int) -> Singles:
    """From each class's least margin against another."""
    pairs = pairs_of(n_classes)
    signs = np.where(class_pairs(n_classes)[pairs, 0] == np.arange(n_classes)[:, None], 1, -1)
    by_pair = np.ascontiguousarray(decision_values.T, dtype=np.float32)
    margins = (by_pair[pairs] * signs.astype(np.float32)[:, :, None]).min(axis=1)
    scores = _SCORE_PER_MARGIN * margins.clip(-_WIDEST_MARGIN, _WIDEST_MARGIN)
    return np.asarray((scores - scores.mean(axis=0)).T)


def _spare(fold: Ints, classes: Ints) -> Ints:
    """A separator must know every class."""
    return fold[np.isin(classes[fold], np.delete(classes, fold))]


def _guess(space: SearchSpace, labels: Labels, fold: Ints) -> Ints:
    kept, others = np.delete(np.arange(len(labels)), fold), slice(len(labels), space.n_rows)
    duals = fit_ridge(space.matrix[np.ix_(kept, kept)], labels.take(kept), [_NOISE]).duals
    return np.asarray(((space.matrix[others, kept] + 1) @ duals).argmax(axis=1))


def _balance(labels: Labels, guesses: Sequence[Ints]) -> Balance:
    """Any share between the labeled rows' own and the guesses'."""
    counts = [
        np.bincount(own, minlength=labels.n_classes) for own in (labels.classes, np.ravel(guesses))
    ]
    shares = [own / own.sum() for own in (counts[0] + IMAGINED_ROWS, counts[1])]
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
    n_starts = -(-(space.options.n_starts or FOLDS * (1 + (n_classes == 2))) // FOLDS)
    seeds = draw_seeds(len(problems) * n_starts, random).reshape(-1, n_starts)

    def from_start(fold: int, start: int) -> Solution:
        guess, seed = guesses[fold], seeds[fold, start]
        if start:
            guess = np.random.default_rng(seed).integers(n_classes, size=len(guess))
        solution = Solution.blank(problems[fold])
        labels = np.concatenate([space.known, guess], dtype=np.int32)
        descend(problems[fold], solution, labels, balance, seed)
        return solution

    def best(fold: int) -> Solution:
        starts = takewhile(lambda start: not (start and space.workers.stop[0]), range(n_starts))
        return min((from_start(fold, start) for start in starts), key=objective)

    return space.workers.map(best, range(len(problems)), "Separators")
