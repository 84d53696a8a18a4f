"""Names for the kinds of array that the package passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.float64]
Singles: TypeAlias = NDArray[np.float32]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]

# Rows by columns, in float64: a NumPy array, or a SciPy csr_array (which has no type stubs).
Matrix: TypeAlias = Any

NO_ROWS: Ints = np.empty(0, dtype=np.intp)


def spaced(n_rows: int, most: int) -> Ints:
    """At most `most` evenly spaced rows, to stand for all."""
    return np.linspace(0, n_rows - 1, min(n_rows, most)).round().astype(np.intp)


def dense(x: Matrix) -> Any:
    return x.toarray() if sparse.issparse(x) else x
