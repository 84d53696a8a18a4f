"""The labeled rows as evidence. Copies of a row, and rows of one group, vouch for each other."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..arrays import Floats, Ints
from ..partition import RowPartition
from ..scaled_rows import ScaledRows

_FEWEST_COUNTED = 10  # labels; below this, the formulas would distrust even a clear gap
_OVERSHOOT = 0.3  # how far a score may lie beyond the targets


@dataclass(frozen=True, eq=False)
class Labels:
    """The `weights` have a mean of 1. Rows of one of the `units` are left out together."""

    classes: Ints
    weights: Floats
    units: Ints
    n_classes: int

    def __len__(self) -> int:
        return len(self.classes)

    def take(self, rows: Ints) -> "Labels":
        weights = self.weights[rows] / self.weights[rows].mean()
        return Labels(self.classes[rows], weights, self.units[rows], self.n_classes)

    @cached_property
    def targets(self) -> Floats:
        """Scores are of this kind: they sum to 0, and a row's class leads the others by 1."""
        return np.asarray(np.eye(self.n_classes)[self.classes] - 1 / self.n_classes)

    def clipped(self, scores: Any) -> Any:
        return scores.clip(-1 / self.n_classes - _OVERSHOOT, 1 - 1 / self.n_classes + _OVERSHOOT)

    @property
    def precision(self) -> float:
        """Of a mean over the labels."""
        return float(np.sqrt(max(len(self), _FEWEST_COUNTED)))

    @cached_property
    def together(self) -> list[Ints]:
        """The rows of each unit that has several."""
        shared = np.flatnonzero(np.bincount(self.units) > 1)
        return [np.flatnonzero(self.units == unit) for unit in shared]

    def folds(self, n_folds: int) -> list[Ints]:
        """Whole units, dealt class by class."""
        _, firsts, places = np.unique(self.units, return_index=True, return_inverse=True)
        turns = np.argsort(np.argsort(self.classes[firsts], kind="stable"))[places] % n_folds
        return [np.flatnonzero(turns == fold) for fold in range(min(n_folds, len(firsts)))]

    def error(self, scores: Floats) -> float:
        """The squared error of `scores`, as a share of that of a constant."""
        constant = np.average(self.targets, axis=0, weights=self.weights)
        own, most = (self.weights @ ((s - self.targets) ** 2).sum(1) for s in (scores, constant))
        return float(own / max(most, 1e-30))


def distinct_labels(x: ScaledRows, partition: RowPartition) -> tuple[Labels, Ints, Ints]:
    """Copies of an anchor become one row with all their weight.

    Also the anchors that remain, and for each of the old ones its place among those.
    """
    anchors, weights, n_classes = (
        partition.labeled_sample,
        partition.sample_weights,
        len(partition.class_codes),
    )
    cells, n_rows = sparse.csr_array(x.unscaled(partition.labeled[anchors])), len(anchors)
    classes = partition.classes[anchors]
    seen: dict[bytes, int] = {}
    runs = map(slice, cells.indptr, cells.indptr[1:])
    keys = (cells.indices[run].tobytes() + cells.data[run].tobytes() for run in runs)
    units = twins = np.array([seen.setdefault(key, row) for row, key in enumerate(keys)])
    if partition.groups is not None:
        ends = twins, n_rows + np.unique(partition.groups[anchors], return_inverse=True)[1]
        ties = sparse.csr_array((np.ones(n_rows), ends), (2 * n_rows, 2 * n_rows))
        units = connected_components(ties, directed=False)[1][twins]
    _, kept, places = np.unique(twins * n_classes + classes, return_index=True, return_inverse=True)
    totals = np.bincount(places, weights / weights.max()).clip(1e-12)
    labels = Labels(classes[kept], totals / totals.mean(), units[kept], n_classes)
    return labels, anchors[kept], places
