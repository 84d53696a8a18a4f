"""The short way to a matrix, for predictors that are plain columns of numbers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..._core.arrays import Flags, Floats, Ints, Matrix
from ..._core.blocks import blocks
from ..._core.messages import quoted
from ..input.columns import has_number_dtype
from ..input.table import Table
from .filling import Fill
from .predictors import numbers_of

# A larger matrix is not copied if it can be used as it is.
MOST_CELLS_COPIED = 2**24


def gather(
    parts: Sequence[tuple[Table, Ints]], names: Sequence[str], fills: Mapping[str, Fill]
) -> tuple[Matrix, Flags]:
    """Stack the given rows of each table. Returns the complete rows, and which those are."""
    stand_ins = np.array([fills[name] for name in names], dtype=float) if fills else None
    if any(table.is_sparse for table, _ in parts):
        return _gather_sparse(parts, names, stand_ins)
    if len(parts) == 1 and (whole := _as_it_is(*parts[0], names)) is not None:
        return whole, np.ones(len(whole), dtype=bool)
    x = np.empty((sum(len(rows) for _, rows in parts), len(names)))
    filled, masks = 0, []
    for table, rows in parts:
        frame, positions = _with_number_dtypes(table, names)
        # A piece at a time, so that the result is the only full copy.
        for some in blocks(len(rows), frame.shape[1]):
            piece = _as_floats(frame.take(rows[some]).iloc[:, positions])
            if stand_ins is not None:
                piece = np.where(np.isnan(piece), stand_ins, piece)
            masks.append(complete := np.asarray(~np.isnan(piece).any(axis=1)))
            kept = piece if complete.all() else piece[complete]
            x[filled : filled + len(kept)] = kept
            filled += len(kept)
    return x[:filled], np.concatenate(masks)


def _as_it_is(table: Table, rows: Ints, names: Sequence[str]) -> Floats | None:
    """A read-only view of the caller's own memory, if pandas holds the columns in one array."""
    if len(rows) * len(names) <= MOST_CELLS_COPIED or not table.are_all(rows):
        return None
    first = table.position(names[0])
    columns = slice(first, first + len(names))
    if table.names[columns] != tuple(names) or set(table.dtypes[columns]) != {np.dtype(float)}:
        return None
    x: Floats = table.cells.iloc[:, columns].to_numpy().view()
    x.flags.writeable = False  # on this view alone
    return None if np.isnan(x.min()) else x


def _as_floats(frame: pd.DataFrame) -> Floats:
    if all(isinstance(dtype, np.dtype) for dtype in set(frame.dtypes)):
        return frame.to_numpy(dtype=float)
    return frame.to_numpy(dtype=float, na_value=np.nan)


def _with_number_dtypes(table: Table, names: Sequence[str]) -> tuple[pd.DataFrame, list[int]]:
    positions = [table.position(name) for name in names]
    if all(has_number_dtype(dtype) for dtype in {table.dtypes[p] for p in positions}):
        return table.cells, positions
    columns = {
        i: numbers_of(table.column(name).in_unit("numbers", name), name)
        for i, name in enumerate(names)
    }
    return pd.DataFrame(columns, copy=False), list(columns)


def _gather_sparse(
    parts: Sequence[tuple[Table, Ints]], names: Sequence[str], stand_ins: Floats | None
) -> tuple[Any, Flags]:
    x = sparse.vstack([_as_sparse(table, rows, names) for table, rows in parts], format="csr")
    if stand_ins is not None:
        x.data = np.where(np.isnan(x.data), stand_ins[x.indices], x.data)
    x = for_libsvm(x)
    complete = np.ones(x.shape[0], dtype=bool)
    complete[np.searchsorted(x.indptr, np.flatnonzero(np.isnan(x.data)), side="right") - 1] = False
    return x if complete.all() else x[np.flatnonzero(complete)], complete


def for_libsvm(x: Matrix) -> Matrix:
    """Give a csr_array, in place, the sorted 32-bit indices that libsvm needs."""
    x.sum_duplicates()
    x.eliminate_zeros()
    if max(x.nnz, *x.shape) > (limit := np.iinfo(np.int32).max):
        raise ValueError(f"A sparse matrix is limited to {limit:,} columns and stored values.")
    x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
    return x


def _as_sparse(table: Table, rows: Ints, names: Sequence[str]) -> Any:
    if table.is_sparse:
        return table.cells[rows].astype(float, copy=False)
    frame, positions = _with_number_dtypes(table, names)
    return sparse.csr_array(_as_floats(frame.take(rows).iloc[:, positions]))


def check_finite(x: Matrix, columns: Sequence[str], index: "pd.Index[Any]") -> None:
    values = x.data if sparse.issparse(x) else x
    if not values.size or np.isfinite([values.min(), values.max()]).all():
        return
    if sparse.issparse(x):
        cell = np.flatnonzero(~np.isfinite(values))[0]
        row, column = np.searchsorted(x.indptr, cell, side="right") - 1, x.indices[cell]
    else:
        row, column = np.argwhere(~np.isfinite(values))[0]
    raise ValueError(
        f"Column {quoted(columns[column])} is infinite in row {index[row]}; correct the value, "
        "or make it missing."
    )
