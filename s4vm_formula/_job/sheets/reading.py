"""The rows of one file in the job's folder, as they were typed."""

import codecs
import csv
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from ..._base.messages import quoted
from ..._tables.response.spelling import folded
from ..records.folder import Folder
from .limits import (
    MOST_COLUMNS,
    MOST_TITLE_ROWS,
    SheetError,
    TabNotes,
    check_size,
    over_limit,
    survey_workbook,
)
from .writing import CLASSES_HEADING, CLASSES_TAB

WORKBOOKS = (".xlsx", ".xlsm")
TEXT_FILES = (".csv", ".tsv", ".txt")
OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".fods", ".numbers")

UNCALCULATED = object()  # the answer in a cell with a formula whose value the file lacks

_SEPARATORS = ",;\t|"


class SheetRow(NamedTuple):
    """A row under the header. Its values are text, numbers, dates or None."""

    file: str
    id: Any
    answer: Any
    id_cell: str  # such as "A7"
    answer_cell: str
    cells: dict[str, Any]  # all of them, by heading


@dataclass
class SheetFile:
    name: str
    is_workbook: bool
    rows: list[SheetRow] = field(default_factory=list)
    loose_rows: list[dict[str, Any]] = field(default_factory=list)  # of tabs with no header
    has_header: bool = False
    has_results: bool = False  # a tab of it is a table that the job gave, and is not in `rows`
    was_written_by_a_job: bool = False


@dataclass(frozen=True)
class FileReader:
    folder: Folder
    shown: Collection[str]  # the columns that the job's sheets have shown
    most_rows: int

    def read(self, path: Path) -> SheetFile:
        suffix = path.suffix.lower()
        if suffix in OTHER_SPREADSHEETS:
            raise SheetError(f"is a {suffix} file; save it as .xlsx, and move this one away")
        file = SheetFile(path.relative_to(self.folder.path).as_posix(), suffix in WORKBOOKS)
        try:
            check_size(path.stat().st_size)
            (self._read_workbook if file.is_workbook else self._read_text)(path, file)
        except SheetError:
            raise
        except Exception as error:  # openpyxl raises a dozen kinds on a damaged file
            raise SheetError(
                f"cannot be read ({error!s:.100}); it may be damaged, locked by a password or "
                "still being saved, so open it and save it again as .xlsx"
            ) from None
        return file

    def _read_workbook(self, path: Path, file: SheetFile) -> None:
        """Every worksheet counts, since people copy tabs as they copy files."""
        from openpyxl import load_workbook  # slow to import

        notes = survey_workbook(path, self.most_rows)
        with (
            path.open("rb") as opened,
            warnings.catch_warnings(action="ignore"),  # of the features that openpyxl does not keep
            closing(load_workbook(opened, True, data_only=True, keep_links=False)) as workbook,
        ):
            # A damaged file may list one worksheet many times.
            for part, sheet in {s._worksheet_path: s for s in workbook.worksheets}.items():  # type: ignore[attr-defined]
                if sheet.title == CLASSES_TAB and sheet["A1"].value == CLASSES_HEADING:
                    file.was_written_by_a_job = True
                    continue
                rows = sheet.iter_rows(1, notes[part].last_row, 1, MOST_COLUMNS, values_only=True)
                tab = "" if sheet is workbook.worksheets[0] else f"{sheet.title}!"
                self._read_tab(rows, tab, notes[part], file)

    def _read_text(self, path: Path, file: SheetFile) -> None:
        with path.open("rb") as opened:  # a spreadsheet's "Unicode text" is UTF-16
            is_utf16 = opened.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        # A byte that is not UTF-8 matters only in an ID or an answer, where it is reported.
        encoding = "utf-16" if is_utf16 else "utf-8-sig"
        with path.open(encoding=encoding, errors="replace", newline="") as text:
            separator = max(_SEPARATORS, key=lambda separator: self._fit_of(separator, text))
            self._read_tab(self._text_rows(text, separator), "", TabNotes(), file)

    def _fit_of(self, separator: str, text: TextIO) -> tuple[bool, int]:
        """Whether the top of the text has the header if it is split so, and into how many cells."""
        text.seek(0)
        top = list(islice(csv.reader(text, delimiter=separator), MOST_TITLE_ROWS + 1))
        return any(map(self._columns_in, top)), sum(map(len, top))

    def _text_rows(self, text: TextIO, separator: str) -> Iterator[list[str]]:
        """Strictly, or a quote that is never closed would swallow the rows after it."""
        text.seek(0)
        rows = csv.reader(text, delimiter=separator, strict=True)
        try:
            yield from islice(rows, self.most_rows)
            if next(rows, None) is not None:
                raise over_limit(self.most_rows, "rows")
        except csv.Error as error:
            raise SheetError(
                f"has a stray quote or a huge cell at or before line {rows.line_num:,} ({error})"
            ) from None

    def _read_tab(
        self, rows: Iterable[Sequence[Any]], tab: str, notes: TabNotes, file: SheetFile
    ) -> None:
        numbered, above = enumerate(rows, 1), []
        for number, row in numbered:
            if number <= MOST_TITLE_ROWS + 1 and (columns := self._columns_in(row)):
                file.has_header = True
                self._read_rows(numbered, _headings(row), columns, tab, notes, file)
                return
            filled = ((at, cell) for at, cell in enumerate(row[:MOST_COLUMNS]) if cell is not None)
            above.append({f"{tab}{_letter(at)}{number}": cell for at, cell in filled})
        file.loose_rows += filter(None, above)

    def _read_rows(
        self,
        numbered: Iterator[tuple[int, Sequence[Any]]],
        headings: list[str],
        columns: tuple[int, int],
        tab: str,
        notes: TabNotes,
        file: SheetFile,
    ) -> None:
        id_letter, answer_letter = map(_letter, columns)
        added = [name for name in headings if name not in self.shown]
        sources = [name for name in added if name.endswith("source")]
        has_probability = any(name.endswith("probability") for name in added)
        marks = ("inferred", "audited", "given") if has_probability else ("inferred", "audited")
        rows: list[SheetRow] = []
        merged, merged_until = None, 0
        for number, row in numbered:
            id, answer = (_unescaped(row[at]) if at < len(row) else None for at in columns)
            address = f"{answer_letter}{number}"
            if answer is None and address in notes.formulas:
                answer = UNCALCULATED
            if address in notes.last_rows_of_merged:
                merged, merged_until = answer, notes.last_rows_of_merged[address]
            elif number <= merged_until and id is not None:
                answer = merged
            if (id, answer) in ((None, None), (self.folder.id, self.folder.response)):
                continue
            cells = dict(zip(headings, map(_unescaped, row), strict=False))
            if any(cells.get(name) in marks for name in sources):
                file.has_results = True
                return
            id_cell, answer_cell = f"{tab}{id_letter}{number}", f"{tab}{address}"
            rows.append(SheetRow(file.name, id, answer, id_cell, answer_cell, cells))
        file.rows += rows

    def _columns_in(self, row: Sequence[Any]) -> tuple[int, int] | None:
        """The positions of the ID and of the answer, if the row is the header."""
        headings = _headings(row)
        ids, answers = _named(self.folder.id, headings), _named(self.folder.response, headings)
        if not (ids and answers and ids != answers):
            return None
        for name, found in (self.folder.id, ids), (self.folder.response, answers):
            if len(found) > 1:
                raise SheetError(f"has {len(found)} columns named {quoted(name)}; keep one")
        return ids[0], answers[0]


def _headings(row: Sequence[Any]) -> list[str]:
    headings = ["" if cell is None else str(_unescaped(cell)) for cell in row[:MOST_COLUMNS]]
    while headings and not headings[-1]:
        headings.pop()
    return headings


def _named(name: str, headings: Sequence[str]) -> list[int]:
    exact = [at for at, heading in enumerate(headings) if heading == name]
    return exact or [at for at, heading in enumerate(headings) if folded(heading) == folded(name)]


def _letter(column: int) -> str:
    from openpyxl.utils import get_column_letter

    return get_column_letter(column + 1)


def _unescaped(value: Any) -> Any:
    """openpyxl undoes this escape only in the texts that a workbook shares among its cells."""
    return value.replace("_x005F_", "_") if isinstance(value, str) else value
