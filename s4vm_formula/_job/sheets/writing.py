"""A sheet as the bytes of a workbook that is pleasant to fill, and in which text stays text."""

import datetime
import io
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

from ..._base.messages import count, listed, warn
from ..._base.warning_classes import SheetWarning
from ..ids import UNWRITABLE
from .id_spellings import LONGEST_NUMBER
from .limits import LONGEST_CELL, MOST_CELLS_WRITTEN, MOST_COLUMNS_WRITTEN, MOST_TEXT_WRITTEN

# openpyxl is imported where it is used, as that is slow.
if TYPE_CHECKING:
    from openpyxl import Workbook
    from openpyxl.worksheet.worksheet import Worksheet

Cells: TypeAlias = tuple[str, Sequence[Any]]  # a column's name, and a value or None for each row

SKIP = "?"
CUT = "…"  # ends a text that was too long
EARLIER_ANSWERS = "earlier answers"  # the heading of a review's own column
CLASSES_TAB, CLASSES_HEADING = "Classes", "Answers"

_NARROWEST, _ANSWER_WIDTH, _WIDEST = 8, 16, 70  # in characters
_LINE_HEIGHT, _TALLEST = 15, 409  # in points
_LONGEST_PROMPT = 255  # Excel's limit
_ON_SKIPS = "Skips the row"
_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # a spreadsheet reads _x0041_ as "A"

_HEADER_COLOUR, _ANSWER_COLOUR, _RULE_COLOUR = "1F3864", "FFF8DC", "D0D0D0"
_HEADING, _ANSWER, _TEXT, _VALUE = "Sheet heading", "Sheet answer", "Sheet text", "Sheet value"


def write_sheet(
    ids: Cells,
    response: str,
    columns: Sequence[Cells],
    classes: Sequence[str],
    is_closed: bool,
    descriptions: Sequence[str] | None,
) -> bytes:
    """`is_closed` says that an answer must be one of the `classes`."""
    from openpyxl import Workbook
    from openpyxl.worksheet.datavalidation import DataValidation

    n_rows = len(ids[1])
    workbook = Workbook()
    _add_styles(workbook)
    sheet = workbook.worksheets[0]
    sheet.title = "Rows"
    table = [[ids[0], *ids[1]], [response, *[None] * n_rows], *_as_cells(columns)]
    widths = list(map(_width, table))
    widths[1] = max(_ANSWER_WIDTH, _width([response, *classes]))
    _fill(sheet, table, widths)
    for (cell,) in sheet.iter_rows(min_row=2, min_col=2, max_col=2):
        cell.style = _ANSWER
    sheet.freeze_panes = "C2"
    sheet.auto_filter.ref = sheet.dimensions

    choices = [CLASSES_HEADING, *classes, SKIP]
    legend = [
        choices,
        *_as_cells([("Meaning", [*descriptions, _ON_SKIPS])] if descriptions else []),
    ]
    _fill(
        workbook.create_sheet(CLASSES_TAB), legend, [max(_ANSWER_WIDTH, _width(c)) for c in legend]
    )
    drop_down = DataValidation(
        type="list",
        formula1=f"{CLASSES_TAB}!$A$2:$A${len(choices)}",
        allow_blank=True,
        showInputMessage=bool(descriptions),
        prompt=_prompt(classes, descriptions) if descriptions else None,
        showErrorMessage=is_closed,
        error=f"Choose a class from the list, or {SKIP} to skip the row.",
    )
    drop_down.add(f"B2:B{n_rows + 1}")
    sheet.add_data_validation(drop_down)
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def _prompt(classes: Sequence[str], descriptions: Sequence[str]) -> str:
    """What a spreadsheet shows beside the cell that is being answered."""
    pairs = zip(classes, descriptions, strict=True)
    text = UNWRITABLE.sub(" ", "\n".join(f"{name}: {text}" for name, text in pairs if text))
    fits = _cut(text, _LONGEST_PROMPT) == text
    return text if fits else f"The tab {CLASSES_TAB} says what each class means."


def columns_that_fit(columns: Sequence[Cells], n_rows: int) -> list[Cells]:
    """Of too many columns, those with text stay first: a person labels by them."""
    most = min(MOST_COLUMNS_WRITTEN, MOST_CELLS_WRITTEN // n_rows)
    has_text = [any(isinstance(value, str) for value in values) for _, values in columns]
    ranked = sorted(range(len(columns)), key=lambda at: not has_text[at])
    if left_out := [columns[at][0] for at in ranked[most:]]:
        warn(
            f"A sheet of this length has room for {count(most, 'column')} of the data, so it "
            f"leaves out {listed(left_out, 3)}.",
            SheetWarning,
        )
    return [columns[at] for at in sorted(ranked[:most])]


def _as_cells(columns: Sequence[Cells]) -> list[list[Any]]:
    """Each column under its name, with texts cut so that the sheet stays within its limits."""
    table = [[_as_cell(value) for value in (name, *values)] for name, values in columns]
    lengths = [len(cell) for column in table for cell in column if isinstance(cell, str)]
    longest = LONGEST_CELL
    while sum(min(length, longest) for length in lengths) > MOST_TEXT_WRITTEN:
        longest //= 2
    return [[_cut(cell, longest) for cell in column] for column in table]


def _as_cell(value: Any) -> Any:
    """The value itself if a spreadsheet can hold it whole, and else its text."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Real | Decimal) and math.isfinite(value) and abs(value) < LONGEST_NUMBER:
        return value
    is_date = isinstance(value, datetime.date) and getattr(value, "tzinfo", None) is None
    return value if is_date and value.year > 1900 else str(value)


def _cut(cell: Any, longest: int) -> Any:
    """Excel counts UTF-16 units, of which an emoji has two."""
    if not isinstance(cell, str):
        return cell
    units = cell[: longest + 1].encode("utf-16-le", "surrogatepass")
    if len(units) <= 2 * longest:
        return cell
    return units[: 2 * (longest - 1)].decode("utf-16-le", "ignore") + CUT


def _width(column: Sequence[Any]) -> int:
    texts = (f"{cell:.10g}" if isinstance(cell, float) else str(cell) for cell in column[1:])
    heading = len(column[0]) + 2  # with room for the filter's button
    return min(_WIDEST, max(_NARROWEST, heading, *map(len, texts)) + 3)


def _add_styles(workbook: "Workbook") -> None:
    """A cell takes a named style several times as fast as it takes the parts of one."""
    from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
    from openpyxl.styles.fonts import DEFAULT_FONT

    def add(name: str, number_format: str, font: Font = DEFAULT_FONT, colour: str = "") -> None:
        style = NamedStyle(name, font, number_format=number_format)
        style.alignment = Alignment(wrap_text=True, vertical="top")
        style.border = Border(bottom=Side("thin", color=_RULE_COLOUR))
        if colour:
            style.fill = PatternFill("solid", colour)
        workbook.add_named_style(style)

    add(_HEADING, "@", Font("Calibri", 11, bold=True, color="FFFFFF"), _HEADER_COLOUR)
    add(_ANSWER, "@", colour=_ANSWER_COLOUR)  # as text, or the class 1-2 is typed as a date
    add(_TEXT, "@")
    add(_VALUE, "General")


def _fill(sheet: "Worksheet", table: Sequence[Sequence[Any]], widths: Sequence[int]) -> None:
    """`table` is a list of columns, each under its heading."""
    from openpyxl.utils import get_column_letter

    for row, values in enumerate(zip(*table, strict=True), 1):
        for column, value in enumerate(values, 1):
            cell = sheet.cell(row, column)
            if isinstance(value, str):
                cell.style = _HEADING if row == 1 else _TEXT
                cell.value = _ESCAPE.sub("_x005F_", UNWRITABLE.sub(" ", value))
                cell.data_type = "s"  # never a formula
            else:
                cell.style = _VALUE
                cell.value = value  # after the style, since a date sets its own format
        n_lines = max(map(_n_lines, values, widths))
        sheet.row_dimensions[row].height = min(_TALLEST, _LINE_HEIGHT * n_lines + 3)
    for column, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True  # type: ignore[union-attr]
    sheet.print_title_rows = "1:1"


def _n_lines(value: Any, width: int) -> int:
    lines = value.split("\n") if isinstance(value, str) else [""]
    return sum(max(1, math.ceil(len(line) / width)) for line in lines)
