"""Columns that only say when a row came: dates, and running numbers such as a customer's.

Later rows lie beyond all that a fit has seen of them, where its answers mean nothing.
"""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ..._base.arrays import Floats, spaced
from ..._base.messages import listed, quoted, warn
from ..input.columns import read_column
from ..input.headers import is_nameless
from ..input.rows import ChosenRows

_NAME_OF_AN_ID = re.compile(
    r"(?i:(.*[ ._])?(id|index|key|no|nr|number)|level_0|__index_level_0__|row(id|names)?|\.\.\.1)"
    r"|.*[a-z](Id|ID|No|Nr)"
)
_FEWEST_ROWS = 10
_SURE_REPEATS = 15  # counts that should repeat so often always do, but once in three million
_SCREENED_ROWS = 200


def without_running_columns(rows: ChosenRows, unnamed: Sequence[str]) -> tuple[str, ...]:
    """The variables, less the dates and running numbers among those that nobody asked for."""
    unnamed = [name for name in unnamed if not is_nameless(name)]  # a saved index is refused
    running = {name for name in _candidates(rows, unnamed) if _runs(rows, name)}
    kept = tuple(name for name in rows.variables if name not in running)
    if not (running and kept):
        return rows.variables
    warn_of_left_out([name for name in unnamed if name in running])
    return kept


def warn_of_left_out(names: Sequence[str]) -> None:
    warn(
        f"Left out {listed(names)}: a date or a running number says nothing about later rows. To "
        "use such a column, add it to a formula by name; to end this warning, drop it."
    )


def warn_of_row_numbers(rows: ChosenRows, unnamed: Sequence[str]) -> None:
    """Where the fit is e1071's, which uses every column."""
    for name in filter(_NAME_OF_AN_ID.fullmatch, unnamed):
        if rows.parts[0][0].has_number_dtype(name) and _runs(rows, name):
            warn(
                f"Column {quoted(name)} looks like row numbers, yet is used as a predictor; "
                "drop it, or name it in the formula if that is meant."
            )


def is_running_number(name: str, values: Floats) -> bool:
    """Whole numbers that never repeat, under an ID's name or too close together for chance."""
    values = values[~np.isnan(values)]
    if len(values) < _FEWEST_ROWS or (values != np.trunc(values)).any():
        return False
    values = np.sort(values)
    if not (values[1:] > values[:-1]).all():
        return False
    span = 2 * (values[3 * len(values) // 4] - values[len(values) // 4])  # whatever the tails are
    return bool(_NAME_OF_AN_ID.fullmatch(name) or len(values) ** 2 / 2 >= _SURE_REPEATS * span)


def _runs(rows: ChosenRows, name: str) -> bool:
    with suppress(ValueError, TypeError):  # the design names each column that cannot be read
        column = rows.column(name)
        if column.kind == "number" and column.unit == "numbers":
            return column.width == 1 and is_running_number(name, column.values)
        return column.unit in ("dates", "times", "zoned times")
    return False


def _candidates(rows: ChosenRows, names: Sequence[str]) -> list[str]:
    """A few rows rule out nearly every column, however long or wide the table is."""
    table, found = rows.parts[0][0], []
    some = spaced(len(table), _SCREENED_ROWS)
    with suppress(ValueError):  # a repeated name is refused later
        numbers = [name for name in names if table.has_number_dtype(name)]
        if numbers:
            cells = np.sort(table.floats(some, list(map(table.position, numbers))), axis=0)
            is_ruled_out = (cells > np.floor(cells)).any(axis=0) | (cells[1:] == cells[:-1]).any(0)
            found += [numbers[j] for j in np.flatnonzero(~is_ruled_out)]
        for name in set(names).difference(numbers):
            with suppress(ValueError, TypeError):
                if read_column(table.series(name).iloc[some], name).kind == "number":
                    found.append(name)
    return found
