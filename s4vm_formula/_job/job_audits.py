"""A job's audits, each of its own rows: what they leave to the model, and their next sheets."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from .._audit.sampling import draw_audit
from .._base.arrays import Flags, Floats, Ints
from .._base.messages import listed, quoted, require, warn
from .._base.options import is_count
from .._base.warning_classes import AuditWarning
from .._labels.label_table import Inferred
from .frozen_audit import FrozenAudit
from .records.folder import sheet_named_in
from .records.sheet_records import SheetRecord
from .records.snapshots import NO_LABEL, Freeze, Snapshot
from .sheets.limits import MOST_ROWS_WRITTEN
from .state import JobState


@dataclass(frozen=True, eq=False)
class JobAudits:
    job: JobState

    @cached_property
    def recent(self) -> list[FrozenAudit]:
        """The last audit, after those that held when it was drawn."""
        by_audit: dict[int, list[SheetRecord]] = defaultdict(list)
        for record in self.job.records:
            if record.audit == record.number or record.audit in by_audit:
                by_audit[record.audit].append(record)
        last = max(by_audit, default=0)
        numbers = [*by_audit[last][0].beside, last] if by_audit else []
        return [FrozenAudit(self.job, by_audit[n]) for n in sorted(by_audit) if n in numbers]

    @cached_property
    def holding(self) -> list[FrozenAudit]:
        return [audit for audit in self.recent if not audit.lapse]

    @cached_property
    def is_uncovered(self) -> Flags:
        """The rows that are under no audit that holds."""
        return self._in_none([audit.covers for audit in self.holding])

    @property
    def needs_model(self) -> bool:
        """Whether the frozen labels leave some rows to be labeled afresh."""
        is_open = self._in_none([audit.is_settled for audit in self.holding])
        return not self.holding or bool(np.isnan(self.job.labels[is_open]).any())

    @property
    def needs_freezing(self) -> bool:
        """Whether the next draw begins a new audit."""
        return not self.holding or bool(self.job.is_askable[self.is_uncovered].any())

    @property
    def of_model(self) -> FrozenAudit | None:
        """The audit that froze the labels of today's model. Rows that are new to it end that."""
        is_current = self.holding and self.holding[-1] is self.recent[-1]
        return self.holding[-1] if is_current and not self.is_uncovered.any() else None

    @cached_property
    def fitted_labels(self) -> Floats:
        """Those that the model learns from: all but the answers to its own audit."""
        labels = self.job.labels.copy()
        if self.of_model:
            labels[self.of_model.asked] = np.nan
        return labels

    def one(self, sheet: Any = None) -> FrozenAudit:
        """The audit with that sheet, or else the last one."""
        named = self.recent[-1:]
        if sheet is not None:
            require(isinstance(sheet, str | Path), "sheet", "the name of an audit's sheet", sheet)
            name = sheet_named_in(Path(sheet).name)
            named = [a for a in self.recent if name in [record.sheet for record in a.records]]
            if not named and self.holding:
                raise ValueError(
                    f"No audit that holds has the sheet {quoted(str(sheet))}; there are those of "
                    f"{listed([audit.name for audit in self.holding])}."
                )
        if not named or named[0].lapse:
            cause = named[0].lapse if named else "There is no audit yet."
            raise ValueError(f"{cause} Draw one with `ask_audit`.")
        return named[0]

    def snapshot(self, rows: Ints, inferred: Inferred, classes: Sequence[str]) -> Snapshot:
        """Of a model with these `classes` that was fitted to `fitted_labels`, and labels `rows`."""
        codes = np.array(list(map(self.job.classes.index, classes)))
        is_given = ~np.isnan(self.fitted_labels)
        labels, plain = np.full((2, len(is_given)), NO_LABEL)
        certainty = np.zeros(len(is_given), dtype=np.float32)
        labels[rows], plain[rows] = codes[inferred.labels], codes[inferred.plain]
        certainty[rows] = inferred.certainty
        labels[is_given] = self.fitted_labels[is_given]
        is_guessed = None
        if inferred.is_guessed is not None:
            is_guessed = np.zeros(len(is_given), dtype=bool)
            is_guessed[rows] = inferred.is_guessed
        figures = certainty, bool(inferred.is_probability), is_guessed
        return Snapshot(self.job.classes, is_given, labels, plain, *figures)

    def warn_if_not_frozen(self, snapshot: Snapshot) -> None:
        audit = self.of_model
        if audit and np.any((audit.labels.labels != snapshot.labels) & audit.is_settled):
            warn(
                "This model's labels are not the ones that were frozen for the audit, so the "
                "classes, some labels, the arguments or the release have changed. `audit` and "
                "`table` keep the frozen labels until a round is answered.",
                AuditWarning,
            )

    # New sheets. Each method returns the path, or None if another process has added one first.

    def add_draw(self, fitted: Snapshot | None, n: int, seed: int, by_class: bool) -> Path | None:
        """`fitted` has the labels of today's model, if the audits say that it `needs_freezing`."""
        job, most = self.job, MOST_ROWS_WRITTEN
        require(is_count(n, 1) and n <= most, "n", f"a whole number from 1 to {most}", n)
        if fitted is not None:
            is_left = fitted.is_inferred & self.is_uncovered
            if not self.holding or job.is_askable[is_left].any():
                record, workbook = self._draw(fitted, is_left, n, seed, by_class)
                return self._freeze(fitted, record, workbook)
        audit = self.holding[-1]
        is_left = audit.labels.is_inferred & audit.is_settled
        is_left[audit.drawn] = False
        return self._add_to(audit, *self._draw(audit.labels, is_left, n, seed, by_class))

    def add_blanks(self) -> Path | None:
        """Of the last audit that has some."""
        for audit in self.holding[::-1] or [self.one()]:
            if len(audit.blanks):
                rows = audit.blanks[:MOST_ROWS_WRITTEN]
                return self._add_to(audit, *self.job.next_sheet(rows, "blanks"))
        raise ValueError("The audit has no blank row to ask about again.")

    def _add_to(self, audit: FrozenAudit, record: SheetRecord, workbook: bytes) -> Path | None:
        return self.job.folder.add(replace(record, audit=audit.records[0].number), workbook, None)

    def _freeze(self, fitted: Snapshot, record: SheetRecord, workbook: bytes) -> Path | None:
        job, covers, columns = self.job, self.is_uncovered, self.job.cells.predictors
        beside = [audit.records[0].number for audit in self.holding]
        record = replace(record, audit=record.number, frozen_columns=columns, beside=beside)
        labels = fitted._replace(labels=np.where(covers | fitted.is_given, fitted.labels, NO_LABEL))
        freeze = Freeze.of(labels, job.ids, covers, job.cells.digests_of_all_rows(columns))
        return job.folder.add(record, workbook, freeze)

    def _draw(
        self, snapshot: Snapshot, is_left: Flags, n: int, seed: int, by_class: bool
    ) -> tuple[SheetRecord, bytes]:
        """A sheet of `n` of the rows that are left.

        A drawn row that has been in a sheet is passed over, and counts as a blank. Skipped rows are
        often the hard ones, so leaving them out of the draw would flatter the model.
        """
        job, left = self.job, np.flatnonzero(is_left)
        is_askable = job.is_askable[left]
        if not is_askable.any():
            raise ValueError("No row is left to audit: each has a label or is in a sheet.")
        # The fit's own seed would favour the rows that the fit sampled.
        seed = zlib.crc32(f"{seed} {len(job.records)} {job.ids.digest}".encode())
        size = n = min(n, int(is_askable.sum()))
        while True:
            places = draw_audit(snapshot.labels[left], size, seed, by_class)
            if not (n_short := n - int(is_askable[places].sum())):
                break
            size += n_short
        rows, passed_over = left[places[is_askable[places]]], left[places[~is_askable[places]]]
        record, workbook = job.next_sheet(rows, "draw by class" if by_class else "simple draw")
        return replace(record, passed_over=[job.ids.texts[row] for row in passed_over]), workbook

    def _in_none(self, groups: Sequence[Flags]) -> Flags:
        return np.asarray(~np.any([np.zeros(len(self.job.ids), dtype=bool), *groups], axis=0))
