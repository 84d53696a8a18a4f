"""Where a job stands, by its table and its folder as they are now; and the sheets that it adds.

Rows are numbered in the order of their IDs, and a label is a position in `classes`, or NaN.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._base.arrays import Flags, Floats, Ints
from .._tables.input.columns import level_name
from .given_labels import DataLabels, GivenLabels, levels_named
from .ids import RowIds
from .job_answers import AnswerReader, JobAnswers
from .records.folder import Folder
from .records.sheet_records import Pick, SheetRecord
from .renames import Renames
from .seen_rows import SeenRows, changed_rows, respelled_id
from .sheets.id_spellings import respelling_in
from .sheets.writing import Cells, columns_that_fit, write_sheet
from .table_cells import TableCells


@dataclass(frozen=True, eq=False)
class JobState:
    folder: Folder
    cells: TableCells
    records: list[SheetRecord]
    renames: Renames
    given: GivenLabels  # in the table's order
    answers: JobAnswers
    corrected: set[str]  # the IDs of asked rows whose cells have changed since

    @classmethod
    def read(cls, folder: Folder, cells: TableCells, labels: DataLabels) -> "JobState":
        ids, records, renames = cells.ids, folder.records(), Renames.read(folder.renames)
        given = labels.today(renames)
        names = list(map(level_name, given.levels))

        def in_data(id: str) -> str | None:
            code = np.nan if (row := ids.row_of(id)) is None else given.codes[ids.positions[row]]
            return None if np.isnan(code) else names[int(code)]

        corrected = changed_rows([(r.sheet, r.seen) for r in records if r.seen], cells)
        _refuse_respelled_ids([record for record in records if not record.seen], ids)
        reader = AnswerReader(folder, records, renames, names, given.is_closed, in_data)
        return cls(folder, cells, records, renames, given, reader.read(cells), corrected)

    @property
    def ids(self) -> RowIds:
        return self.cells.ids

    @property
    def classes(self) -> list[str]:
        return self.answers.classes

    @cached_property
    def levels(self) -> tuple[Any, ...]:
        return levels_named(self.classes, self.given.levels)

    @cached_property
    def labels(self) -> Floats:
        """Every label that a person gave: in the data or in a sheet. A disputed row has none."""
        labels = self.given.codes[self.ids.positions]
        codes = {name: code for code, name in enumerate(self.classes)}
        for id, name in self.answers.labels.items():
            if (row := self.ids.row_of(id)) is not None:
                labels[row] = codes[name]
        labels[self.disputed] = np.nan
        return labels

    @cached_property
    def disputed(self) -> Ints:
        """The rows on which people disagree."""
        return np.sort(self.ids.rows_of(list(self.answers.disputes)))

    @cached_property
    def can_fit(self) -> bool:
        return self.gives_model(self.labels)

    def gives_model(self, labels: Floats) -> bool:
        return self.given.is_guided or len(np.unique(labels[~np.isnan(labels)])) > 1

    @property
    def classes_for_fit(self) -> Any:
        """The fit's `classes`, with which its guesses bring no class that the job lacks."""
        if self.given.descriptions and self.given.is_guided:
            return dict(zip(self.levels, self.given.descriptions, strict=True))
        return list(self.levels) if self.given.is_guided else None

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
        return record.sheet in self.answers.answered

    def check_can_fit(self) -> None:
        if not self.can_fit:
            raise ValueError(
                "There is no model yet, as it takes labels of two classes. Fill in a sheet from "
                "`ask`, and save it in the job's folder."
            )

    def check_can_ask(self) -> None:
        if not self.is_askable.any():
            raise ValueError("No row is left to ask about: each has a label or is in a sheet.")

    def rename(self, names: Any) -> None:
        self.renames.add(self.folder.renames, names, self.classes, self._last_number)

    def next_sheet(
        self, rows: Ints, pick: Pick, notes: Sequence[Cells] = ()
    ) -> tuple[SheetRecord, bytes]:
        """The record and the workbook of a sheet with these rows, for `Folder.add`."""
        folder, ids = self.folder, [self.ids.texts[row] for row in rows]
        readable = self.cells.for_sheet(rows)
        columns = columns_that_fit([*notes, *readable], len(rows))
        left_out = dict(readable).keys() - dict(columns).keys()
        seen = SeenRows.of(self.cells, rows, [n for n in self.cells.shown if n not in left_out])
        earlier = [record.sheet for record in self.records] + list(self.answers.answered)
        name = folder.next_name(pick if pick in ("round", "review") else "audit", earlier)
        choices = self.classes, self.given.is_closed, self.given.descriptions
        workbook = write_sheet((folder.id, ids), folder.response, columns, *choices)
        return SheetRecord(self._last_number + 1, name, ids, pick, seen), workbook

    @property
    def _last_number(self) -> int:
        return self.records[-1].number if self.records else 0


def _refuse_respelled_ids(records: Sequence[SheetRecord], ids: RowIds) -> None:
    """For records with no digests, by which a row could be found under its new ID."""
    asked = {id: record.sheet for record in records for id in record.ids}
    for id, sheet in asked.items():
        if id not in ids and (new := respelling_in(ids, id)) and new not in asked:
            raise respelled_id(sheet, id, new)
