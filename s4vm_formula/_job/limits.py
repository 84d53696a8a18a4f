"""How large a sheet may be, when it is written and when it is read."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.parsers import expat
from zipfile import ZipFile

MOST_ROWS_WRITTEN = 5000
MOST_COLUMNS_WRITTEN = 200
MOST_CELLS_WRITTEN = 100_000
MOST_TEXT_WRITTEN = 5_000_000  # characters
MOST_CLASSES = 1000
LONGEST_CELL = 32_767  # Excel's limit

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


class SheetError(ValueError):
    """Why a file cannot be read, in words that follow its name."""


def over_limit(most: int, what: str) -> SheetError:
    return SheetError(
        f"has over {most:,} {what}, which is the limit; copy its IDs and answers to a new file"
    )


def check_size(n_bytes: int) -> None:
    if n_bytes > LARGEST_FILE:
        raise over_limit(LARGEST_FILE // 10**6, "MB of contents")


def check_workbook(path: Path) -> None:
    """Count what the workbook holds, at a small part of the cost of loading it."""
    counts: Counter[str] = Counter()
    row_number = 0

    def count_element(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row_number
        tag = tag.rpartition(":")[2]
        if tag == "row":
            row_number = int(float(attributes.get("r", row_number + 1)))
        elif tag in ("v", "is") and row_number > MOST_ROWS:  # empty rows may lie anywhere
            raise over_limit(MOST_ROWS, "rows")
        contents = _CONTENTS.get(tag, "formats")
        counts[contents] += 1
        if counts[contents] > _MOST_ELEMENTS[contents]:
            raise over_limit(_MOST_ELEMENTS[contents], contents)

    def refuse_entities(*_: Any) -> None:
        raise SheetError("declares XML entities, as no spreadsheet program does")

    with ZipFile(path) as archive:
        parts = archive.infolist()
        check_size(sum(part.file_size for part in parts))
        if len(parts) > _MOST_PARTS:
            raise over_limit(_MOST_PARTS, "files packed in it")
        for part in parts:
            parser, row_number = expat.ParserCreate(), 0
            parser.StartElementHandler, parser.EntityDeclHandler = count_element, refuse_entities
            with archive.open(part) as file, suppress(expat.ExpatError):  # a picture is no XML
                parser.Parse(file.read(part.file_size), True)
