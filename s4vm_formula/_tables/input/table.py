"""Whatever holds the caller's rows (pandas, polars, arrays, lists), seen in one way."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..._core.arrays import Flags, Ints
from ..._core.blocks import in_blocks
from ..._core.messages import quoted, warn
from .columns import Column, has_number_dtype, is_blank, read_column
from .containers import Needed, as_named_frame, without_mask
from .headers import check_header, missing_column
from .r_objects import from_rpy2


@dataclass(frozen=True, eq=False)
class Table:
    cells: Any  # a DataFrame or a csr_array; the caller's own, so never written to
    names: tuple[str, ...]
    is_named: bool  # False when the names are V1, V2, ..., made up for an array
    role: str  # the argument that it came in, for messages

    def __len__(self) -> int:
        return int(self.cells.shape[0])

    @property
    def is_sparse(self) -> bool:
        return bool(sparse.issparse(self.cells))

    @property
    def index(self) -> "pd.Index[Any]":
        return pd.RangeIndex(len(self)) if self.is_sparse else self.cells.index

    @cached_property
    def dtypes(self) -> list[Any]:
        return list(self.cells.dtypes)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @cached_property
    def _repeated(self) -> set[str]:
        return {name for name, count in Counter(self.names).items() if count > 1}

    def position(self, name: str) -> int:
        if name not in self._positions:
            check_header(self.cells, self.names, self.role)
            raise ValueError(missing_column(name, self.names, self.role))
        if name in self._repeated:
            raise ValueError(
                f"Column names must be unique, but {self.role} has a duplicate: {quoted(name)}."
            )
        return self._positions[name]

    def series(self, name: str) -> "pd.Series[Any]":
        series: pd.Series[Any] = self.cells.iloc[:, self.position(name)]
        return series

    def column(self, name: str) -> Column:
        return read_column(self.series(name), name)

    def holds_numbers(self, name: str, *, or_logicals: bool) -> bool:
        if self.is_sparse or has_number_dtype(self.dtypes[self.position(name)]):
            return True
        column = self.column(name)
        is_number = column.kind == "number" and column.unit == "numbers"
        return is_number or (or_logicals and column.kind == "logical")

    def are_all(self, rows: Ints) -> bool:
        """Whether `rows` are the table's rows in their order."""
        return len(rows) == len(self) and bool((rows[1:] > rows[:-1]).all())

    def block(self, rows: slice) -> "Table":
        return replace(self, cells=(self.cells if self.is_sparse else self.cells.iloc)[rows])

    def named_by_position(self, names: tuple[str, ...]) -> "Table":
        if len(self.names) != len(names):
            raise ValueError(
                f"{self.role} must have the {len(names):,} columns of the training data, "
                f"not {len(self.names):,}."
            )
        return replace(self, names=names)

    def is_empty(self, rows: Ints, ignoring: Sequence[str] = ()) -> Flags:
        """Which of `rows` have nothing in any cell, like the spacer rows of a spreadsheet."""
        if self.is_sparse or not len(rows):
            return np.zeros(len(rows), dtype=bool)
        kept = [position for position, name in enumerate(self.names) if name not in ignoring]

        def among(some: slice) -> Flags:
            # One column rules out nearly every row, and spares a copy of the others.
            empty = _all_blank(first.iloc[rows[some]])
            if empty.any():
                empty[empty] = _all_blank(self.cells.iloc[rows[some][empty]].iloc[:, kept])
            return empty

        first = self.cells.iloc[:, slice(kept[0], kept[0] + 1) if kept else slice(0)]
        return np.asarray(in_blocks(among, len(rows)))


def _all_blank(frame: pd.DataFrame) -> Flags:
    blank = frame.isna().to_numpy(dtype=bool, copy=True)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind in "OU":
            cells = frame.iloc[:, position].tolist()
            blank[:, position] |= np.fromiter(map(is_blank, cells), bool, len(cells))
    return np.asarray(blank.all(axis=1))


def as_table(rows: Any, role: str, needed: Needed = list) -> Table:
    """Columns that are not `needed` may lose their values."""
    rows = without_mask(from_rpy2(rows))
    if sparse.issparse(rows):
        if rows.ndim != 2 or rows.dtype.kind not in "iufb":
            raise ValueError(f"Sparse {role} must be a two-dimensional matrix of real numbers.")
        return Table(sparse.csr_array(rows), _made_up_names(rows.shape[1]), False, role)
    frame = as_named_frame(rows, needed)
    if frame is not None:
        return Table(frame, tuple(map(str, frame.columns.tolist())), True, role)
    frame = pd.DataFrame(_as_array(rows, role), copy=False)
    return Table(frame, _made_up_names(frame.shape[1]), False, role)


def as_series(values: Any, role: str) -> "pd.Series[Any]":
    if isinstance(values, pd.Series):
        return values
    if isinstance(values, pd.Index | pd.api.extensions.ExtensionArray):
        return pd.Series(values)
    table = as_table(values, role)
    if table.is_sparse or len(table.names) != 1:
        raise ValueError(f"{role} must be one dense column, but its shape is {table.cells.shape}.")
    series = table.series(table.names[0])
    return series if table.is_named else series.rename(None)


def check_same_order(values: Any, index: "pd.Index[Any]", role: str) -> None:
    """pandas pairs rows by their labels, so its users may expect that here."""
    if not isinstance(values, pd.Series | pd.DataFrame) or len(values) != len(index):
        return
    if not values.index.equals(index) and set(values.index) == set(index):
        warn(
            f"{role} has the index of the rows in another order, but is paired with them by "
            "position; use .reindex() to pair by index, or .to_numpy() if position is meant."
        )


def _made_up_names(count: int) -> tuple[str, ...]:
    return tuple(f"V{number}" for number in range(1, count + 1))


def _as_array(rows: Any, role: str) -> Any:
    if not (isinstance(rows, list | tuple | range) or hasattr(rows, "__array__")):
        raise TypeError(
            f"{role} must be a data frame, an array or a list, not {type(rows).__name__}."
        )
    try:
        array = np.asarray(rows)
    except ValueError:
        raise ValueError(f"The rows of {role} must all have the same length.") from None
    if array.dtype.kind == "U" and isinstance(rows, list | tuple):
        array = np.array(rows, dtype=object)  # or NumPy turns the numbers among text into text
    if array.ndim not in (1, 2):
        raise ValueError(f"{role} must have one or two dimensions, not {array.ndim}.")
    return array
