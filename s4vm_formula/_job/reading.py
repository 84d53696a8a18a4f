"""The ID and the answer in each row of the folder's files, as they were typed."""

import codecs
import csv
import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from .._core.messages import quoted
from .folder import SHEET_NAME, Folder
from .limits import (
    MOST_COLUMNS,
    MOST_ROWS,
    MOST_TITLE_ROWS,
    SheetError,
    check_size,
    check_workbook,
    over_limit,
)
from .spellings import folded

_WORKBOOKS = (".xlsx", ".xlsm")
_TEXTS = (".csv", ".tsv")
_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".fods", ".numbers")
_SEPARATORS = ",;\t|"


class Entry(NamedTuple):
    """One row of a sheet. Its two values are text, numbers, dates or None."""

    file: str
    id: Any
    answer: Any
    id_cell: str  # such as "A7"
    answer_cell: str


def sheet_files(folder: Folder) -> list[Path]:
    """Under any name, since people rename sheets and save copies; but no program's lock file."""
    return [
        path
        for path in sorted(folder.path.iterdir())
        if not path.name.startswith((".", "~$"))
        and (
            path.suffix.lower() in (*_WORKBOOKS, *_TEXTS, *_OTHER_SPREADSHEETS)
            or (path.suffix.lower() in ("", ".txt") and SHEET_NAME.match(path.name))
        )
        and path.is_file()
    ]


def read_sheet(path: Path, folder: Folder) -> list[Entry]:
    suffix = path.suffix.lower()
    if suffix in _OTHER_SPREADSHEETS:
        raise SheetError(f"is a {suffix} file; save it as .xlsx, and move this one away")
    try:
        check_size(path.stat().st_size)
        entries = (_read_workbook if suffix in _WORKBOOKS else _read_text)(path, folder)
    except SheetError:
        raise
    except Exception as error:  # openpyxl raises a dozen kinds on a damaged file
        raise SheetError(
            f"cannot be read ({error!s:.100}); it may be damaged, locked by a password or still "
            "being saved, so open it and save it again as .xlsx"
        ) from None
    if entries is None:
        raise SheetError(
            f"has no header row with the columns {quoted(folder.id)} and {quoted(folder.response)}"
            f"; restore the header{'' if suffix in _WORKBOOKS else ' and save it as CSV UTF-8'}, "
            "or move the file away if it is no sheet of this job"
        )
    return entries


def _read_workbook(path: Path, folder: Folder) -> list[Entry] | None:
    """Every worksheet that has the header counts, since people copy tabs as they copy files."""
    from openpyxl import load_workbook  # slow to import

    check_workbook(path)
    found: list[list[Entry]] = []
    with (
        path.open("rb") as file,
        warnings.catch_warnings(action="ignore"),  # of the features that openpyxl does not keep
        closing(load_workbook(file, read_only=True, data_only=True, keep_links=False)) as workbook,
    ):
        # A damaged file may list one worksheet many times.
        for sheet in {s._worksheet_path: s for s in workbook.worksheets}.values():  # type: ignore[attr-defined]
            rows = sheet.iter_rows(1, MOST_ROWS, 1, MOST_COLUMNS, values_only=True)
            tab = "" if sheet is workbook.worksheets[0] else f"{sheet.title}!"
            if (entries := _read_rows(rows, path.name, tab, folder)) is not None:
                found.append(entries)
    return [entry for entries in found for entry in entries] if found else None


def _read_text(path: Path, folder: Folder) -> list[Entry] | None:
    # A byte that is not UTF-8 matters only in an ID or an answer, where it is reported.
    contents = path.read_bytes()
    is_utf16 = contents.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # "Unicode text"
    text = contents.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    for separator in _SEPARATORS:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        if _find_header(enumerate(rows), folder):
            return _read_rows(_text_rows(text, separator), path.name, "", folder)
    return None


def _text_rows(text: str, separator: str) -> Iterator[list[str]]:
    """Strictly, or a quote that is never closed would swallow the rows after it."""
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
    try:
        yield from islice(rows, MOST_ROWS)
        if next(rows, None) is not None:
            raise over_limit(MOST_ROWS, "rows")
    except csv.Error as error:
        raise SheetError(
            f"has a stray quote or a huge cell at or before line {rows.line_num:,} ({error})"
        ) from None


def _read_rows(
    rows: Iterable[Sequence[Any]], file: str, tab: str, folder: Folder
) -> list[Entry] | None:
    """Those under the header; None if there is no header."""
    from openpyxl.utils import get_column_letter

    numbered = enumerate(rows, 1)
    if (columns := _find_header(numbered, folder)) is None:
        return None
    id_column, answer_column = (f"{tab}{get_column_letter(at + 1)}" for at in columns)
    entries = []
    for number, row in numbered:
        id, answer = (row[at] if at < len(row) else None for at in columns)
        if (id, answer) not in ((None, None), (folder.id, folder.response)):
            id, answer = _unescaped(id), _unescaped(answer)
            entries.append(
                Entry(file, id, answer, f"{id_column}{number}", f"{answer_column}{number}")
            )
    return entries


def _find_header(
    numbered: Iterator[tuple[int, Sequence[Any]]], folder: Folder
) -> tuple[int, int] | None:
    """The positions of the ID and of the answer. The rows up to the header are used up."""
    for _, row in islice(numbered, MOST_TITLE_ROWS + 1):
        headings = ["" if cell is None else str(_unescaped(cell)) for cell in row[:MOST_COLUMNS]]
        ids, answers = _named(folder.id, headings), _named(folder.response, headings)
        if ids and answers and ids != answers:
            for name, found in (folder.id, ids), (folder.response, answers):
                if len(found) > 1:
                    raise SheetError(f"has {len(found)} columns named {quoted(name)}; keep one")
            return ids[0], answers[0]
    return None


def _named(name: str, headings: Sequence[str]) -> list[int]:
    exact = [at for at, heading in enumerate(headings) if heading == name]
    return exact or [at for at, heading in enumerate(headings) if folded(heading) == folded(name)]


def _unescaped(value: Any) -> Any:
    """openpyxl undoes this escape only in the texts that a workbook shares among its cells."""
    return value.replace("_x005F_", "_") if isinstance(value, str) else value
