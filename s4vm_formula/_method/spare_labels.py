"""A test on the labels that the method did not see.

Of very many labels, the method learns from a sample while the baseline has them all. The baseline
may then know better, and the other labels can show it.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._base.arrays import Ints, sampled
from .._base.options import Options
from .._base.workers import Workers
from . import constants
from .classify import classify_rows
from .partition import RowPartition
from .predictors.interface import Baseline
from .scaled_rows import ScaledRows
from .svm.machine import Svm


@dataclass(frozen=True, eq=False)
class SpareLabels:
    x: ScaledRows
    partition: RowPartition
    baseline: Baseline
    options: Options
    workers: Workers

    @cached_property
    def positions(self) -> Ints:
        """In `partition.labeled`. They are few enough for a baseline to do without."""
        n_labeled = len(self.partition.classes)
        spare = np.delete(np.arange(n_labeled), self.partition.labeled_sample)
        most = min(int(constants.SPARE_SHARE * n_labeled), constants.MOST_SPARE_LABELS)
        return spare[sampled(len(spare), most)]

    @property
    def rows(self) -> Ints:
        return self.partition.labeled[self.positions]

    @cached_property
    def by_baseline(self) -> Ints:
        return self.baseline.label_rows(self.x, self.rows, self.workers)

    def refute(self, classes: Ints) -> bool:
        """Whether these `classes` for the `rows` are clearly worse than the baseline's.

        The baseline was fitted to these very labels, which flatters it. So before it wins, it must
        win again without them.
        """
        return self._beats(self.by_baseline, classes) and self._beats(self._held_out, classes)

    def refute_svm(self, svm: Svm) -> bool:
        return bool(len(self.rows)) and self.refute(
            classify_rows(svm, self.x, self.rows, self.workers)[0]
        )

    def _beats(self, first: Ints, second: Ints) -> bool:
        """A sign test. The less the method knew beside the baseline, the less proof it takes."""
        partition = self.partition
        known = partition.classes[self.positions]
        weights = partition.weights[self.positions] * partition.class_weights[known]
        leads = weights / weights.max() * ((first == known).astype(int) - (second == known))
        share_seen = len(partition.labeled_sample) / len(partition.classes)
        return bool(
            leads.sum() > constants.SPARE_DEVIATIONS * share_seen**2 * np.linalg.norm(leads)
        )

    @cached_property
    def _held_out(self) -> Ints:
        """The classes by a baseline that is fitted to all other labels."""
        partition = self.partition
        kept = np.delete(np.arange(len(partition.classes)), self.positions)
        rest = replace(
            partition,
            labeled=partition.labeled[kept],
            classes=partition.classes[kept],
            weights=partition.weights[kept],
        )
        refitted = self.baseline.refitted(self.x, rest, self.options)
        return refitted.label_rows(self.x, self.rows, self.workers)
