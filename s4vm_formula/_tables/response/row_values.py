"""`weights` and `groups`: a column's name, or one value for each row."""

from typing import Any

import numpy as np
import pandas as pd

from ..._base.arrays import Flags, Floats
from ..._base.messages import quoted
from ..input.columns import blanks, factorize, read_column
from ..input.rows import ChosenRows
from ..input.table import as_series, check_same_order


def cells_of(given: Any, role: str, rows: ChosenRows) -> "pd.Series[Any]":
    """A cell for each row that takes part. Those of `unlabeled` may be left blank."""
    table, *others = (part for part, _ in rows.parts)
    n_rows = rows.n_given
    if isinstance(given, str):
        if not table.is_named:
            raise TypeError(f"`{role}` names a column, {quoted(given)}, but `x` has no names.")
        cells = table.series(given)
        for more in (other.series(given) for other in others if given in other.names):
            cells = _joined(cells, more)
    else:
        cells = as_series(given, f"`{role}`")
        if len(cells) not in (len(table), n_rows):
            raise ValueError(
                f"`{role}` must be a column's name, or have a value for each of the "
                f"{len(table):,} rows, not {len(cells):,}."
            )
        check_same_order(given, table, f"`{role}`")
    if len(cells) < n_rows:
        cells = _joined(cells, pd.Series([None] * (n_rows - len(cells)), dtype=object))
    return cells.iloc[rows.positions]


def _joined(top: "pd.Series[Any]", bottom: "pd.Series[Any]") -> "pd.Series[Any]":
    """As objects, or blanks would turn long identifiers into floats. Levels stay levels."""
    cells: pd.Series[Any] = pd.concat([top.astype(object), bottom.astype(object)])
    return cells.astype("category") if top.dtype == "category" else cells


def read_weights(cells: "pd.Series[Any]", is_read: Flags, names: Any) -> Floats:
    """A weight for each row, which is 1 unless it `is_read`. Errors call rows by their `names`."""
    column, weights = read_column(cells[is_read], "weights"), np.ones(len(cells))
    if not (column.is_numeric and column.unit == "numbers") and not column.missing.all():
        raise ValueError("`weights` must be numbers.")
    weights[is_read] = column.values
    for row in np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))[:1]:
        found = "none" if np.isnan(weights[row]) else f"{weights[row]:g}"
        raise ValueError(
            f"`weights` must be a finite number of at least 0 on every labeled row, but row "
            f"{names[row]} has {found}."
        )
    if is_read.any() and not weights[is_read].any():
        raise ValueError("`weights` must be above zero on some labeled row.")
    return weights


def read_groups(cells: "pd.Series[Any]", is_needed: Flags, names: Any) -> Floats:
    """A code for each group, and NaN for a row that is in none."""
    codes, distinct = factorize(cells)
    is_missing = np.append(blanks(pd.Series(distinct)), True)[codes]
    for row in np.flatnonzero(is_missing & is_needed)[:1]:
        raise ValueError(f"`groups` must have every labeled row, but lacks row {names[row]}.")
    return np.where(is_missing, np.nan, codes)
