"""The arguments that bring rows: `x` and `y` or `data`, `subset`, and rows like the data's."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from ..._base.arrays import Ints, spaced
from ..._base.messages import quoted
from .columns import level_name, read_column
from .table import Table, as_series, as_table, check_same_order

# How the training rows came, which decides how other rows are matched to them.
Source: TypeAlias = Literal["formula", "frame", "array"]

_COMPARED_ROWS = 20  # in fewer, a predictor may equal the response by chance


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
    check_not_among(series, table)
    return table, series


def check_not_among(y: "pd.Series[Any]", table: Table) -> None:
    """Refuse a response that is also a predictor: under its own name, or as a copy under any."""
    if not table.is_named:
        return
    labeled = np.flatnonzero(y.notna().to_numpy())
    suspects = list(range(len(table.names))) if len(labeled) else []
    for row in labeled[spaced(len(labeled), _COMPARED_ROWS)].tolist():
        cells, label = table.row(row) if suspects else (), level_name(y.iloc[row])
        suspects = [at for at in suspects if level_name(cells[at]) == label]
    for name in (table.names[at] for at in suspects):
        is_namesake = name == str(y.name)
        rows = labeled if is_namesake else slice(None)
        column, labels = (read_column(c.iloc[rows], name) for c in (table.series(name), y))
        classes = labels.as_factor().level_names
        is_copy = np.array_equal(
            column.codes_among(classes), labels.codes_among(classes), equal_nan=True
        )
        if is_copy and (is_namesake or len(y) >= _COMPARED_ROWS):
            raise ValueError(
                f"The response is also the column {quoted(name)} of x; drop it from x."
            )


def read_subset(subset: Any, table: Table) -> Ints:
    """The chosen positions. As in R they keep their order, and may repeat."""
    n_rows = len(table)
    if subset is None:
        return np.arange(n_rows)
    if isinstance(subset, pd.Index) and not pd.api.types.is_bool_dtype(subset):
        return _positions_of(subset, table)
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
    return values.astype(int)


def _positions_of(keys: "pd.Index[Any]", table: Table) -> Ints:
    """An Index holds the labels of rows, as it does for `.loc`."""
    rows = table.index.get_indexer_for(keys)
    if len(rows) != len(keys) or (rows < 0).any():
        raise ValueError(
            "subset is an Index, so each of its labels must name one row; pass a boolean mask, or "
            "use .to_numpy() if they are positions."
        )
    return np.asarray(rows)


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
