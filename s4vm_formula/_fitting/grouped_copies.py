"""Copies of a labeled row share a fold. Scoring a row on a fit that saw its copy flatters it."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from .._base.arrays import Matrix, dense
from .._base.copies import first_copies, joined_groups
from .._base.variables import of_kind
from .rows.dataset import Dataset

# If a row is this likely to meet its like by chance, new rows will meet theirs too.
_CHANCE_OF_A_COPY = 0.05


def with_copies_grouped(dataset: Dataset, n_folds: int = 0) -> Dataset:
    """With `groups` that also hold the copies of each labeled row together, if there are any."""
    labeled = dataset.labeled
    is_plain = len(labeled) == len(dataset.y) and not of_kind(dataset.variables, "text")
    if is_plain and n_folds >= len(labeled):  # e1071's leave-one-out
        return dataset
    x = dataset.x[labeled]
    originals = first_copies(x)
    distinct = np.unique(originals)
    if len(distinct) == len(labeled) or _recur_by_chance(x[distinct]):
        return dataset

    if dataset.groups is None:
        groups = np.full(len(dataset.y), np.nan)
        groups[labeled] = originals
        return replace(dataset, groups=groups)
    # Unlabeled rows follow their group into the joined one.
    joined = joined_groups(originals, dataset.groups[labeled])
    codes, firsts = np.unique(dataset.groups[labeled], return_index=True)
    places = np.searchsorted(codes, dataset.groups).clip(max=len(codes) - 1)
    groups = np.where(codes[places] == dataset.groups, joined[firsts][places], np.nan)
    return replace(dataset, groups=groups)


def _recur_by_chance(distinct: Matrix) -> bool:
    """Whether the columns have so few values that equal rows are no copies, as in a survey."""
    n_rows, columns = distinct.shape[0], distinct.tocsc() if sparse.issparse(distinct) else distinct
    expected_copies = float(n_rows)
    for column in range(distinct.shape[1]):
        counts = np.unique(dense(columns[:, [column]]), return_counts=True)[1]
        expected_copies *= np.sum((counts / n_rows) ** 2)
        if expected_copies < _CHANCE_OF_A_COPY:
            return False
    return True
