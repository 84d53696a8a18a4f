"""The short way to a matrix, for predictors that are plain columns of numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..._base.arrays import Flags, Floats, Ints, Matrix
from ..._base.blocks import blocks
from ..._base.messages import quoted
from ..input.faults import Faults
from ..input.misreads import numbers_of
from ..input.rows import Part
from ..input.table import Table

# A larger matrix is not copied if it can be used as it is.
MOST_CELLS_COPIED = 2**24


def gather(parts: Sequence[Part], names: Sequence[str]) -> Matrix:
    """Stack the given rows of each table, blanks and all."""
    if any(table.is_sparse for table, _ in parts):
        each = (t.cells[rows] if t.is_sparse else gather([(t, rows)], names) for t, rows in parts)
        return sparse.vstack(list(map(sparse.csr_array, each)), format="csr", dtype=float)
    if len(parts) == 1 and (whole := _as_it_is(*parts[0], names)) is not None:
        return whole
    x, start = np.empty((sum(len(rows) for _, rows in parts), len(names))), 0
    for table, rows in parts:
        _copy(table, rows, names, x[start : start + len(rows)])
        start += len(rows)
    return x


def _copy(table: Table, rows: Ints, names: Sequence[str], into: Floats) -> None:
    """A piece at a time, so that the result is the only full copy."""
    faults, plain = Faults(), {}
    for place, name in enumerate(names):
        with faults:
            if table.has_number_dtype(name):
                plain[place] = table.position(name)
            else:
                into[:, place] = numbers_of(table.column(name).in_unit("numbers", name), name)[rows]
    faults.refuse()
    places = slice(None) if len(plain) == len(names) else list(plain)
    for some in blocks(len(rows), len(table.names)) if plain else ():
        into[some, places] = table.floats(rows[some], list(plain.values()))


def _as_it_is(table: Table, rows: Ints, names: Sequence[str]) -> Floats | None:
    """A read-only view of the caller's own memory, if pandas holds the columns in one array."""
    is_large = len(rows) * len(names) > MOST_CELLS_COPIED and table.are_all(rows)
    if not (is_large and isinstance(table.cells, pd.DataFrame) and names[0] in table.names):
        return None
    first = table.position(names[0])
    columns = slice(first, first + len(names))
    if table.names[columns] != tuple(names) or set(table.dtypes[columns]) != {np.dtype(float)}:
        return None
    x = copied_or_borrowed(table.cells.iloc[:, columns].to_numpy())
    return None if np.isnan(x.min()) else x


def copied_or_borrowed(x: Floats) -> Floats:
    """Of the caller's own memory: a copy, or of a large matrix a read-only view."""
    if x.size <= MOST_CELLS_COPIED:
        return x.copy(order="K")
    view = x.view()
    view.flags.writeable = False  # on this view alone
    return view


def is_borrowed(x: Matrix) -> bool:
    """Whether the caller may still edit it."""
    return isinstance(x, np.ndarray) and not x.flags.writeable


def without_blanks(x: Matrix, fills: Floats) -> tuple[Matrix, Flags]:
    """Fill them or, with no `fills`, leave their rows out, in place. Also which rows are left."""
    complete = np.ones(x.shape[0], dtype=bool)
    if sparse.issparse(x):
        if len(fills):
            x.data = np.where(np.isnan(x.data), fills[x.indices], x.data)
        cells = np.flatnonzero(np.isnan(for_libsvm(x).data))
        complete[np.searchsorted(x.indptr, cells, side="right") - 1] = False
        return x if complete.all() else x[np.flatnonzero(complete)], complete
    n_kept = 0
    for rows in blocks(*x.shape):
        blank = np.isnan(x[rows])
        if not len(fills):
            complete[rows] = ~blank.any(axis=1)
        elif blank.any():
            np.copyto(x[rows], fills, where=blank)
        start, n_kept = n_kept, n_kept + int(complete[rows].sum())
        if n_kept < rows.stop:
            x[start:n_kept] = x[rows][complete[rows]]
    return x[:n_kept], complete


def for_libsvm(x: Matrix) -> Matrix:
    """Give a csr_array, in place, the sorted 32-bit indices that libsvm needs."""
    x.sum_duplicates()
    x.eliminate_zeros()
    if max(x.nnz, *x.shape) > (limit := np.iinfo(np.int32).max):
        raise ValueError(f"A sparse matrix is limited to {limit:,} columns and stored values.")
    x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
    return x


def check_finite(x: Matrix, columns: Sequence[str], index: "pd.Index[Any]") -> None:
    values = x.data if sparse.issparse(x) else x
    if not values.size or np.isfinite([values.min(), values.max()]).all():
        return
    if sparse.issparse(x):
        cells = x.tocoo()
        rows, places = (axis[~np.isfinite(cells.data)] for axis in (cells.row, cells.col))
    else:
        rows, places = np.nonzero(~np.isfinite(x))
    faults = Faults()
    for place, first in zip(*np.unique(places, return_index=True), strict=True):
        with faults:
            raise ValueError(
                f"Column {quoted(columns[place])} is infinite in row {index[rows[first]]}; correct "
                "the value, or make it missing."
            )
    faults.refuse()
