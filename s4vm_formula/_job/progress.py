"""Where a job stands, by its table and its folder as they are now; and the steps from there.

Rows are numbered in the order of their IDs, and a label is a position in `classes`, or NaN.
"""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._core.arrays import NO_ROWS, Flags, Floats, Ints
from .._core.messages import require, warn
from .._core.options import is_count
from .._results.advice.audit import Audit, read_audit
from .._results.advice.labeled_rows import Inferred, LabeledRows
from .._results.advice.sampling import draw_audit
from .._tables.input.columns import Column, level_name, translate
from .._tables.input.given_rows import GivenRows, roles_of
from .._tables.response.response import Response
from .answers import Answers, read_answers
from .folder import NO_LABEL, Folder, Record, Snapshot
from .ids import RowIds
from .labels import GivenLabels
from .limits import MOST_ROWS_WRITTEN
from .writing import Cells, write_sheet

_COLUMNS = ["label", "source", "probability", "accepted"]
_WHOLE_NUMBER = re.compile("0|-?[1-9][0-9]{0,14}")


@dataclass(frozen=True, eq=False)
class Progress:
    folder: Folder
    ids: RowIds
    given: GivenLabels  # in the table's order
    records: list[Record]
    answers: Answers

    @classmethod
    def read(cls, folder: Folder, ids: RowIds, given: GivenLabels) -> "Progress":
        names = list(map(level_name, given.levels))

        def label_in_data(id: str) -> str | None:
            code = np.nan if (row := ids.row_of(id)) is None else given.codes[ids.positions[row]]
            return None if np.isnan(code) else names[int(code)]

        records = folder.records()
        answers = read_answers(folder, records, ids, label_in_data, names, given.is_closed)
        return cls(folder, ids, given, records, answers)

    @property
    def classes(self) -> list[str]:
        return self.answers.classes

    @cached_property
    def levels(self) -> tuple[Any, ...]:
        """The classes as values. Beside classes that are numbers, a new one is a number too."""
        known = self.given.levels
        are_numbers = bool(known) and all(type(level) is int for level in known)
        new = self.classes[len(known) :]
        return *known, *(int(n) if are_numbers and _WHOLE_NUMBER.fullmatch(n) else n for n in new)

    @cached_property
    def labels(self) -> Floats:
        """Every label that a person gave: in the data, in a round or in an audit."""
        labels = self.given.codes[self.ids.positions]
        codes = {name: code for code, name in enumerate(self.classes)}
        for id, name in self.answers.labels.items():
            if (row := self.ids.row_of(id)) is not None:
                labels[row] = codes[name]
        return labels

    @property
    def fitted_labels(self) -> Floats:
        """Those that the model learns from: all but the answers to an audit that holds."""
        return self.labels if self.frozen is None else self._without_audit

    @cached_property
    def can_fit(self) -> bool:
        return len(np.unique(self.labels[~np.isnan(self.labels)])) > 1

    @cached_property
    def is_askable(self) -> Flags:
        """For each row, whether it has no label and has been in no sheet."""
        is_askable = np.isnan(self.labels)
        asked = self.answers.seen.union(*(record.ids for record in self.records))
        is_askable[self.ids.rows_of(asked)] = False
        return is_askable

    def is_back(self, record: Record) -> bool:
        """Whether its sheet has an answer. Its blanks are then skipped rows."""
        return not self.answers.marked.isdisjoint(record.ids)

    def check_can_fit(self) -> None:
        if not self.can_fit:
            raise ValueError(
                "There is no model yet, as it takes labels of two classes. Fill in a sheet from "
                "`ask`, and save it in the job's folder."
            )

    def check_can_ask(self) -> None:
        if not self.is_askable.any():
            raise ValueError("No row is left to ask about: each has a label or is in a sheet.")

    # The audit

    @cached_property
    def audit_records(self) -> list[Record]:
        """The sheets of the latest audit, of which the first froze the labels."""
        audits = [record for record in self.records if record.is_audit]
        starts = [at for at, record in enumerate(audits) if record.freezes]
        return audits[starts[-1] :] if starts else []

    @property
    def frozen(self) -> Snapshot | None:
        """The labels that the latest audit was drawn for, if it still holds."""
        return self._latest if self.audit_records and not self.lapse else None

    @cached_property
    def lapse(self) -> str | None:
        """Why the latest audit no longer holds, as a sentence."""
        if not self.audit_records:
            return None
        latest = self._latest
        if latest.digest != self.ids.digest or len(latest.labels) != len(self.ids):
            cause = "the table has gained or lost rows"
        elif not np.array_equal(self._given_in(latest), self._without_audit, equal_nan=True):
            cause = "labels were added or changed"
        else:
            return None
        return (
            f"The audit of {self.audit_records[0].sheet} no longer holds, as {cause} since it was "
            "drawn. Its answers count as ordinary labels."
        )

    @cached_property
    def _latest(self) -> Snapshot:
        """In today's codes. A class that the job no longer has gets one past the last."""
        snapshot = self.folder.snapshot(self.audit_records[0])
        codes = {name: code for code, name in enumerate(self.classes)}
        today = np.array([*(codes.get(name, len(codes)) for name in snapshot.classes), NO_LABEL])
        labels, plain = today[snapshot.labels], today[snapshot.plain]
        return snapshot._replace(classes=self.classes, labels=labels, plain=plain)

    @cached_property
    def _without_audit(self) -> Floats:
        labels = self.labels.copy()
        labels[self.ids.rows_of([id for r in self.audit_records for id in r.ids])] = np.nan
        return labels

    @staticmethod
    def _given_in(snapshot: Snapshot) -> Floats:
        return np.where(snapshot.is_given, snapshot.labels, np.nan)

    def snapshot(self, rows: Ints, inferred: Inferred, classes: Sequence[str]) -> Snapshot:
        """Of a model with these `classes` that was fitted to `fitted_labels`, and labels `rows`."""
        codes = np.array(list(map(self.classes.index, classes)))
        is_given = ~np.isnan(self.fitted_labels)
        labels, plain = np.full((2, len(is_given)), NO_LABEL)
        certainty = np.zeros(len(is_given), dtype=np.float32)
        labels[rows], plain[rows] = codes[inferred.labels], codes[inferred.plain]
        certainty[rows] = inferred.certainty
        labels[is_given] = self.fitted_labels[is_given]
        return Snapshot(self.ids.digest, self.classes, is_given, labels, plain, certainty)

    def warn_if_not_frozen(self, snapshot: Snapshot) -> None:
        if self.frozen is not None and not np.array_equal(self.frozen.labels, snapshot.labels):
            warn(
                "This model's labels are not the ones that were frozen for the audit, so the "
                "predictors or the arguments have changed. `audit` and `table` keep the frozen "
                "labels until a round is answered."
            )

    def draw_audit(
        self, snapshot: Snapshot, n: int, seed: int, by_class: bool
    ) -> tuple[Ints, Ints]:
        """`n` more rows for the audit, and those drawn on the way that have been in a sheet.

        The latter are not asked again, but count as blanks. Skipped rows are often the hard ones,
        so leaving them out of the draw would flatter the model.
        """
        most = MOST_ROWS_WRITTEN
        require(is_count(n, 1) and n <= most, "n", f"a whole number from 1 to {most}", n)
        is_left = snapshot.is_inferred
        for record in self.audit_records if self.frozen else ():
            is_left[self.ids.rows_of(record.ids + record.passed_over)] = False
        left = np.flatnonzero(is_left)
        is_askable = self.is_askable[left]
        if not is_askable.any():
            raise ValueError("No row is left to audit: each has a label or is in a sheet.")
        # The fit's own seed would favour the rows that the fit sampled.
        seed = zlib.crc32(f"{seed} {len(self.records)} {self.ids.digest}".encode())
        size = n = min(n, int(is_askable.sum()))
        while True:
            places = draw_audit(snapshot.labels[left], size, seed, by_class)
            if not (n_short := n - int(is_askable[places].sum())):
                return left[places[is_askable[places]]], left[places[~is_askable[places]]]
            size += n_short

    def audit(self, index: "pd.Index[Any]", metric: str) -> Audit:
        """`index` is the table's."""
        if self.frozen is None:
            raise ValueError(f"{self.lapse or 'There is no audit yet.'} Draw one with `ask_audit`.")
        if not self.has_audit_answers:
            sheets = " or ".join(record.sheet for record in self.audit_records)
            raise ValueError(f"The audit has no answer yet. Fill in {sheets}, and save it.")
        back = filter(self.is_back, self.audit_records)
        rows = self.ids.rows_of([id for record in back for id in record.ids + record.passed_over])
        rows = rows[self.frozen.is_inferred[rows]]
        places = np.searchsorted(np.flatnonzero(self.frozen.is_inferred), rows)
        answers = Column(self.labels[rows], "factor", self.levels)
        positions = self.ids.positions
        labeled = self._labeled_rows(self.frozen, index.take(positions), positions)
        return read_audit(labeled, places, answers, metric, NO_ROWS)

    @property
    def has_audit_answers(self) -> bool:
        return bool(np.any(np.isnan(self.fitted_labels) & ~np.isnan(self.labels)))

    def _labeled_rows(
        self, snapshot: Snapshot, keys: "pd.Index[Any]", positions: Ints
    ) -> LabeledRows:
        """Its classes are those that the model has a label of."""
        known = np.unique(snapshot.labels[snapshot.labels != NO_LABEL])
        is_inferred, is_complete = snapshot.is_inferred, snapshot.labels != NO_LABEL
        y = np.where(snapshot.is_given, np.searchsorted(known, snapshot.labels), np.nan)
        codes = (np.searchsorted(known, c[is_inferred]) for c in (snapshot.labels, snapshot.plain))
        inferred = Inferred(next(codes), next(codes), snapshot.certainty[is_inferred])
        roles = roles_of(~snapshot.is_given, is_complete)
        given = GivenRows(keys, positions, roles)
        response = Response(self.folder.response, "category", tuple(self.levels[c] for c in known))
        return LabeledRows(given, y[is_complete], response, inferred)

    # The results

    def table(
        self, snapshot: Snapshot, metric: str, precision: float | None, by_class: bool
    ) -> pd.DataFrame:
        """In the table's order: `label`, `source`, `probability` and, by an audit, `accepted`."""
        index = pd.RangeIndex(len(self.ids))
        if self.has_audit_answers:
            asked = () if precision is None else (precision,)
            table = self.audit(index, metric).label_table(*asked, by_class=by_class)
        else:  # in the order of the IDs first, which spares a sort
            table = self._labeled_rows(snapshot, index, np.arange(len(index))).table()
            table = table.filter(_COLUMNS).take(self.ids.rows)
        if self.lapse:
            warn(f"{self.lapse} No label is accepted until `ask_audit` has drawn a new one.")
        elif not self.has_audit_answers and (precision is not None or by_class):
            warn(
                f"`{'by_class' if precision is None else 'precision'}` is ignored, and the table "
                "has no column `accepted`, until a sheet of `ask_audit` is answered."
            )
        found = table["label"].cat
        codes = [self.classes.index(level_name(level)) for level in found.categories]
        table["label"] = translate(np.where(found.codes < 0, np.nan, found.codes), codes)
        return table.filter(_COLUMNS)

    # New sheets. Each method returns the path, or None if another process has added one first.

    def add_round(self, rows: Ints, columns: Sequence[Cells]) -> Path | None:
        record = self.folder.next_record(self.records, "round", self._ids_of(rows))
        return self.folder.add(record, self._sheet(record, columns), None)

    def add_audit(
        self, rows: Ints, passed_over: Ints, columns: Sequence[Cells], snapshot: Snapshot
    ) -> Path | None:
        """It adds to an audit that holds, and else begins one by freezing the `snapshot`."""
        record = self.folder.next_record(self.records, "audit", self._ids_of(rows))
        record = replace(record, passed_over=self._ids_of(passed_over), freezes=not self.frozen)
        return self.folder.add(
            record, self._sheet(record, columns), None if self.frozen else snapshot
        )

    def _sheet(self, record: Record, columns: Sequence[Cells]) -> bytes:
        ids, response = (self.folder.id, record.ids), self.folder.response
        return write_sheet(ids, response, columns, self.classes, self.given.is_closed)

    def _ids_of(self, rows: Ints) -> list[str]:
        return [self.ids.texts[row] for row in rows]
