"""Signs, in the column names, that a CSV file was read with the wrong options."""

import re
from collections.abc import Sequence

import pandas as pd

from ..._core.messages import closest, listed, quoted, warn

_NAMELESS = re.compile(r"(Unnamed: \d+(\.\d+)?|_duplicated_\d+|)\Z")
_ROW_NUMBER_NAMES = {"id", "index", "level_0", "row", "rowid", "row_id", "rownames", "...1"}
_SEPARATORS = {";": "semicolons", "\t": "tabs", "|": "bars", ",": "commas"}


def check_header(frame: pd.DataFrame, names: Sequence[str], role: str) -> None:
    """Refuse a frame that was split at the wrong separator or has a title for a header."""
    if len(names) == 1:
        _check_separator(names[0], frame, role)
    is_title_spread = len(names) > 1 and all(map(_NAMELESS.match, names[1:]))
    is_title_alone = len(names) == 1 and frame.index.nlevels > 1
    if (is_title_spread or is_title_alone) and _starts_with_text(frame):
        raise ValueError(
            f"The header of {role} looks like a title row ({quoted(names[0])}); skip it, as in "
            "read_csv(..., skiprows=1)."
        )


def _check_separator(name: str, frame: pd.DataFrame, role: str) -> None:
    first_cell = str(frame.iloc[0, 0]) if len(frame) else ""
    for separator, plural in _SEPARATORS.items():
        if separator in name.strip(separator) and separator in first_cell:
            decimal = ', and decimal="," if it has decimal commas' if separator == ";" else ""
            raise ValueError(
                f"{role} has one column, {quoted(name)}, so its file is separated by {plural}; "
                f"use read_csv(..., sep={separator!r}){decimal}."
            )
        if separator in first_cell and separator != ",":
            raise ValueError(
                f"{role} has one column, {quoted(name)}, so its file has a title row and is "
                f"separated by {plural}; use read_csv(..., sep={separator!r}, skiprows=1)."
            )


def _starts_with_text(frame: pd.DataFrame) -> bool:
    return any(isinstance(cell, str) for cell in frame.iloc[:5, -1])


def missing_column(name: str, names: Sequence[str], role: str) -> str:
    problem = f"{role} has no column {quoted(name)}"
    if len(names) == 1 and name in names[0] and ";" in names[0]:
        return f"{problem}, as its file is separated by semicolons; use read_csv(..., sep=';')."
    if (meant := closest(name, names)) is not None:
        return f"{problem}; did you mean {quoted(meant)}?"
    if names and all(re.fullmatch(r"-?\d+\.[\d.]+|\d+", other) for other in names):
        return f"{problem}; its names are numbers ({listed(names, 3)}), so it may lack a header."
    return f"{problem}; its columns are {listed(names) or 'none'}."


def without_empty_nameless(frame: pd.DataFrame, names: Sequence[str]) -> list[str]:
    """The names, less the empty columns that separators at the ends of lines leave behind."""
    return [
        name
        for position, name in enumerate(names)
        if not (_NAMELESS.match(name) and frame.iloc[:, position].isna().all())
    ]


def check_not_row_numbers(frame: pd.DataFrame, names: Sequence[str], taken: set[str]) -> None:
    """Row numbers predict well in sorted data and not at all in new data, so say so."""
    for position, name in enumerate(names):
        is_nameless = _NAMELESS.match(name) is not None
        if name not in taken or not (is_nameless or name.casefold() in _ROW_NUMBER_NAMES):
            continue
        cells = frame.iloc[:, position].dropna()
        if is_nameless and (cells.is_unique or name.startswith("Unnamed: 0")):
            raise ValueError(
                f"Column {quoted(name)} looks like a saved row index; drop it, or use "
                "read_csv(..., index_col=0)."
            )
        if cells.dtype.kind in "iuf" and cells.is_unique and (cells % 1 == 0).all():
            warn(
                f"Column {quoted(name)} looks like row numbers, yet is used as a predictor; "
                "drop it, or name it in the formula if that is meant."
            )
