"""Folds of the labeled rows. Unlabeled rows join every training fold and are never scored."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._base.arrays import Ints
from .._base.options import Options
from .._method.svm.libsvm import nu_limit
from .rows.dataset import Dataset


class Fold(NamedTuple):
    """The rows that one fit of a cross-validation leaves out, and the options of that fit."""

    held_out: Ints
    options: Options


class Split(NamedTuple):
    """The labeled rows of one fit in tuning. A bootstrap sample repeats some `train` rows."""

    train: Ints
    held_out: Ints


def each_class_first(dataset: Dataset, random: np.random.Generator) -> Ints:
    """The labeled rows in random order, but beginning with one row of every class."""
    rows = random.permutation(dataset.labeled)
    if not dataset.level_names:
        return rows
    firsts = np.unique(dataset.y[rows], return_index=True)[1]
    return np.concatenate([rows[firsts], np.delete(rows, firsts)])


def one_per_group(dataset: Dataset) -> Dataset:
    """Each group keeps one label, of its rarest class. Draw these, then take `whole_groups`."""
    if dataset.groups is None:
        return dataset
    rows = dataset.labeled
    _, classes, sizes = np.unique(dataset.y[rows], return_inverse=True, return_counts=True)
    rows = rows[np.argsort(sizes[classes], kind="stable")]
    firsts = rows[np.unique(dataset.groups[rows], return_index=True)[1]]
    y = np.full(len(dataset.y), np.nan)
    y[firsts] = dataset.y[firsts]
    return replace(dataset, y=y)


def whole_groups(dataset: Dataset, drawn: Ints) -> Ints:
    """The labeled rows of the `drawn` rows' groups, sorted, each as often as it was drawn."""
    if dataset.groups is None:
        return np.sort(drawn)
    rows, groups = dataset.labeled, np.sort(dataset.groups[drawn])
    of_rows = dataset.groups[rows]
    times_drawn = np.searchsorted(groups, of_rows, "right") - np.searchsorted(groups, of_rows)
    return np.repeat(rows, times_drawn)


def most_folds(dataset: Dataset, asker: str) -> int:
    """One for each labeled row, or for each group that has one. `asker` opens the error."""
    if (most := len(one_per_group(dataset).labeled)) < 2:
        raise ValueError(f"{asker} two {_units(dataset)} or more.")
    return most


def draw_folds(
    dataset: Dataset, n_folds: int, random: np.random.Generator, argument: str = "cross"
) -> list[Ints]:
    """The held-out rows of each fold, with each class spread as evenly as its size allows."""
    rows = random.permutation(one_per_group(dataset).labeled)
    if n_folds > len(rows):
        raise ValueError(
            f"`{argument}` must be at most the {len(rows)} {_units(dataset)}, not {n_folds}."
        )
    if dataset.level_names:
        rows = rows[np.argsort(dataset.y[rows], kind="stable")]
    # Dealt like cards, because StratifiedKFold objects to classes smaller than `n_folds`.
    return [whole_groups(dataset, rows[fold::n_folds]) for fold in range(n_folds)]


def rows_outside(dataset: Dataset, rows: Ints) -> Ints:
    """All but these rows and the others of their groups, unlabeled ones included."""
    if dataset.groups is None:
        return np.delete(np.arange(len(dataset.y)), rows)
    return np.flatnonzero(~np.isin(dataset.groups, dataset.groups[rows]))


def without(dataset: Dataset, held_out: Ints) -> Dataset:
    """The training fold: the held-out rows take no part in it, not even in the scaling."""
    return dataset.take(rows_outside(dataset, held_out))


def _units(dataset: Dataset) -> str:
    return "labeled rows" if dataset.groups is None else "labeled `groups` or distinct rows"


def only_class(fold: Dataset, options: Options) -> float | None:
    """If the training fold is left with one class, that class: all a fit to it could predict."""
    if options.classifies and len(codes := fold.class_codes) == 1:
        return float(codes[0])
    return None


def with_feasible_nu(fold: Dataset, options: Options, whole: Dataset) -> Options:
    """Holding out rows of a small class can push a feasible `nu` over its limit.

    One that is too large for the `whole` data is left to fail.
    """
    if options.type == "nu-classification" and _nu_limit(fold) <= options.nu < _nu_limit(whole):
        return replace(options, nu=0.99 * _nu_limit(fold))
    return options


def _nu_limit(dataset: Dataset) -> float:
    classes = np.unique(dataset.y[dataset.labeled], return_inverse=True)[1]
    weights = None if dataset.weights is None else dataset.weights[dataset.labeled]
    return nu_limit(np.bincount(classes, weights))
