"""A job's latest audit: the labels that it froze, whether it still holds, and its next sheets."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._audit.audit import Audit, read_audit
from .._audit.sampling import Draw, draw_audit
from .._base.arrays import Flags, Floats, Ints
from .._base.messages import listed, require, warn
from .._base.options import is_count
from .._base.warning_classes import AuditWarning
from .._labels.label_table import Inferred, LabeledRows
from .._tables.input.columns import Column
from .._tables.input.given_rows import GivenRows, roles_of
from .._tables.response.response import Response
from .records.sheet_records import NO_LABEL, SheetRecord, Snapshot
from .sheets.limits import MOST_ROWS_WRITTEN
from .state import JobState


@dataclass(frozen=True, eq=False)
class AuditState:
    job: JobState

    @cached_property
    def records(self) -> list[SheetRecord]:
        """The audit's sheets, of which the first froze the labels."""
        records = self.job.records
        first = max((r.number for r in records if r.audit == r.number), default=None)
        return [record for record in records if record.audit == first]

    @property
    def frozen(self) -> Snapshot | None:
        """The labels that the audit was drawn for, if it still holds."""
        return self._stored if self.records and not self.lapse else None

    @cached_property
    def lapse(self) -> str | None:
        """Why the audit no longer holds, as a sentence."""
        if not self.records:
            return None
        stored, ids = self._stored, self.job.ids
        given = np.where(stored.is_given, stored.labels, np.nan)
        if stored.digest != ids.digest or len(stored.labels) != len(ids):
            cause = "the table has gained or lost rows"
        elif not np.array_equal(given, self._other_labels, equal_nan=True):
            cause = "labels were added or changed"
        elif lost := [n for n in self.records[0].frozen_columns if not self.job.cells.has(n)]:
            cause = f"the table has lost {listed(lost, 3)}"
        elif 2 * self.is_changed.sum() > np.sum(~stored.is_given):
            cause = "most rows have changed"
        else:
            return None
        return (
            f"The audit of {self.records[0].sheet} no longer holds, as {cause} since it was "
            "drawn. Its answers count as ordinary labels."
        )

    @cached_property
    def is_changed(self) -> Flags:
        """The rows with no given label whose predictors are not as they were frozen."""
        if (stored := self._stored).rows is None:
            return np.zeros(len(stored.labels), dtype=bool)
        today = self.job.cells.digests_of_all_rows(self.records[0].frozen_columns)
        return np.asarray((today != stored.rows) & ~stored.is_given)

    @property
    def needs_model(self) -> bool:
        """Whether the frozen labels leave some rows to be labeled afresh."""
        return self.frozen is None or bool(self.is_changed.any())

    @property
    def fitted_labels(self) -> Floats:
        """Those that the model learns from: all but the answers to an audit that holds."""
        return self.job.labels if self.frozen is None else self._other_labels

    @property
    def has_answers(self) -> bool:
        return self.frozen is not None and bool(np.any(~np.isnan(self.job.labels[self._sample])))

    @cached_property
    def blanks(self) -> Ints:
        """The rows of the sample that have no answer, and wait in none of the audit's sheets."""
        out = self.job.rows_in(record for record in self.records if not self.job.is_back(record))
        rows = self._sample[np.isnan(self.job.labels[self._sample])]
        return rows[~np.isin(rows, out)]

    def snapshot(self, rows: Ints, inferred: Inferred, classes: Sequence[str]) -> Snapshot:
        """Of a model with these `classes` that was fitted to `fitted_labels`, and labels `rows`."""
        codes = np.array(list(map(self.job.classes.index, classes)))
        is_given = ~np.isnan(self.fitted_labels)
        labels, plain = np.full((2, len(is_given)), NO_LABEL)
        certainty = np.zeros(len(is_given), dtype=np.float32)
        labels[rows], plain[rows] = codes[inferred.labels], codes[inferred.plain]
        certainty[rows] = inferred.certainty
        labels[is_given] = self.fitted_labels[is_given]
        return Snapshot(self.job.ids.digest, self.job.classes, is_given, labels, plain, certainty)

    def warn_if_not_frozen(self, snapshot: Snapshot) -> None:
        if self.frozen and np.any((self.frozen.labels != snapshot.labels) & ~self.is_changed):
            warn(
                "This model's labels are not the ones that were frozen for the audit, so the "
                "predictors, the arguments or the release have changed. `audit` and `table` keep "
                "the frozen labels until a round is answered.",
                AuditWarning,
            )

    def result(self, index: "pd.Index[Any]", metric: str) -> Audit:
        """`index` is the table's."""
        job, frozen = self.job, self._holding()
        if not self.has_answers:
            sheets = " or ".join(record.sheet for record in self.records)
            raise ValueError(f"The audit has no answer yet. Fill in {sheets}, and save it.")
        vouched = frozen._replace(labels=np.where(self._is_left_out, NO_LABEL, frozen.labels))
        inferred, rows = np.flatnonzero(vouched.is_inferred), self._sample
        last_draw = max(record.number for record in self.records if record.pick != "blanks")
        earlier = (r for r in job.records if r.number < last_draw and r not in self.records)
        unaskable = np.flatnonzero(np.isin(inferred, job.rows_in(earlier)))
        picks = {record.pick for record in self.records}
        by_class = "draw by class" in picks or (None if "unknown draw" in picks else False)
        positions = job.ids.positions
        return read_audit(
            self.labeled_rows(vouched, index.take(positions), positions),
            np.searchsorted(inferred, rows),
            Column(job.labels[rows], "factor", job.levels),
            metric,
            draw=Draw(by_class, unaskable),
        )

    @cached_property
    def _is_left_out(self) -> Flags:
        """The changed rows, of which the audit says nothing.

        One whose label was found wrong stays, or correcting those would flatter the model.
        """
        labels = self.job.labels
        return np.asarray(self.is_changed & (np.isnan(labels) | (labels == self._stored.labels)))

    def labeled_rows(
        self, snapshot: Snapshot, keys: "pd.Index[Any]", positions: Ints
    ) -> LabeledRows:
        """Its classes are those that the model has a label of."""
        known = np.unique(snapshot.labels[snapshot.labels != NO_LABEL])
        is_inferred, is_complete = snapshot.is_inferred, snapshot.labels != NO_LABEL
        y = np.where(snapshot.is_given, np.searchsorted(known, snapshot.labels), np.nan)
        codes = (np.searchsorted(known, c[is_inferred]) for c in (snapshot.labels, snapshot.plain))
        inferred = Inferred(next(codes), next(codes), snapshot.certainty[is_inferred])
        given = GivenRows(keys, positions, roles_of(~snapshot.is_given, is_complete))
        levels = tuple(self.job.levels[code] for code in known)
        response = Response(self.job.folder.response, "category", levels)
        return LabeledRows(given, y[is_complete], response, inferred)

    # New sheets. Each method returns the path, or None if another process has added one first.

    def add_draw(self, snapshot: Snapshot, n: int, seed: int, by_class: bool) -> Path | None:
        """It adds to an audit that holds, and else begins one by freezing the `snapshot`."""
        job = self.job
        rows, passed_over = self._draw(snapshot, n, seed, by_class)
        record, workbook = job.next_sheet(rows, "draw by class" if by_class else "simple draw")
        record = replace(record, passed_over=[job.ids.texts[row] for row in passed_over])
        if self.frozen:
            return job.folder.add(replace(record, audit=self.records[0].number), workbook, None)
        columns = job.cells.predictors
        record = replace(record, audit=record.number, frozen_columns=columns)
        frozen = snapshot._replace(rows=job.cells.digests_of_all_rows(columns))
        return job.folder.add(record, workbook, frozen)

    def add_blanks(self) -> Path | None:
        self._holding()
        if not len(self.blanks):
            raise ValueError("The audit has no blank row to ask about again.")
        record, workbook = self.job.next_sheet(self.blanks[:MOST_ROWS_WRITTEN], "blanks")
        return self.job.folder.add(replace(record, audit=self.records[0].number), workbook, None)

    def _draw(self, snapshot: Snapshot, n: int, seed: int, by_class: bool) -> tuple[Ints, Ints]:
        """`n` more rows for the audit, and those drawn on the way that have been in a sheet.

        The latter are not asked again, but count as blanks. Skipped rows are often the hard ones,
        so leaving them out of the draw would flatter the model.
        """
        job, most = self.job, MOST_ROWS_WRITTEN
        require(is_count(n, 1) and n <= most, "n", f"a whole number from 1 to {most}", n)
        is_left = snapshot.is_inferred
        if self.frozen:
            is_left &= ~self.is_changed
            is_left[self._drawn_by(self.records)] = False
        left = np.flatnonzero(is_left)
        is_askable = job.is_askable[left]
        if not is_askable.any():
            raise ValueError("No row is left to audit: each has a label or is in a sheet.")
        # The fit's own seed would favour the rows that the fit sampled.
        seed = zlib.crc32(f"{seed} {len(job.records)} {job.ids.digest}".encode())
        size = n = min(n, int(is_askable.sum()))
        while True:
            places = draw_audit(snapshot.labels[left], size, seed, by_class)
            if not (n_short := n - int(is_askable[places].sum())):
                return left[places[is_askable[places]]], left[places[~is_askable[places]]]
            size += n_short

    def _holding(self) -> Snapshot:
        if self.frozen is None:
            raise ValueError(f"{self.lapse or 'There is no audit yet.'} Draw one with `ask_audit`.")
        return self.frozen

    @cached_property
    def _sample(self) -> Ints:
        """The rows that count: those drawn for a sheet that is back, or that the data answers."""
        draws = [record for record in self.records if record.pick != "blanks"]
        rows = self._drawn_by(list(filter(self._is_answered, draws)))
        return rows[(self._stored.is_inferred & ~self._is_left_out)[rows]]

    def _is_answered(self, record: SheetRecord) -> bool:
        labels = self.job.labels[self.job.rows_in([record])]
        return self.job.is_back(record) or not np.isnan(labels).all()

    def _drawn_by(self, records: Sequence[SheetRecord]) -> Ints:
        return self.job.ids.rows_of([id for r in records for id in r.ids + r.passed_over])

    @cached_property
    def _stored(self) -> Snapshot:
        """In today's codes. A class that the job no longer has gets one past the last."""
        snapshot, classes = self.job.folder.snapshot(self.records[0]), self.job.classes
        codes = {name: code for code, name in enumerate(classes)}
        today = np.array([*(codes.get(name, len(codes)) for name in snapshot.classes), NO_LABEL])
        labels, plain = today[snapshot.labels], today[snapshot.plain]
        return snapshot._replace(classes=classes, labels=labels, plain=plain)

    @cached_property
    def _other_labels(self) -> Floats:
        labels = self.job.labels.copy()
        labels[self.job.rows_in(self.records)] = np.nan
        return labels
