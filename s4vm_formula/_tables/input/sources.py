"""The arguments that bring rows: `x` and `y` or `data`, `subset`, and rows like the data's."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from ..._core.arrays import Ints
from ..._core.messages import quoted, warn
from .columns import read_column
from .table import Table, as_series, as_table, check_same_order

# How the training rows came, which decides how other rows are matched to them.
Source: TypeAlias = Literal["formula", "frame", "array"]


def read_data(x: Any, y: Any, data: Any) -> "tuple[Source, Table, pd.Series[Any] | None]":
    """The table, and the labels if they came beside it."""
    if not isinstance(x, str):
        if data is not None:
            raise TypeError("data goes with a formula, as in s4vm('y ~ .', data=df).")
        table = as_table(x, "x")
        source: Source = "frame" if table.is_named else "array"
        return (source, table, None) if y is None else (source, *_with_labels(table, y))
    if (y is None) == (data is None):
        raise TypeError("A formula needs one data frame, as in s4vm('y ~ .', data=df).")
    table = as_table(y if data is None else data, "data")
    if not table.is_named:
        raise TypeError("data must be a data frame; pass arrays as s4vm(x, y), with no formula.")
    return "formula", table, None


def _with_labels(table: Table, y: Any) -> "tuple[Table, pd.Series[Any]]":
    """Rows that have no index, such as an array's, take that of `y`."""
    if isinstance(y, str):
        formula = quoted(y if "~" in y else f"{y} ~ .")
        raise TypeError(f"y must hold the labels; to name a column, use s4vm({formula}, data=df).")
    series = as_series(y, "y")
    if len(series) != len(table):
        raise ValueError(
            f"x and y must have the same length, but x has {len(table):,} rows and y has "
            f"{len(series):,}."
        )
    if not table.has_index and isinstance(y, pd.Series | pd.DataFrame):
        table = replace(table, index=y.index, has_index=True)
    check_same_order(y, table, "y")
    name = str(series.name)
    if (
        table.is_named
        and name in table.names
        and table.series(name).set_axis(series.index).equals(series)
    ):
        warn(f"The response {quoted(name)} is also a column of x; drop it from x.")
    return table, series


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
        check_same_order(subset, table, "subset")
        return np.flatnonzero(values == 1)
    is_position = (values >= 0) & (values < n_rows) & (values == np.floor(values))
    if column.kind != "number" or not is_position.all():
        raise ValueError(f"subset must be a boolean mask, or positions from 0 to {n_rows - 1}.")
    if len(values) == n_rows > 2 and values.max() <= 1:
        raise ValueError("subset holds only 0 and 1; use .astype(bool) to make it a mask.")
    rows = values.astype(int)
    if isinstance(subset, pd.Index) and not table.index[rows].equals(subset):
        warn("subset is read as positions, not as row labels; for those, use df.index.isin(...).")
    return rows


def read_other_rows(rows: Any, role: str, variables: Sequence[str], source: Source) -> Table:
    """Unlabeled or new rows under the training data's names: frames by name, arrays by place."""
    table = as_table(_as_rows(rows, variables), role)
    if source == "formula" and not table.is_named:
        raise TypeError(f"{role} must be a data frame, because the model has a formula.")
    if table.is_named and source != "array":
        return table
    if len(table.names) != len(variables):
        raise ValueError(
            f"{role} must have the {len(variables):,} columns of the training data, "
            f"not {len(table.names):,}."
        )
    return replace(table, names=tuple(variables))


def _as_rows(rows: Any, variables: Sequence[str]) -> Any:
    """Read a flat sequence as one row, unless there is only one variable."""
    if isinstance(rows, pd.Series):
        return rows.to_frame().T if len(variables) > 1 or variables[0] in rows.index else rows
    is_flat = isinstance(rows, list | tuple | np.ndarray) and all(
        pd.api.types.is_scalar(cell) for cell in rows[:1]
    )
    if not is_flat or len(variables) == 1:
        return rows
    return [list(rows)] if len(rows) else np.empty((0, len(variables)))
