"""`weights` and `groups`: a column's name, or one value for each row."""

from typing import Any

import numpy as np
import pandas as pd

from ..._core.arrays import Flags, Floats
from ..._core.messages import quoted
from ..design.design import Design
from ..design.model_frame import Parts, positions
from ..input.columns import is_blank, read_column
from ..input.table import as_series, check_same_order


def cells_of(given: Any, role: str, parts: Parts, unlabeled: Any) -> "pd.Series[Any]":
    """A cell for each row that takes part. Those of `unlabeled` may be left blank."""
    table, n_rows = parts[0][0], sum(len(own) for own, _ in parts)
    if isinstance(given, str):
        if not table.is_named:
            raise TypeError(f"`{role}` names a column, {quoted(given)}, but `x` has no names.")
        cells = table.series(given)
        if len(parts) > 1 and given in parts[1][0].names:
            more = Design((given,), "frame").match(unlabeled, "unlabeled").series(given)
            cells = pd.concat([cells.astype(object), more.astype(object)])
    else:
        cells = as_series(given, f"`{role}`")
        if len(cells) not in (len(table), n_rows):
            raise ValueError(
                f"`{role}` must be a column's name, or have a value for each of the "
                f"{len(table):,} rows, not {len(cells):,}."
            )
        if table.is_named:
            check_same_order(given, table.index, f"`{role}`")
    if len(cells) < n_rows:
        cells = cells.astype(object)  # or blanks would turn long identifiers into floats
    return cells.reset_index(drop=True).reindex(positions(parts))


def read_weights(cells: "pd.Series[Any]", is_read: Flags, names: Any) -> Floats:
    """1 for the rows whose weight is not read."""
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
    codes, distinct = pd.factorize(cells)
    is_missing = np.array([*map(is_blank, distinct), True])[codes]
    for row in np.flatnonzero(is_missing & is_needed)[:1]:
        raise ValueError(f"`groups` must have every labeled row, but lacks row {names[row]}.")
    return np.where(is_missing, np.nan, codes)
