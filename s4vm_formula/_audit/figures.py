"""The figures of an audit, from arrays. Every figure is about the rows that got a label."""

from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from .._base.arrays import NO_ROWS, Flags, Floats, Ints
from .._base.messages import require
from .._labels.label_table import Inferred
from .acceptance import Ranking
from .intervals import RISK, Interval, Sample, difference, mean_over_classes
from .sampling import Draw, is_drawn_by_class, sign_of_choice
from .shares import class_rates, class_shares

BLANK = -1  # in place of the true class of a row that has no answer


@dataclass(frozen=True, eq=False)
class AuditFigures:
    """The inferred labels, and the true ones of some rows.

    Attributes:
        places: (n_drawn,) The rows of the sample, as positions among the inferred ones.
        true: (n_drawn,) Their true class codes, or `BLANK`.
        n_classes: The model's classes, and any that only the answers have.
        asked: The places of the first rows of `next_labels`, if the labels are those of a fit.
        draw: How the sample was drawn. If nobody says so, its rows are tested.
    """

    inferred: Inferred
    places: Ints
    true: Ints
    n_classes: int
    asked: Ints
    draw: Draw | None = None

    @cached_property
    def sample(self) -> Sample:
        sizes = np.bincount(self.inferred.labels, minlength=self.n_classes)
        labels = self.inferred.labels[self.places]
        by_class = self.draw.by_class if self.draw else None
        if by_class is None:
            by_class = is_drawn_by_class(sizes, np.bincount(labels, minlength=self.n_classes))
        return Sample(sizes, labels, self.true == BLANK, by_class)

    @cached_property
    def sign_of_choice(self) -> str | None:
        if self.draw:
            return None
        inferred = self.inferred
        return sign_of_choice(inferred.labels, inferred.certainty, self.places, self.asked)

    @cached_property
    def is_askable(self) -> Flags:
        """For each inferred row, whether the draw could put it before the auditor."""
        is_askable = np.ones(len(self.inferred.labels), dtype=bool)
        is_askable[self._unaskable] = False
        return is_askable

    @cached_property
    def answered(self) -> "AuditFigures":
        """Without the blanks. Its intervals hold only if those were no harder than other rows."""
        if not (is_blank := self.sample.is_blank).any():
            return self
        draw = Draw(self.sample.by_class, self._unaskable)
        return replace(self, places=self.places[~is_blank], true=self.true[~is_blank], draw=draw)

    @cached_property
    def is_right(self) -> Flags:
        """For each row of the sample, whether an answer confirms its label."""
        return np.asarray(self.sample.labels == self.true)

    @cached_property
    def n_answers(self) -> Ints:
        """For each class, how many answers name it."""
        return np.bincount(self.answered.true, minlength=self.n_classes)

    @cached_property
    def accuracy(self) -> Interval:
        return self.sample.share(self.is_right)

    @cached_property
    def guess_accuracy(self) -> Interval | None:
        """Of the rows that have a guess, the share whose guess is right."""
        if (is_guessed := self.inferred.is_guessed) is None:
            return None
        sizes = np.bincount(self.inferred.labels[is_guessed], minlength=self.n_classes)
        is_inside = is_guessed[self.places]
        is_right = self._plain_labels == self.true
        return self.sample.within(sizes, is_inside).share(is_right[is_inside])

    @cached_property
    def shares(self) -> list[Interval]:
        return class_shares(self.sample, self.true, self._class_rates)

    def shares_within(self, is_inside: Flags) -> list[Interval]:
        """As `shares`, of the inferred rows that are flagged."""
        sizes = np.bincount(self.inferred.labels[is_inside], minlength=self.n_classes)
        part = self.sample.within(sizes, is_inside[self.places])
        return class_shares(part, self.true[is_inside[self.places]], self._class_rates)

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
        return mean_over_classes(self.recalls, self.answered.recalls, self.n_answers).clipped(0, 1)

    @cached_property
    def changes(self) -> Ints | None:
        """(n_classes, n_classes) How many rows went from each baseline's label to each other."""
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
        if not (is_changed & ~self.sample.is_blank).any():
            return Interval(0.0, 0.0 - bound, bound)
        changed = self.sample.within(self.changes.sum(axis=0), is_changed)
        wins, losses = (changed.share(flags[is_changed], RISK / 2) for flags in self._won_and_lost)
        return Interval(*(bound * end for end in difference(wins, losses)))

    @cached_property
    def balanced_gain(self) -> Interval | None:
        if self.changes is None:
            return None
        gain = mean_over_classes(self._class_gains, self.answered._class_gains, self.n_answers)
        return gain.clipped(-1, 1)

    @cached_property
    def ranking(self) -> Ranking:
        """Of the askable rows, of which the sample's askable ones are a random sample too."""
        ranks = np.empty(len(self.inferred.labels), dtype=np.intp)
        ranks[self._surest_first] = np.arange(len(self._surest_first))
        is_asked = self.is_askable[self.places]
        audited, is_wrong = ranks[self.places[is_asked]], ~self.is_right[is_asked]
        labels, order = self.inferred.labels[self._surest_first], np.argsort(audited)
        return Ranking(labels, audited[order], is_wrong[order], self.sample.by_class)

    def accepted(self, precision: Any, by_class: Any) -> Flags:
        """For each inferred row, whether the audit vouches for its label."""
        is_share = isinstance(precision, Real) and 0 < float(precision) < 1
        require(is_share, "precision", "a number between 0 and 1", precision)
        require(isinstance(by_class, bool | np.bool_), "by_class", "a truth value", by_class)
        flags = np.zeros(len(self.inferred.labels), dtype=bool)
        if self.sign_of_choice or not len(self.ranking.audited):
            return flags
        accepted = self.ranking.accepted_by_class if by_class else self.ranking.accepted
        flags[self._surest_first] = accepted(precision)
        flags[self.places] &= self.is_right
        return flags

    @cached_property
    def _surest_first(self) -> Ints:
        """The places of the askable rows."""
        order = np.argsort(-self.inferred.certainty, kind="stable")
        return np.asarray(order[self.is_askable[order]])

    @property
    def _unaskable(self) -> Ints:
        return self.draw.unaskable if self.draw else NO_ROWS

    @cached_property
    def _class_rates(self) -> Floats:
        """A label that nobody checked is taken at its word."""
        return class_rates(self.sample, self.true, np.eye(self.n_classes))

    @cached_property
    def _class_gains(self) -> list[Interval]:
        """A class gains the rows changed to it rightly, and loses those changed from it wrongly."""
        assert self.changes is not None
        changed_to, (is_won, is_lost) = self.changes.sum(axis=0), self._won_and_lost
        gains = []
        for code, changed_from in enumerate(self.changes):
            wins = self._share_of_class(code, is_won, self._only(code, changed_to))
            gains.append(difference(wins, self._share_of_class(code, is_lost, changed_from)))
        return gains

    @property
    def _plain_labels(self) -> Ints:
        """Of the audited rows."""
        assert self.inferred.plain is not None
        return self.inferred.plain[self.places]

    @property
    def _won_and_lost(self) -> tuple[Flags, Flags]:
        """The audited rows that only the model has right, and those that only the baseline has."""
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
