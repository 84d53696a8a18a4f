"""The gain J of a labeling over the baseline's.

This is Li and Zhou's (ICML 2011). Against one separator, J = earn - lambda * lose, where lambda
is `risk_aversion`. A changed label earns if the separator has the new label, and loses if it has
the baseline's. Both are linear in one-hot labels, so their Theorem 1 holds for any number of
classes. It also holds if rows count by their class under the separator.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce

import numpy as np

from ..._base.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Gain:
    """J for any labeling of the unlabeled rows.

    `baseline` has the plain SVM's class for each row, and `separators` is (rows, separators).
    If `balanced`, a separator's classes count the same, as in balanced accuracy.
    """

    baseline: Ints
    separators: Ints
    risk_aversion: float
    balanced: bool = False

    @cached_property
    def _worth(self) -> list[list[Fraction]]:
        """What a row counts for, by separator and class. All rows count for their number."""
        n_rows, n_classes = len(self.baseline), int(self.separators.max()) + 1
        if not self.balanced:
            return [[Fraction(1)] * n_classes] * self.separators.shape[1]
        worth = []
        for separator in self.separators.T:
            sizes = np.bincount(separator, minlength=n_classes).tolist()
            per_class = Fraction(n_rows, n_classes - sizes.count(0))
            worth.append([per_class / size if size else Fraction() for size in sizes])
        return worth

    @cached_property
    def disputed(self) -> Ints:
        """The rows to which some separator gives another label than the baseline."""
        differences = (separator != self.baseline for separator in self.separators.T)
        return np.flatnonzero(reduce(np.logical_or, differences))

    def worst_case(self, labels: Ints) -> float:
        """The least J over the separators, from exact counts."""
        changed = np.flatnonzero(labels != self.baseline)
        new, old, aversion = labels[changed], self.baseline[changed], Fraction(self.risk_aversion)

        def against(separator: Ints, worth: list[Fraction]) -> Fraction:
            earned = np.bincount(separator[separator == new], minlength=len(worth)).tolist()
            lost = np.bincount(separator[separator == old], minlength=len(worth)).tolist()
            by_class = zip(worth, earned, lost, strict=True)
            terms = (
                each * (earn - aversion * lose) for each, earn, lose in by_class if earn or lose
            )
            return sum(terms, Fraction())

        return float(min(map(against, self.separators[changed].T, self._worth)))

    def of_changes(self, rows: Ints, new: Ints) -> Floats:
        """What giving each of `rows` its `new` label adds to J: (rows, separators)."""
        classes = self.separators[rows]
        earns, loses = classes == new[:, None], classes == self.baseline[rows, None]
        net = earns - float(self.risk_aversion) * loses
        if self.balanced:
            net *= np.array(self._worth, dtype=float)[np.arange(classes.shape[1]), classes]
        return np.asarray(net)

    def best_on_average(self, weights: Floats) -> Ints:
        """Eq. 7 with the separators' `weights` as alpha: the labels of greatest expected J."""
        labels, best = self.baseline.copy(), np.full(len(self.baseline), 1e-12 * weights.sum())
        rows = np.arange(len(labels))
        for label in np.unique(self.separators):
            gain = self.of_changes(rows, np.full_like(labels, label)) @ weights
            better = (gain > best) & (self.baseline != label)
            labels[better], best[better] = label, gain[better]
        return labels
