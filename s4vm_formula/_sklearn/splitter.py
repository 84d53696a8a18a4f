"""Folds for scikit-learn's searches, whose own splitters take -1 for a class."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils.validation import check_consistent_length

from .._base.arrays import Ints
from .._base.messages import require
from .._base.options import is_count
from .._fitting.folds import draw_folds, rows_outside
from .._fitting.rows.dataset import Dataset
from .._tables.arguments import read_options
from .._tables.input.table import as_series
from .._tables.response.row_values import read_groups
from .targets import read_classes


class LabeledKFold(BaseCrossValidator):  # type: ignore[misc]
    """Stratified folds of the labeled rows. Unlabeled rows are trained on, and never tested.

    With `groups`, no group is split: a tested group's unlabeled rows are not trained on either.

    Args:
        n_splits: The number of folds.
        unlabeled_label: As in `S4VMClassifier`.
        random_state: The seed of the shuffle.

    Example:
        >>> y = [0, 0, 1, 1, -1]
        >>> [(len(train), len(test)) for train, test in LabeledKFold(2).split(y, y)]
        [(3, 2), (3, 2)]
    """

    __metadata_request__split: ClassVar = {"groups": True}

    def __init__(self, n_splits: int = 5, *, unlabeled_label: Any = -1, random_state: Any = 0):
        require(is_count(n_splits, 2), "n_splits", "a whole number of at least 2", n_splits)
        self.n_splits, self.unlabeled_label = n_splits, unlabeled_label
        self.random_state = random_state

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        """The positions of the rows to train on, and of those to test, for each fold."""
        classes, codes = read_classes(y, self.unlabeled_label)
        check_consistent_length(X, codes, groups)
        if groups is not None:
            groups = read_groups(as_series(groups, "`groups`"), ~np.isnan(codes), range(len(codes)))
        no_columns = np.empty((len(codes), 0))
        rows = Dataset(
            no_columns, codes, np.empty(0, bool), (), tuple(map(str, classes)), groups=groups
        )
        seed = read_options({"random_state": self.random_state}).random_state
        for test in draw_folds(rows, self.n_splits, np.random.default_rng(seed), "n_splits"):
            yield rows_outside(rows, test), test

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits
