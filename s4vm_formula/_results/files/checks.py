"""Values read from a file, checked for their type and shape before anything relies on them."""

from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from ..._core.arrays import Flags, Floats, Ints, Matrix

Value = TypeVar("Value")
Size = int | None  # None allows any size


def expect(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"Expected {what}.")


def one(kind: type[Value], value: Any) -> Value:
    value = float(value) if kind is float and type(value) is int else value
    expect(type(value) is kind, f"one {kind.__name__}")
    return value  # type: ignore[no-any-return]


def floats(value: Any, *shape: Size, finite: bool = True) -> Floats:
    array: Floats = _array(value, "f", shape).astype(np.float64, copy=False)
    expect(not finite or np.isfinite(array).all(), "finite numbers")
    return array


def flags(value: Any, *shape: Size) -> Flags:
    return np.asarray(_array(value, "b", shape) != 0)


def positions(value: Any, *shape: Size, below: int) -> Ints:
    array: Ints = _array(value, "i", shape)
    expect(((array >= 0) & (array < below)).all(), f"whole numbers below {below}")
    return array


def write_matrix(x: Matrix) -> Any:
    if sparse.issparse(x):
        return {"n_columns": x.shape[1], "data": x.data, "indices": x.indices, "indptr": x.indptr}
    return x


def read_matrix(saved: Any, n_rows: Size, n_columns: int) -> Matrix:
    if not isinstance(saved, dict):
        return floats(saved, n_rows, n_columns)
    data = floats(saved["data"], None)
    indices = positions(saved["indices"], len(data), below=n_columns)
    indptr = positions(saved["indptr"], None, below=len(data) + 1)
    expect(saved["n_columns"] == n_columns and n_rows in (None, len(indptr) - 1), "another shape")
    expect((np.diff(indptr) >= 0).all(), "rows in order")
    return sparse.csr_array((data, indices, indptr), shape=(len(indptr) - 1, n_columns))


def _array(value: Any, kind: str, shape: tuple[Size, ...]) -> Any:
    expect(one(np.ndarray, value).dtype.kind == kind, f"an array of kind {kind}")
    fits = all(size in (None, found) for size, found in zip(shape, value.shape, strict=True))
    expect(fits, f"the shape {shape}")
    return value
