"""Signs, in the column names, that a CSV file was read with the wrong options."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..._base.messages import closest, listed, quoted

_NAMELESS = re.compile(r"(Unnamed: \d+(\.\d+)?|_duplicated_\d+|)\Z")
_SEPARATORS = {";": "semicolons", "\t": "tabs", "|": "bars", ",": "commas"}


def check_header(names: Sequence[str], last: "pd.Series[Any]", role: str) -> None:
    """Refuse a wrong separator, or a title for a header. `last` is the top of the last column."""
    if len(names) == 1:
        _check_separator(names[0], str(last.iloc[0]) if len(last) else "", role)
    is_title_spread = len(names) > 1 and all(map(is_nameless, names[1:]))
    is_title_alone = len(names) == 1 and last.index.nlevels > 1
    if (is_title_spread or is_title_alone) and any(isinstance(cell, str) for cell in last):
        raise ValueError(
            f"The header of {role} looks like a title row ({quoted(names[0])}); skip it, as in "
            "read_csv(..., skiprows=1)."
        )


def _check_separator(name: str, first_cell: str, role: str) -> None:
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


def missing_column(name: str, names: Sequence[str], role: str) -> str:
    """The message for a column that is not among `names`, with the likeliest cause."""
    problem = f"{role} has no column {quoted(name)}"
    if len(names) == 1 and name in names[0] and ";" in names[0]:
        return f"{problem}, as its file is separated by semicolons; use read_csv(..., sep=';')."
    if (meant := closest(name, names)) is not None:
        return f"{problem}; did you mean {quoted(meant)}?"
    if names and all(re.fullmatch(r"-?\d+\.[\d.]+|\d+", other) for other in names):
        return f"{problem}; its names are numbers ({listed(names, 3)}), so it may lack a header."
    return f"{problem}; its columns are {listed(names) or 'none'}."


def is_nameless(name: str) -> bool:
    """Whether pandas or polars made the name up, for an empty cell of a file's header."""
    return _NAMELESS.match(name) is not None


def check_not_saved_index(name: str, cells: "pd.Series[Any]") -> None:
    """For a nameless column. Row numbers predict well in sorted data, and not at all in new."""
    if cells.dropna().is_unique or name.startswith("Unnamed: 0"):
        raise ValueError(
            f"Column {quoted(name)} looks like a saved row index; drop it, or use "
            "read_csv(..., index_col=0)."
        )
