"""Whatever holds the caller's rows (data frames, arrays, lists), seen in one way."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy import sparse

from ..._base.arrays import Flags, Floats, Ints
from ..._base.blocks import in_blocks
from ..._base.messages import quoted
from .columns import Column, blanks, read_column
from .containers import as_array, as_named_frame, without_mask
from .frames import as_frame, in_pandas, is_number_dtype
from .headers import check_header, is_nameless, missing_column
from .r_objects import from_rpy2
from .vectors import holds_vectors, read_vectors


@dataclass(frozen=True, eq=False)
class Table:
    """A view of the caller's rows. A column is converted only when it is asked for."""

    cells: Any  # a pandas or narwhals frame, or a csr_array; the caller's, so never written to
    names: tuple[str, ...]
    index: "pd.Index[Any]"
    is_named: bool  # False when the names are V1, V2, ..., made up for an array
    role: str  # the argument that it came in, for messages
    has_index: bool = False  # False when the index is 0, 1, ..., made up for rows that have none

    def __len__(self) -> int:
        return len(self.index)

    @property
    def is_sparse(self) -> bool:
        return bool(sparse.issparse(self.cells))

    @cached_property
    def _by_position(self) -> Any:
        return self.cells.iloc if isinstance(self.cells, pd.DataFrame) else self.cells

    @cached_property
    def dtypes(self) -> list[Any]:
        is_pandas = isinstance(self.cells, pd.DataFrame)
        return list(self.cells.dtypes if is_pandas else self.cells.schema.values())

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @cached_property
    def _repeated(self) -> set[str]:
        return {name for name, count in Counter(self.names).items() if count > 1}

    def position(self, name: str) -> int:
        if name not in self._positions:
            self._check_header()
            raise ValueError(missing_column(name, self.names, self.role))
        if name in self._repeated:
            raise ValueError(
                f"Column names must be unique, but {self.role} has a duplicate: {quoted(name)}."
            )
        return self._positions[name]

    def usable_names(self) -> list[str]:
        """The names, less the empty columns that separators at the ends of lines leave behind."""
        self._check_header()
        return [
            name
            for position, name in enumerate(self.names)
            if not (is_nameless(name) and self._series_at(position).isna().all())
        ]

    def _check_header(self) -> None:
        if self.names:
            top_of_last = self.block(slice(5))._series_at(len(self.names) - 1)
            check_header(self.names, top_of_last, self.role)

    def _series_at(self, position: int) -> "pd.Series[Any]":
        return in_pandas(self._by_position[:, position], self.index)

    def series(self, name: str) -> "pd.Series[Any]":
        return self._series_at(self.position(name))

    def row(self, position: int) -> Sequence[Any]:
        """The cells of one row of a frame."""
        if isinstance(self.cells, pd.DataFrame):
            return list(self.cells.iloc[position : position + 1].to_numpy(dtype=object)[0])
        return list(self.cells.row(position))

    def column(self, name: str, known: Collection[str] | None = None) -> Column:
        """For other rows than the training data's, `known` has the column's levels there."""
        cells = self.series(name)
        return (
            read_vectors(cells, name) if holds_vectors(cells) else read_column(cells, name, known)
        )

    def has_number_dtype(self, name: str) -> bool:
        return self.is_sparse or is_number_dtype(self.dtypes[self.position(name)])

    def holds_numbers(self, name: str, *, or_logicals: bool = False) -> bool:
        """Whether the column has one plain number in each cell, whatever its dtype."""
        if self.has_number_dtype(name):
            return True
        column = self.column(name)
        is_number = column.kind == "number" and column.unit == "numbers" and column.width == 1
        return is_number or (or_logicals and column.kind == "logical")

    def floats(self, rows: Ints, positions: list[int]) -> Floats:
        """A (rows, positions) matrix, from columns that have a number dtype."""
        if not isinstance(self.cells, pd.DataFrame):
            return np.asarray(self.cells[:, positions][rows].to_numpy(), dtype=float)
        dtypes = set(self.dtypes)
        if any(isinstance(dtype, pd.ArrowDtype) for dtype in dtypes):  # string views have no `take`
            return self.cells.iloc[:, positions].take(rows).to_numpy(dtype=float, na_value=np.nan)
        return self.cells.take(rows).iloc[:, positions].astype(float).to_numpy()

    def are_all(self, rows: Ints) -> bool:
        """Whether `rows` are the table's rows in their order."""
        return len(rows) == len(self) and bool((rows[1:] > rows[:-1]).all())

    def block(self, rows: slice) -> "Table":
        if rows == slice(0, len(self)):
            return self
        return replace(self, cells=self._by_position[rows], index=self.index[rows])

    def empty_rows(self, ignoring: Sequence[str] = ()) -> Flags:
        """Which rows have nothing in any cell, like the spacer rows of a spreadsheet."""

        positions = [at for at, name in enumerate(self.names) if name not in ignoring]
        if not self.is_sparse:  # numbers are the quickest to look through
            positions.sort(key=lambda position: not is_number_dtype(self.dtypes[position]))

        def among(rows: slice) -> Flags:
            block = self.block(rows)
            empty = np.full(len(block), not self.is_sparse)
            for position in positions:
                if not empty.any():  # one column rules out nearly every row
                    break
                empty[empty] = blanks(block._series_at(position)[empty])
            return empty

        return np.asarray(in_blocks(among, len(self)))


def as_table(rows: Any, role: str) -> Table:
    """Wrap any container of rows. `role` is the argument that it came in, for messages."""
    if isinstance(rows, Table):
        return rows
    cells = as_frame(without_mask(from_rpy2(rows)))
    if isinstance(cells, nw.Series) and not cells.name:
        return _unnamed(in_pandas(cells, _numbered(cells)).to_frame(), role)
    if isinstance(cells, nw.Series | pd.Series):
        cells = cells.to_frame()
    if sparse.issparse(cells):
        if cells.ndim != 2 or cells.dtype.kind not in "iufb":
            raise ValueError(f"Sparse {role} must be a two-dimensional matrix of real numbers.")
        return _unnamed(sparse.csr_array(cells), role)
    if isinstance(cells, nw.DataFrame):
        return Table(cells, tuple(map(str, cells.columns)), _numbered(cells), True, role)
    frame = as_named_frame(cells)
    if frame is None:
        return _unnamed(pd.DataFrame(as_array(cells, role), copy=False), role)
    has_index = isinstance(cells, pd.DataFrame) or not frame.index.equals(_numbered(frame))
    return Table(frame, tuple(map(str, frame.columns.tolist())), frame.index, True, role, has_index)


def _unnamed(cells: Any, role: str) -> Table:
    names = tuple(f"V{number + 1}" for number in range(cells.shape[1]))
    return Table(cells, names, _numbered(cells), False, role)


def _numbered(cells: Any) -> pd.RangeIndex:
    return pd.RangeIndex(cells.shape[0])


def as_series(values: Any, role: str) -> "pd.Series[Any]":
    """One value for each row, such as the labels or the weights, from any container."""
    if isinstance(values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        series = pd.Series(values, copy=False)
        return in_pandas(series, series.index)
    table = as_table(values, role)
    if table.is_sparse or len(table.names) != 1:
        raise ValueError(f"{role} must be one dense column, but its shape is {table.cells.shape}.")
    series = table.series(table.names[0])
    return series if table.is_named else series.rename(None)


def check_same_order(values: Any, table: Table, role: str) -> None:
    """Refuse `values` that have the table's index in another order.

    pandas would pair them by index and scikit-learn by position, and either may be meant.
    """
    if not (table.has_index and isinstance(values, pd.Series | pd.DataFrame)):
        return
    keys, index = values.index, table.index
    if len(keys) == len(index) and not keys.equals(index) and set(keys) == set(index):
        raise ValueError(
            f"{role} has the index of the rows in another order; use .reindex(rows.index) to pair "
            "them by index, or .to_numpy() to pair them by position."
        )
