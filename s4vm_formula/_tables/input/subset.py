"""The `subset` argument."""

from typing import Any

import numpy as np
import pandas as pd

from ..._core.arrays import Ints
from ..._core.messages import warn
from .columns import read_column
from .table import Table, as_series, check_same_order


def read_subset(subset: Any, table: Table) -> Ints:
    """The chosen positions. As in R they keep their order, and may repeat."""
    n_rows = len(table)
    if subset is None:
        return np.arange(n_rows)
    column = read_column(as_series(subset, "subset"), "subset")
    values = column.values
    if column.kind == "logical":
        if len(values) != n_rows:
            raise ValueError(
                f"subset must have one flag for each of the {n_rows:,} rows, not {len(values):,}."
            )
        if table.is_named:
            check_same_order(subset, table.index, "subset")
        return np.flatnonzero(values == 1)
    if column.kind != "number" or not np.isin(values, np.arange(n_rows)).all():
        raise ValueError(f"subset must be a boolean mask, or positions from 0 to {n_rows - 1}.")
    if len(values) == n_rows > 2 and values.max() <= 1:
        raise ValueError("subset holds only 0 and 1; use .astype(bool) to make it a mask.")
    rows = values.astype(int)
    if isinstance(subset, pd.Index) and not table.index[rows].equals(subset):
        warn("subset is read as positions, not as row labels; for those, use df.index.isin(...).")
    return rows
