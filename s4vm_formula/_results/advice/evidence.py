"""The figures of an audit, from arrays. Every figure is about the rows that got a label."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from ..._core.arrays import Flags, Ints
from ..._core.messages import require
from .acceptance import Ranking
from .intervals import RISK, Interval, Sample, difference, mean_over_classes
from .labeled_rows import Inferred
from .sampling import is_drawn_by_class, sign_of_choice


@dataclass(frozen=True, eq=False)
class Evidence:
    """The inferred labels, and the true ones of some rows.

    Attributes:
        places: (n_audited,) The answered rows, as positions among the inferred ones.
        true: (n_audited,) Their true class codes.
        n_classes: The model's classes, and any that only the answers have.
        asked: The places of the first rows of `next_labels`, if the labels are those of a fit.
    """

    inferred: Inferred
    places: Ints
    true: Ints
    n_classes: int
    asked: Ints

    @cached_property
    def sample(self) -> Sample:
        sizes = np.bincount(self.inferred.labels, minlength=self.n_classes)
        labels = self.inferred.labels[self.places]
        by_class = is_drawn_by_class(sizes, np.bincount(labels, minlength=self.n_classes))
        return Sample(sizes, labels, by_class)

    @cached_property
    def sign_of_choice(self) -> str | None:
        inferred = self.inferred
        return sign_of_choice(inferred.labels, inferred.certainty, self.places, self.asked)

    @cached_property
    def is_right(self) -> Flags:
        return np.asarray(self.sample.labels == self.true)

    @cached_property
    def n_answers(self) -> Ints:
        """For each class, how many answers name it."""
        return np.bincount(self.true, minlength=self.n_classes)

    @cached_property
    def accuracy(self) -> Interval:
        return self.sample.share(self.is_right)

    @cached_property
    def shares(self) -> list[Interval]:
        return [self.sample.share(self.true == code) for code in range(self.n_classes)]

    @cached_property
    def precisions(self) -> list[Interval]:
        """For each class, the share of the rows with that label that are right."""
        found = []
        for code in range(self.n_classes):
            is_inside = self.sample.labels == code
            part = self.sample.within(self._only(code, self.sample.sizes), is_inside)
            found.append(part.share(self.is_right[is_inside]))
        return found

    @cached_property
    def recalls(self) -> list[Interval]:
        """For each class, the share of its true rows that got its label."""
        sizes = self.sample.sizes
        return [
            self._share_of_class(code, self.is_right, self._only(code, sizes))
            for code in range(self.n_classes)
        ]

    @cached_property
    def balanced_accuracy(self) -> Interval:
        return mean_over_classes(self.recalls, self.n_answers)

    @cached_property
    def changes(self) -> Ints | None:
        """(n_classes, n_classes) How many rows went from each plain SVM's label to each other."""
        labels, plain, n = self.inferred.labels, self.inferred.plain, self.n_classes
        if plain is None:
            return None
        is_changed = labels != plain
        pairs = n * plain[is_changed].astype(np.intp) + labels[is_changed]
        return np.bincount(pairs, minlength=n * n).reshape(n, n)

    @cached_property
    def gain(self) -> Interval | None:
        """Only a changed row can be won or lost, and their share of all rows is known."""
        if self.changes is None:
            return None
        bound = int(self.changes.sum()) / len(self.inferred.labels)
        is_changed = self._plain_labels != self.sample.labels
        if not is_changed.any():
            return Interval(0.0, 0.0 - bound, bound)
        changed = self.sample.within(self.changes.sum(axis=0), is_changed)
        wins, losses = (changed.share(flags[is_changed], RISK / 2) for flags in self._won_and_lost)
        return Interval(*(bound * end for end in difference(wins, losses)))

    @cached_property
    def balanced_gain(self) -> Interval | None:
        """A class gains the rows changed to it rightly, and loses those changed from it wrongly."""
        if self.changes is None:
            return None
        changed_to, (is_won, is_lost) = self.changes.sum(axis=0), self._won_and_lost
        gains = []
        for code, changed_from in enumerate(self.changes):
            wins = self._share_of_class(code, is_won, self._only(code, changed_to))
            gains.append(difference(wins, self._share_of_class(code, is_lost, changed_from)))
        return mean_over_classes(gains, self.n_answers)

    @cached_property
    def ranking(self) -> Ranking:
        labels = np.empty_like(self.inferred.labels)
        labels[self._ranks] = self.inferred.labels
        ranks = self._ranks[self.places]
        order = np.argsort(ranks)
        return Ranking(labels, ranks[order], ~self.is_right[order], self.sample.by_class)

    def accepted(self, precision: Any, by_class: Any) -> Flags:
        """For each inferred row, whether the audit vouches for its label."""
        is_share = isinstance(precision, Real) and 0 < float(precision) < 1
        require(is_share, "precision", "a number between 0 and 1", precision)
        require(isinstance(by_class, bool | np.bool_), "by_class", "a truth value", by_class)
        if self.sign_of_choice:
            return np.zeros(len(self._ranks), dtype=bool)
        accepted = self.ranking.accepted_by_class if by_class else self.ranking.accepted
        flags = accepted(precision)[self._ranks]
        flags[self.places] &= self.is_right
        return flags

    @cached_property
    def _ranks(self) -> Ints:
        """Each row's place when the surest come first."""
        order = np.argsort(-self.inferred.certainty, kind="stable")
        ranks = np.empty_like(order)
        ranks[order] = np.arange(len(order))
        return ranks

    @property
    def _plain_labels(self) -> Ints:
        """Of the audited rows."""
        assert self.inferred.plain is not None
        return self.inferred.plain[self.places]

    @property
    def _won_and_lost(self) -> tuple[Flags, Flags]:
        """The audited rows that only the model has right, and those that only the plain SVM has."""
        was_right = self._plain_labels == self.true
        return self.is_right & ~was_right, was_right & ~self.is_right

    def _share_of_class(self, code: int, is_hit: Flags, could_hit: Ints) -> Interval:
        """The share of hits among the rows whose true class is `code`.

        `could_hit` counts, for each label, the inferred rows that could be a hit.
        """
        is_member, could_miss = self.true == code, self.sample.sizes - could_hit
        return self.sample.ratio(is_member & is_hit, is_member & ~is_hit, could_hit, could_miss)

    def _only(self, code: int, sizes: Ints) -> Ints:
        return np.where(np.arange(self.n_classes) == code, sizes, 0)
