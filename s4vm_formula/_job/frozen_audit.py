"""One audit of a job: the labels that it froze for some rows, whether it holds, and its result."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._audit.audit import Audit, read_audit
from .._audit.sampling import Draw
from .._base.arrays import Flags, Ints
from .._base.messages import listed
from .._labels.label_table import Inferred, LabeledRows
from .._tables.input.columns import Column
from .._tables.input.given_rows import GivenRows, roles_of
from .._tables.response.response import Response
from .records.sheet_records import SheetRecord
from .records.snapshots import NO_LABEL, Freeze, Snapshot
from .state import JobState


@dataclass(frozen=True, eq=False)
class FrozenAudit:
    job: JobState
    records: list[SheetRecord]  # its sheets, of which the first froze the labels

    @property
    def name(self) -> str:
        return self.records[0].sheet

    @cached_property
    def lapse(self) -> str | None:
        """Why it no longer holds, as a sentence."""
        if self._today is None:
            knows_ids = self._stored.ids is not None
            cause = f"the table has {'lost' if knows_ids else 'gained or lost'} rows"
        elif self._has_other_labels:
            cause = "labels were added or changed"
        elif lost := [n for n in self.records[0].frozen_columns if not self.job.cells.has(n)]:
            cause = f"the table has lost {listed(lost, 3)}"
        elif 2 * self.is_changed.sum() > np.sum(self.covers & ~self.labels.is_given):
            cause = "most rows have changed"
        else:
            return None
        return (
            f"The audit of {self.name} no longer holds, as {cause} since it was drawn. Its answers "
            "count as ordinary labels."
        )

    @cached_property
    def labels(self) -> Snapshot:
        """In today's rows and codes. A class that the job no longer has gets one past the last."""
        snapshot, classes = self._freeze.snapshot, self.job.classes
        codes = {name: code for code, name in enumerate(classes)}
        names = map(self.job.renames.today, snapshot.classes)
        today = np.array([*(codes.get(name, len(codes)) for name in names), NO_LABEL])
        labels, plain = today[snapshot.labels], today[snapshot.plain]
        return snapshot._replace(classes=classes, labels=labels, plain=plain)

    @property
    def covers(self) -> Flags:
        """The rows that it was drawn for. Other audits may hold for the others."""
        return self._freeze.covers

    @cached_property
    def is_changed(self) -> Flags:
        """Its rows with no given label whose predictors are not as they were frozen."""
        if (frozen := self._freeze.digests) is None:
            return np.zeros(len(self.covers), dtype=bool)
        today = self.job.cells.digests_of_all_rows(self.records[0].frozen_columns)
        return np.asarray((today != frozen) & self.covers & ~self.labels.is_given)

    @cached_property
    def is_settled(self) -> Flags:
        """The rows whose frozen label stands, unless a person has given one."""
        return np.asarray(self.covers & ~self.labels.is_given & ~self.is_changed)

    @cached_property
    def asked(self) -> Ints:
        return self.job.rows_in(self.records)

    @cached_property
    def drawn(self) -> Ints:
        return self._drawn_by(self._draws)

    @cached_property
    def answered(self) -> Ints:
        """The rows of its sample that have a person's label."""
        return self._sample[~np.isnan(self.job.labels[self._sample])]

    @cached_property
    def blanks(self) -> Ints:
        """The others, but for those that wait in one of its sheets, or for a review."""
        job = self.job
        out = job.rows_in(record for record in self.records if not job.is_back(record))
        return self._sample[~np.isin(self._sample, np.r_[self.answered, out, job.disputed])]

    def result(self, index: "pd.Index[Any]", metric: str) -> Audit:
        """`index` is the table's."""
        job, rows = self.job, self._sample
        if not len(self.answered):
            sheets = " or ".join(record.sheet for record in self.records)
            raise ValueError(f"The audit has no answer yet. Fill in {sheets}, and save it.")
        inferred = np.flatnonzero(self._vouched.is_inferred)
        earlier = [r for r in job.records if r.number < self._draws[-1].number]
        asked = job.rows_in(r for r in earlier if r not in self.records and r.pick != "review")
        picks = {record.pick for record in self.records}
        by_class = "draw by class" in picks or (None if "unknown draw" in picks else False)
        return read_audit(
            self._labeled_rows(index),
            np.searchsorted(inferred, rows),
            Column(job.labels[rows], "factor", job.levels),
            metric,
            draw=Draw(by_class, np.flatnonzero(np.isin(inferred, asked))),
        )

    @cached_property
    def _stored(self) -> Freeze:
        return self.job.folder.freeze(self.records[0])

    @cached_property
    def _today(self) -> Freeze | None:
        return self._stored.in_rows_of(self.job.ids)

    @property
    def _freeze(self) -> Freeze:
        assert self._today is not None, "an audit that has lost rows does not hold"
        return self._today

    @property
    def _has_other_labels(self) -> bool:
        """Disputes and their reviews concern single rows, and leave the others as they were."""
        frozen, job = self.labels, self.job
        then = np.where(frozen.is_given, frozen.labels, NO_LABEL)
        is_other = self.covers & (then != np.nan_to_num(job.labels, nan=NO_LABEL))
        reviewed = [id for id, record in job.answers.reviews.items() if not record.of]
        is_other[np.r_[self.asked, job.disputed, job.ids.rows_of(reviewed)]] = False
        is_gone = frozen.is_inferred & (frozen.labels == len(job.classes))
        return bool(is_other.any() or is_gone.any())

    @cached_property
    def _vouched(self) -> Snapshot:
        """Without the changed rows, of which the audit says nothing.

        One whose label was found wrong stays, or correcting those would flatter the model.
        """
        said, frozen = self.job.labels, self.labels.labels
        is_left_out = self.is_changed & (np.isnan(said) | (said == frozen))
        return self.labels._replace(labels=np.where(is_left_out, NO_LABEL, frozen))

    def _labeled_rows(self, index: "pd.Index[Any]") -> LabeledRows:
        """Its classes are those that the model had a label of."""
        frozen, job = self._vouched, self.job
        is_inferred, gone = frozen.is_inferred, len(job.classes)
        is_complete = (frozen.labels != NO_LABEL) & (frozen.labels != gone)
        labels, plain = frozen.labels[is_inferred], frozen.plain[is_inferred]
        plain = np.where(plain == gone, labels, plain)
        known = np.flatnonzero(np.bincount(np.r_[frozen.labels[is_complete], plain]))
        y = np.where(frozen.is_given, np.searchsorted(known, frozen.labels), np.nan)
        inferred = Inferred(
            np.searchsorted(known, labels),
            np.searchsorted(known, plain),
            frozen.certainty[is_inferred],
            frozen.is_probability,
            None if frozen.is_guessed is None else frozen.is_guessed[is_inferred],
        )
        positions = job.ids.positions
        given = GivenRows(index.take(positions), positions, roles_of(~frozen.is_given, is_complete))
        response = Response(job.folder.response, "category", tuple(job.levels[c] for c in known))
        return LabeledRows(given, y[is_complete], response, inferred)

    @cached_property
    def _draws(self) -> list[SheetRecord]:
        return [record for record in self.records if record.pick != "blanks"]

    @cached_property
    def _sample(self) -> Ints:
        """The rows that count: those drawn for a sheet that is back, or that the data answers."""
        rows = self._drawn_by(filter(self._is_answered, self._draws))
        return rows[self._vouched.is_inferred[rows]]

    def _is_answered(self, record: SheetRecord) -> bool:
        labels = self.job.labels[self.job.rows_in([record])]
        return self.job.is_back(record) or not np.isnan(labels).all()

    def _drawn_by(self, records: Iterable[SheetRecord]) -> Ints:
        return self.job.ids.rows_of([id for r in records for id in r.ids + r.passed_over])
