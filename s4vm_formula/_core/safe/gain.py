"""The gain J of a labeling over the baseline's.

Against one separator, J = earn - lambda * lose. A changed label earns if the separator has the
new label, and loses if it has the baseline's. Both are linear in one-hot labels, so Theorem 1
holds for any number of classes. It also holds if rows count by their class under the separator.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce

import numpy as np

from ..arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Gain:
    """`separators` is rows by separators. If `balanced`, a separator's classes count the same."""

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
        sizes = (np.bincount(labels, minlength=n_classes) for labels in self.separators.T)
        return [
            [
                Fraction(n_rows, int(np.count_nonzero(own) * size)) if size else Fraction()
                for size in own
            ]
            for own in sizes
        ]

    @cached_property
    def disputed(self) -> Ints:
        """The rows to which some separator gives another label than the baseline."""
        differences = (own != self.baseline for own in self.separators.T)
        return np.flatnonzero(reduce(np.logical_or, differences))

    def worst_case(self, labels: Ints) -> float:
        """The least J over the separators, from exact counts."""
        changed = np.flatnonzero(labels != self.baseline)
        new, old, aversion = labels[changed], self.baseline[changed], Fraction(self.risk_aversion)

        def against(own: Ints, worth: list[Fraction]) -> Fraction:
            earn, lose = (
                np.bincount(own[own == side], minlength=len(worth)) for side in (new, old)
            )
            terms = zip(worth, earn.tolist(), lose.tolist(), strict=True)
            return sum((w * (e - aversion * s) for w, e, s in terms if e or s), Fraction())

        return float(min(map(against, self.separators[changed].T, self._worth)))

    def of_changes(self, rows: Ints, new: Ints) -> Floats:
        """What giving each of `rows` its `new` label adds to J, against each separator."""
        own = self.separators[rows]
        net = (own == new[:, None]) - float(self.risk_aversion) * (own == self.baseline[rows, None])
        if self.balanced:
            net *= np.array(self._worth, dtype=float)[np.arange(own.shape[1]), own]
        return np.asarray(net)

    def best_on_average(self, weights: Floats) -> Ints:
        """Eq. 7 with known alpha: each row takes the label with the greatest expected J."""
        labels, best = self.baseline.copy(), np.full(len(self.baseline), 1e-12 * weights.sum())
        rows = np.arange(len(labels))
        for label in np.unique(self.separators):
            gain = self.of_changes(rows, np.full_like(labels, label)) @ weights
            better = (gain > best) & (self.baseline != label)
            labels[better], best[better] = label, gain[better]
        return labels
