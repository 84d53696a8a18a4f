"""Which files in the folder are the job's sheets, and which question each of their rows answers.

People rename sheets and keep other tables beside them, so a file is judged by its rows. A name such
as round-1.xlsx only says that it is meant as a sheet: then what is wrong with it is a fault.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..._base.messages import listed, quoted
from ..._tables.input.columns import NA
from ..._tables.response.spelling import text_of
from ..digests import BLANK, cell_digests
from ..records.folder import Folder, sheet_named_in
from ..records.kept_answers import Answer, Question, Sources
from ..records.sheet_records import SheetRecord
from ..seen_rows import SeenRows
from ..table_cells import TableCells
from .faults import FaultList, how_spoiled
from .id_spellings import AskedIds, id_text, may_be_rounded
from .limits import MOST_ROWS, MOST_TITLE_ROWS, OverLimit, SheetError
from .reading import OTHER_SPREADSHEETS, TEXT_FILES, WORKBOOKS, FileReader, SheetFile, SheetRow
from .writing import CUT, EARLIER_ANSWERS

_SPARE_ROWS = 1000  # a file with so many more than twice the asked rows is not read to its end
_MOST_TRACED = 100  # strange rows whose cells are looked for in the other rows
_YEAR = re.compile("[0-9]{4}")  # as in audit-2026.xlsx


class _IdError(ValueError):
    """Why a row's ID cannot be read, in words that follow its address."""


@dataclass
class ReturnedSheets:
    rows: dict[Question, list[SheetRow]] = field(default_factory=lambda: defaultdict(list))
    files: list[SheetFile] = field(default_factory=list)  # that those rows are from
    loose_rows: list[tuple[str, str, dict[str, Any]]] = field(default_factory=list)  # file, ID
    filed: set[str] = field(default_factory=set)  # files that gave answers, now one folder down
    others: list[str] = field(default_factory=list)  # the names of files that are no sheets
    doubts: dict[str, str] = field(default_factory=dict)  # of those, why some may yet be meant so


def is_blank(cell: Any) -> bool:
    """R writes NA for a blank."""
    return text_of(cell) in ("", NA)


@dataclass
class SheetFinder:
    folder: Folder
    records: Sequence[SheetRecord]
    kept: Mapping[Answer, Sources]
    cells: TableCells
    faults: FaultList

    def __post_init__(self) -> None:
        self._found = ReturnedSheets()
        self._subfolders = [path for path in self.folder.path.iterdir() if path.is_dir()]
        self._by_name = {record.sheet: record for record in self.records}
        self._ids_in = {record.sheet: set(record.ids) for record in self.records}
        self._recorded = {answer.id for answer in self.kept}.union(*self._ids_in.values())
        self._shown = set(self.cells.shown).union(*(r.seen.columns for r in self.records if r.seen))

    def find(self) -> ReturnedSheets:
        files = list(self._read_files())
        # A sheet may have no record: it was lost, or two machines wrote sheets of one name.
        written = (id_text(row.id) for f in files if f.was_written_by_a_job for row in f.rows)
        self._asked = AskedIds([*self._recorded, *(id for id in written if id in self.cells.ids)])
        for file in files:
            try:
                self._take(file)
            except SheetError as error:
                self.faults.add(f"{file.name} {error}")
        return self._found

    # Files

    def _paths(self) -> list[Path]:
        """A sheet that was filed away before any step had read it is looked for one folder down."""
        folder = self.folder.path
        paths = list(filter(_is_table, sorted(folder.iterdir())))
        is_found = {sheet_named_in(path.name) for path in paths} | {a.sheet for a in self.kept}
        for sheet in sorted(self._by_name.keys() - is_found):
            filed = sorted(folder.glob(f"[!.]*/{Path(sheet).stem}.*"))
            paths += [p for p in filed if _is_table(p) and not (p.parent / "records").exists()]
        return paths

    def _is_filed(self, file: str) -> bool:
        return any(os.path.exists(folder / Path(file).name) for folder in self._subfolders)

    def _is_meant_as_sheet(self, file: str) -> bool:
        sheet = sheet_named_in(file)
        return sheet is not None and (sheet in self._by_name or not _YEAR.search(sheet))

    def _read_files(self) -> Iterator[SheetFile]:
        read_before = {file for sources in self.kept.values() for file in sources}
        self._found.filed = set(filter(self._is_filed, read_before))
        for path in self._paths():
            name = path.relative_to(self.folder.path).as_posix()
            if name in read_before and not path.stat().st_size:  # a sync client's placeholder
                continue
            is_meant = self._is_meant_as_sheet(name) or name in read_before
            most_rows = MOST_ROWS if is_meant else 2 * len(self._recorded) + _SPARE_ROWS
            try:
                yield FileReader(self.folder, self._shown, min(most_rows, MOST_ROWS)).read(path)
            except SheetError as error:
                if is_meant:
                    self.faults.add(f"{name} {error}")
                else:
                    is_other = isinstance(error, OverLimit) or path.suffix.lower() == ".txt"
                    self._pass_over(name, None if is_other else str(error))

    def _pass_over(self, file: str, doubt: str | None = None) -> None:
        self._found.others.append(file)
        if doubt:
            self._found.doubts[file] = doubt

    def _take(self, file: SheetFile) -> None:
        is_meant = self._is_meant_as_sheet(file.name)
        if not file.has_header and (is_meant or self._lists_asked_rows(file)):
            raise self._no_header(file)
        if not file.has_header or (file.has_results and not file.rows):
            self._pass_over(file.name)
            return

        rows, unknown = self._identified(file)
        answered = [(id, row) for id, row in rows if not is_blank(row.answer)]
        unasked = [(id, row) for id, row in answered or rows if id not in self._asked.ids]
        n_asked = len(answered or rows) - len(unasked)
        n_unknown = sum(not may_be_rounded(id_text(row.id)) for row, _ in unknown)
        if not is_meant and len(unasked) + n_unknown > n_asked:
            is_doubtful = answered and n_asked and unasked
            self._pass_over(file.name, _why_unasked(*unasked[0]) if is_doubtful else None)
            return
        # Neither the data nor the model's labels, saved with no other column, may pass as answers.
        if answered and len(unasked) > n_asked:
            raise SheetError(_why_unasked(*unasked[0]))

        for row, why in unknown:
            self.faults.add(f"{file.name}, cell {row.id_cell}: {why}")
        by_sheet = self._by_sheet(file, rows)
        if answered:
            self._refuse_probabilities(answered[0][1])
            for sheet, its_rows in by_sheet.items():
                self._check_cells(sheet, its_rows)
        for sheet, its_rows in by_sheet.items():
            for id, row in its_rows:
                self._found.rows[sheet, id].append(row)
        self._found.files.append(file)
        self._found.loose_rows += self._about_asked_rows(file)

    def _lists_asked_rows(self, file: SheetFile) -> bool:
        return 2 * len(list(self._about_asked_rows(file))) >= len(file.loose_rows) > 1

    def _no_header(self, file: SheetFile) -> SheetError:
        return SheetError(
            f"has no header row with the columns {quoted(self.folder.id)} and "
            f"{quoted(self.folder.response)} among its first {MOST_TITLE_ROWS + 1} rows; restore "
            f"the header there{'' if file.is_workbook else ' and save it as CSV UTF-8'}, or move "
            "the file away if it is no sheet of this job"
        )

    def _refuse_probabilities(self, row: SheetRow) -> None:
        for name in {"probability", f"{self.folder.response}_probability"} - self._shown:
            if name in row.cells:
                raise SheetError(
                    f"has a column {quoted(name)}, as the result of `table` does; delete that "
                    "column if people gave these labels, and else move the file away"
                )

    # Rows

    def _about_asked_rows(self, file: SheetFile) -> Iterator[tuple[str, str, dict[str, Any]]]:
        """The rows with no header that have an asked ID, with their other cells by address."""
        for row in file.loose_rows:
            for address, cell in row.items():
                if len(ids := self._asked.meanings(id_text(cell))) == 1 and len(row) > 1:
                    yield file.name, ids[0], {a: c for a, c in row.items() if a != address}
                    break

    def _identified(
        self, file: SheetFile
    ) -> tuple[list[tuple[str, SheetRow]], list[tuple[SheetRow, str]]]:
        """The rows under their IDs, and the answers that have none. Other rows are notes."""
        known, unknown = [], []
        for row in file.rows:
            try:
                known.append((self._id_of(row), row))
            except _IdError as error:
                if not is_blank(row.answer):
                    unknown.append((row, str(error)))
        return known, unknown

    def _id_of(self, row: SheetRow) -> str:
        text = id_text(row.id)
        meanings = self._asked.meanings(text)
        if len(meanings) == 1 and text_of(meanings[0]) == text:
            return meanings[0]
        if not text:
            answer = (
                how_spoiled(row.answer) or f"the answer {quoted(text_of(row.answer))} has no ID"
            )
            raise _IdError(answer)
        if how := how_spoiled(row.id):
            raise _IdError(how)
        if text in self.cells.ids:
            meanings = [*meanings, text]
        elif may_be_rounded(text):
            raise _IdError(
                f"the ID {quoted(text)} was taken for a number and has lost digits; copy the IDs "
                "back from the .xlsx sheet, and keep them as text"
            )
        if len(meanings) > 1:
            raise _IdError(f"the ID {quoted(text)} may be any of {listed(sorted(meanings))}")
        if not meanings:
            raise _IdError(f"the ID {quoted(text)} is unknown: no sheet or row of the data has it")
        return meanings[0]

    def _by_sheet(
        self, file: SheetFile, rows: list[tuple[str, SheetRow]]
    ) -> dict[str, list[tuple[str, SheetRow]]]:
        """Of two sheets that asked about a row, it answers the one that the file is most like."""
        ids, named = {id for id, _ in rows}, sheet_named_in(file.name)
        is_review = any(EARLIER_ANSWERS in row.cells for _, row in rows)
        likeness = {
            sheet: (
                sheet == named,
                (self._by_name[sheet].pick == "review") == is_review,
                len(ids & asked) / len(ids | asked),
            )
            for sheet, asked in self._ids_in.items()
        }
        sheets = sorted(likeness, key=likeness.__getitem__, reverse=True)
        by_sheet = defaultdict(list)
        for id, row in rows:
            by_sheet[next((s for s in sheets if id in self._ids_in[s]), "")].append((id, row))
        return by_sheet

    def _check_cells(self, sheet: str, rows: list[tuple[str, SheetRow]]) -> None:
        """The cells beside an ID must be those that the sheet showed, or else the table's."""
        headings = {name for _, row in rows for name in row.cells}
        if not (seen := self._by_name[sheet].seen if sheet else None):
            columns = [name for name in self.cells.shown if name in headings]
            in_table = self.cells.ids.rows_of(list(dict.fromkeys(id for id, _ in rows)))
            seen = SeenRows.of(self.cells, in_table, columns, counts_twins=False)
        seen = seen.only([name for name in seen.columns if name in headings])
        rows = [(id, row) for id, row in rows if id in seen.place_of]
        if not (seen.columns and rows):
            return
        places = np.array([seen.place_of[id] for id, _ in rows])
        values = ([_whole(row.cells.get(name)) for _, row in rows] for name in seen.columns)
        found = np.column_stack([cell_digests(pd.Series(v, dtype=object)) for v in values])
        likeness = seen.compare(places, found, found != BLANK)
        strange = np.flatnonzero(likeness.is_strange)
        for at in strange[:_MOST_TRACED]:
            if owner := seen.owner_of(found[at], places[at]):
                id, row = rows[at]
                raise SheetError(
                    f"has the ID {quoted(id)} in cell {row.id_cell} beside the cells of "
                    f"{quoted(owner)}, so it was sorted without its IDs or the rows were "
                    "renumbered; put each ID back beside its own row"
                )
        if likeness.is_another.any() or 2 * len(strange) > max(len(rows), 2):
            id, row = rows[
                np.argmax(likeness.is_another) if likeness.is_another.any() else strange[0]
            ]
            raise SheetError(
                f"shows other rows than its IDs name, such as {quoted(id)} in cell {row.id_cell}: "
                "it is another job's sheet, or the rows were renumbered. Move it away, or restore "
                "the IDs. If they are right, delete its columns but the IDs and the answers"
            )


def _is_table(path: Path) -> bool:
    """Under any name, since people rename sheets and save copies; but no program's lock file."""
    suffixes = (*WORKBOOKS, *TEXT_FILES, *OTHER_SPREADSHEETS)
    is_table = path.suffix.lower() in suffixes or (not path.suffix and sheet_named_in(path.name))
    return bool(is_table) and not path.name.startswith((".", "~$")) and path.is_file()


def _whole(cell: Any) -> Any:
    """None for a text that was cut to fit, or spoiled by its encoding."""
    return None if isinstance(cell, str) and (cell.endswith(CUT) or how_spoiled(cell)) else cell


def _why_unasked(id: str, row: SheetRow) -> str:
    return (
        f"has mostly rows that no sheet asked about, such as {quoted(id)} in cell {row.id_cell}; "
        "put such labels in the data if people gave them, and move the file away"
    )
