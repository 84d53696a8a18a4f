"""Folds of the labeled rows. Unlabeled rows join every training fold and are never scored."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._core.arrays import Ints
from .._core.options import Options
from .._core.svm.libsvm import nu_limit
from .._tables.dataset import Dataset


class Fold(NamedTuple):
    held_out: Ints
    options: Options


class Split(NamedTuple):
    """Labeled rows. A bootstrap sample has some `train` rows more than once."""

    train: Ints
    held_out: Ints


def each_class_first(dataset: Dataset, random: np.random.Generator) -> Ints:
    """The labeled rows in random order, but beginning with one row of every class."""
    rows = random.permutation(dataset.labeled)
    if not dataset.level_names:
        return rows
    firsts = np.unique(dataset.y[rows], return_index=True)[1]
    return np.concatenate([rows[firsts], np.delete(rows, firsts)])


def draw_folds(dataset: Dataset, n_folds: int, random: np.random.Generator) -> list[Ints]:
    """The held-out rows of each fold, with each class spread as evenly as its size allows."""
    rows = random.permutation(dataset.labeled)
    if n_folds > len(rows):
        raise ValueError(f"`cross` must be at most the {len(rows)} labeled rows, not {n_folds}.")
    if dataset.level_names:
        rows = rows[np.argsort(dataset.y[rows], kind="stable")]
    # Dealt like cards, because StratifiedKFold objects to classes smaller than `n_folds`.
    return [np.sort(rows[fold::n_folds]) for fold in range(n_folds)]


def without(dataset: Dataset, held_out: Ints) -> Dataset:
    """The training fold: the held-out rows take no part in it, not even in the scaling."""
    return dataset.take(np.delete(np.arange(len(dataset.y)), held_out))


def only_class(fold: Dataset, options: Options) -> float | None:
    """If the training fold is left with one class, that class: all a fit to it could predict."""
    classes = np.unique(fold.y[fold.labeled])
    return float(classes[0]) if options.classifies and len(classes) == 1 else None


def with_feasible_nu(fold: Dataset, options: Options, whole: Dataset) -> Options:
    """Holding out rows of a small class can push a feasible `nu` over its limit.

    One that is too large for the `whole` data is left to fail.
    """
    if options.type == "nu-classification" and _nu_limit(fold) <= options.nu < _nu_limit(whole):
        return replace(options, nu=0.99 * _nu_limit(fold))
    return options


def _nu_limit(dataset: Dataset) -> float:
    return nu_limit(np.unique(dataset.y[dataset.labeled], return_counts=True)[1])
