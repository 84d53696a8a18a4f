"""Where a job stands, by its table and its folder as they are now; and the sheets that it adds.

Rows are numbered in the order of their IDs, and a label is a position in `classes`, or NaN.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._base.arrays import Flags, Floats, Ints
from .._tables.input.columns import level_name
from .given_labels import GivenLabels
from .ids import RowIds
from .job_answers import JobAnswers, read_job_answers
from .records.folder import Folder
from .records.sheet_records import Pick, SheetRecord
from .seen_rows import SeenRows, changed_rows, respelled_id
from .sheets.id_spellings import respelling_in
from .sheets.writing import columns_that_fit, write_sheet
from .table_cells import TableCells

_WHOLE_NUMBER = re.compile("0|-?[1-9][0-9]{0,14}")


@dataclass(frozen=True, eq=False)
class JobState:
    folder: Folder
    cells: TableCells
    given: GivenLabels  # in the table's order
    records: list[SheetRecord]
    answers: JobAnswers
    corrected: set[str]  # the IDs of asked rows whose cells have changed since

    @classmethod
    def read(cls, folder: Folder, cells: TableCells, given: GivenLabels) -> "JobState":
        ids, names = cells.ids, list(map(level_name, given.levels))

        def label_in_data(id: str) -> str | None:
            code = np.nan if (row := ids.row_of(id)) is None else given.codes[ids.positions[row]]
            return None if np.isnan(code) else names[int(code)]

        records = folder.records()
        corrected = changed_rows([(r.sheet, r.seen) for r in records if r.seen], cells)
        _refuse_respelled_ids([record for record in records if not record.seen], ids)
        answers = read_job_answers(folder, records, cells, label_in_data, names, given.is_closed)
        return cls(folder, cells, given, records, answers, corrected)

    @property
    def ids(self) -> RowIds:
        return self.cells.ids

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

    @cached_property
    def can_fit(self) -> bool:
        return len(np.unique(self.labels[~np.isnan(self.labels)])) > 1

    @cached_property
    def is_askable(self) -> Flags:
        """For each row, whether it has no label and has been in no sheet."""
        is_askable = np.isnan(self.labels)
        is_askable[self.ids.rows_of(self.answers.seen)] = False
        is_askable[self.rows_in(self.records)] = False
        return is_askable

    def rows_in(self, records: Iterable[SheetRecord]) -> Ints:
        return self.ids.rows_of({id for record in records for id in record.ids})

    def is_back(self, record: SheetRecord) -> bool:
        """Whether its sheet has an answer. Its blanks are then skipped rows."""
        return record.sheet in self.answers.back

    def check_can_fit(self) -> None:
        if not self.can_fit:
            raise ValueError(
                "There is no model yet, as it takes labels of two classes. Fill in a sheet from "
                "`ask`, and save it in the job's folder."
            )

    def check_can_ask(self) -> None:
        if not self.is_askable.any():
            raise ValueError("No row is left to ask about: each has a label or is in a sheet.")

    def next_sheet(self, rows: Ints, pick: Pick) -> tuple[SheetRecord, bytes]:
        """The record and the workbook of a sheet with these rows, for `Folder.add`."""
        folder, ids = self.folder, [self.ids.texts[row] for row in rows]
        readable = self.cells.for_sheet(rows)
        columns = columns_that_fit(readable, len(rows))
        left_out = dict(readable).keys() - dict(columns).keys()
        seen = SeenRows.of(self.cells, rows, [n for n in self.cells.shown if n not in left_out])
        earlier = [record.sheet for record in self.records] + list(self.answers.back)
        name = folder.next_name("round" if pick == "round" else "audit", earlier)
        number = self.records[-1].number + 1 if self.records else 1
        workbook = write_sheet(
            (folder.id, ids), folder.response, columns, self.classes, self.given.is_closed
        )
        return SheetRecord(number, name, ids, pick, seen), workbook


def _refuse_respelled_ids(records: Sequence[SheetRecord], ids: RowIds) -> None:
    """For records with no digests, by which a row could be found under its new ID."""
    asked = {id: record.sheet for record in records for id in record.ids}
    for id, sheet in asked.items():
        if id not in ids and (new := respelling_in(ids, id)) and new not in asked:
            raise respelled_id(sheet, id, new)
