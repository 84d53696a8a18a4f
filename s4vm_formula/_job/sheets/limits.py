"""How large a sheet may be, when it is written and when it is read."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.parsers import expat
from zipfile import ZipFile

MOST_ROWS_WRITTEN = 5000
MOST_COLUMNS_WRITTEN = 200
MOST_CELLS_WRITTEN = 100_000
MOST_TEXT_WRITTEN = 5_000_000  # characters
MOST_CLASSES = 1000
LONGEST_CELL = 32_767  # Excel's limit, in UTF-16 units

LARGEST_FILE = 50_000_000  # bytes, also when unpacked
MOST_ROWS = 50_000  # empty rows count if they have a format
MOST_COLUMNS = 256  # the ID and the answer must be among the first so many
MOST_TITLE_ROWS = 100

# The XML elements of a workbook, by what they hold. openpyxl is slowest at those of formats.
# LibreOffice saves a text as a run with its own font wherever the script changes.
_RUN = ("r", "rPr", "rFont", "sz", "color", "family", "charset", "scheme", "rPh", "phoneticPr")
_CONTENTS = {"row": "rows", "sheet": "worksheets"} | dict.fromkeys(
    ("c", "v", "f", "is", "si", "t", *_RUN), "parts of cells"
)
_MOST_ELEMENTS = {
    "rows": MOST_ROWS,
    "worksheets": 20,
    "parts of cells": 1_500_000,
    "formats": 50_000,
}
_MOST_PARTS = 1000
_BLOCK = 2**21  # bytes that are parsed at once; smaller blocks make one huge tag slow
_RANGE = re.compile("([A-Z]+[0-9]+):[A-Z]+([0-9]{1,7})")


class SheetError(ValueError):
    """Why a file cannot be read, in words that follow its name."""


class OverLimit(SheetError):
    """The file is larger than a sheet may be."""


@dataclass
class TabNotes:
    """What openpyxl's quick reader does not tell of a worksheet. Cells go by their address."""

    last_row: int = 1  # that has a value
    formulas: set[str] = field(default_factory=set)  # but those whose value is a text, even ""
    last_rows_of_merged: dict[str, int] = field(default_factory=dict)  # by the first cell


def over_limit(most: int, what: str) -> OverLimit:
    return OverLimit(
        f"has over {most:,} {what}, which is the limit; copy its IDs and answers to a new file"
    )


def check_size(n_bytes: int) -> None:
    if n_bytes > LARGEST_FILE:
        raise over_limit(LARGEST_FILE // 10**6, "MB of contents")


def survey_workbook(path: Path, most_rows: int) -> dict[str, TabNotes]:
    """Count what the workbook holds, at a small part of the cost of loading it.

    Returns the notes on each file that is packed in it.
    """
    survey, notes = _Survey(most_rows), {}
    with ZipFile(path) as archive:
        parts = archive.infolist()
        check_size(sum(part.file_size for part in parts))
        if len(parts) > _MOST_PARTS:
            raise over_limit(_MOST_PARTS, "files packed in it")
        # Worksheets go first, as they show soonest that there are too many rows.
        for part in sorted(parts, key=lambda part: "worksheets" not in part.filename):
            parser, notes[part.filename] = expat.ParserCreate(), survey.begin_part()
            parser.StartElementHandler, parser.EntityDeclHandler = survey.note, _refuse_entities
            with archive.open(part) as file, suppress(expat.ExpatError):  # a picture is no XML
                while block := file.read(_BLOCK):
                    parser.Parse(block, False)
                parser.Parse(b"", True)
    return notes


class _Survey:
    def __init__(self, most_rows: int) -> None:
        self._most_rows = most_rows
        self._counts: Counter[str] = Counter()

    def begin_part(self) -> TabNotes:
        self._notes, self._row = TabNotes(), 0
        self._cell: dict[str, str] = {}
        return self._notes

    def note(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "row":
            self._row = int(float(attributes.get("r", self._row + 1)))
        elif tag == "c":
            self._cell = attributes
        elif tag in ("v", "is", "f") and self._row > self._notes.last_row:
            self._notes.last_row = self._row  # empty rows may lie anywhere
            if self._row > self._most_rows:
                raise over_limit(self._most_rows, "rows")
        elif tag == "mergeCell" and (cells := _RANGE.fullmatch(attributes.get("ref", ""))):
            self._notes.last_rows_of_merged[cells[1]] = int(cells[2])
        if tag == "f" and self._cell.get("t") != "str":
            self._notes.formulas.add(self._cell.get("r", ""))
        contents = _CONTENTS.get(tag, "formats")
        self._counts[contents] += 1
        if self._counts[contents] > _MOST_ELEMENTS[contents]:
            raise over_limit(_MOST_ELEMENTS[contents], contents)


def _refuse_entities(*_: Any) -> None:
    raise SheetError("declares XML entities, as no spreadsheet program does")
