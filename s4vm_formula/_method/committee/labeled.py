"""The labeled rows as evidence. A copy of a row, or a row of its group, is no independent test."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..._base.arrays import Floats, Ints
from ..._base.copies import first_copies, joined_groups
from .. import constants
from ..partition import RowPartition
from ..scaled_rows import ScaledRows


@dataclass(frozen=True, eq=False)
class LabeledSet:
    """Each array has an entry for each labeled row."""

    classes: Ints  # from 0 to `n_classes` - 1
    weights: Floats  # with a mean of 1
    groups: Ints  # rows of one group are left out together
    n_classes: int

    def __len__(self) -> int:
        return len(self.classes)

    def take(self, rows: Ints) -> "LabeledSet":
        weights = self.weights[rows] / self.weights[rows].mean()
        return LabeledSet(self.classes[rows], weights, self.groups[rows], self.n_classes)

    @cached_property
    def targets(self) -> Floats:
        """The ideal scores, (rows, classes): a row's sum to 0, and its class leads by 1."""
        return np.asarray(np.eye(self.n_classes)[self.classes] - 1 / self.n_classes)

    def clipped(self, scores: Any) -> Any:
        """Near the targets' range, so that one member's wild score cannot outvote the others."""
        low, high = -1 / self.n_classes, 1 - 1 / self.n_classes
        return scores.clip(low - constants.SCORE_OVERSHOOT, high + constants.SCORE_OVERSHOOT)

    @property
    def root_of_count(self) -> float:
        """The factor by which a mean over the labels is surer than one of them."""
        return float(np.sqrt(max(len(self), constants.FEWEST_COUNTED_LABELS)))

    @property
    def has_many_classes(self) -> bool:
        return self.n_classes > constants.MOST_FEW_CLASSES

    @cached_property
    def left_out_together(self) -> list[Ints]:
        """Sets of rows that are left out as one. Any other row is left out alone.

        Those are the groups, or with many classes whole folds. Left out alone, a label would find
        its own class a label short, and nearly always lose to one of the many full ones.
        """
        if self.has_many_classes:
            return self.folds(constants.N_FOLDS)
        shared = np.flatnonzero(np.bincount(self.groups) > 1)
        return [np.flatnonzero(self.groups == group) for group in shared]

    def folds(self, n_folds: int) -> list[Ints]:
        """The rows of each fold. Whole groups are dealt like cards, class by class.

        With many classes, the deal starts at the first fold for each, so that all lose alike.
        """
        _, firsts, group_of_row = np.unique(self.groups, return_index=True, return_inverse=True)
        classes = self.classes[firsts]
        turn_of_group = np.argsort(np.argsort(classes, kind="stable"))
        if self.has_many_classes:
            turn_of_group -= np.searchsorted(np.sort(classes), classes)
        fold_of_row = turn_of_group[group_of_row] % n_folds
        return [np.flatnonzero(fold_of_row == fold) for fold in np.unique(fold_of_row)]

    def error(self, scores: Floats) -> float:
        """The squared error of `scores` (rows, classes), as a share of the best constant's."""

        def squared_error(guess: Floats) -> float:
            return float(self.weights @ ((guess - self.targets) ** 2).sum(axis=1))

        constant = np.average(self.targets, axis=0, weights=self.weights)
        return squared_error(scores) / max(squared_error(constant), 1e-30)


class DistinctLabels(NamedTuple):
    labeled: LabeledSet
    kept: Ints  # the part of the partition's `labeled_sample` that is in `labeled`
    merged_into: Ints  # for each row of the `labeled_sample`, its position in `labeled`


def merge_copies(x: ScaledRows, partition: RowPartition) -> DistinctLabels:
    """Sampled labels with the same cells and class become one row with all their weight."""
    sample, n_classes = partition.labeled_sample, len(partition.class_codes)
    classes, weights = partition.classes[sample], partition.sample_weights
    groups = originals = first_copies(x.unscaled(partition.labeled[sample]))
    if partition.groups is not None:
        groups = joined_groups(originals, partition.groups[sample])
    keys = originals * n_classes + classes
    _, kept, merged_into = np.unique(keys, return_index=True, return_inverse=True)
    totals = np.bincount(merged_into, weights / weights.max()).clip(1e-12)
    labeled = LabeledSet(classes[kept], totals / totals.mean(), groups[kept], n_classes)
    return DistinctLabels(labeled, sample[kept], merged_into)
