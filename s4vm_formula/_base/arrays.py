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
_FOLDED_ROWS = 32  # rows that `ends_of` lays side by side
_NOISE, _SINGLE_NOISE = 16 * np.finfo(np.float64).eps, 4 * np.finfo(np.float32).eps


def sampled(n_rows: int, most: int, random: np.random.Generator | None = None) -> Ints:
    """At most `most` rows to stand for all, in no pattern. Without `random`, always the same."""
    if n_rows <= most:
        return np.arange(n_rows)
    return np.sort((random or np.random.default_rng(0)).choice(n_rows, most, replace=False))


def with_every_class(rows: Ints, classes: Ints) -> Ints:
    """The `rows`, and the first row of each class."""
    return np.union1d(rows, np.unique(classes, return_index=True)[1])


def spaced(n_rows: int, most: int) -> Ints:
    """At most `most` evenly spaced rows. It is for the fits whose results must never change."""
    return np.linspace(0, n_rows - 1, min(n_rows, most)).round().astype(np.intp)


def class_type(n_classes: int) -> "np.dtype[Any]":
    """The smallest signed integers that hold the classes, which matters with many rows."""
    return np.min_scalar_type(-n_classes)


def dense(x: Matrix) -> Any:
    return x.toarray() if sparse.issparse(x) else x


def squared_lengths(x: Matrix) -> Any:
    """Of the rows. scikit-learn has this too, but takes longer to import than a prediction."""
    if sparse.issparse(x):  # summed in the order of a sparse product, so that the two cancel
        return x.multiply(x) @ np.ones(x.shape[1], x.dtype)
    return np.einsum("ij,ij->i", x, x)


def directions(vectors: Floats | Singles) -> Floats:
    """Rows of length 1, whatever their scale. Zeros stay zeros."""
    doubles = vectors.astype(float)
    lengths = np.linalg.norm(doubles, axis=1, keepdims=True)
    return np.asarray(doubles / np.where(lengths > 0, lengths, 1))


def stacked(parts: list[Matrix]) -> Matrix:
    """One below the other. The result is sparse if the first part is."""
    if len(parts) == 1:
        return parts[0]
    if sparse.issparse(parts[0]):
        return sparse.vstack([sparse.csr_array(part) for part in parts], format="csr")
    return np.vstack([dense(part) for part in parts])


def ends_of(x: Matrix) -> tuple[Floats, Floats]:
    """Each column's least and greatest value."""
    if not sparse.issparse(x) and x.flags.c_contiguous and len(x) > _FOLDED_ROWS**2:
        # NumPy is slow to reduce narrow rows, so lay many of them side by side first.
        n_left = len(x) % _FOLDED_ROWS
        wide = x[n_left:].reshape(len(x) // _FOLDED_ROWS, -1)
        ends = np.array([wide.min(axis=0), wide.max(axis=0)])  # (2, _FOLDED_ROWS * columns)
        x = np.vstack([x[:n_left], ends.reshape(2 * _FOLDED_ROWS, x.shape[1])])
    return dense(x.min(axis=0)).ravel(), dense(x.max(axis=0)).ravel()


def medians_of(x: Floats) -> Floats:
    """As `np.median(x, axis=0)`. Sorting is several times as quick as its partition."""
    ordered = np.sort(x, axis=0)
    middle = ordered[(len(x) - 1) // 2 : len(x) // 2 + 1].mean(axis=0)
    return np.where(np.isnan(ordered[-1]), np.nan, middle)


def varies(low: Floats, high: Floats) -> Flags:
    """Whether columns with these ends differ by more than rounding, as 0.3 and 0.1 + 0.2 do not."""
    ends = np.array([low, high], dtype=float)
    size = np.abs(ends).max(axis=0)
    with np.errstate(over="ignore"):
        # A float32 that is no short binary fraction, such as 0.25, was rounded to get there.
        was_single = ((ends.astype(np.float32) == ends) & (ends % 2**-10 != 0)).any(axis=0)
        are_exact = (ends % 1 == 0).all(axis=0) & (size <= 2**53)
        noise = np.where(was_single, _SINGLE_NOISE, _NOISE * ~are_exact)
        return np.asarray(high - low > noise * size)


def top_leads(scores: Matrix) -> Matrix:
    """How far each row's highest score is above its second. `scores` are (rows, classes)."""
    second, first = np.sort(scores, axis=1)[:, -2:].T
    return first - second
