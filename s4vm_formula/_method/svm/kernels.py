"""e1071's four kernels."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from ..._base.arrays import Floats, Matrix, dense, ends_of, squared_lengths
from ..._base.blocks import blocks
from ..._base.decay import decay

# libsvm and our solver both hold kernel values in float32, and sum many of them.
MAX_KERNEL_VALUE = 1e30
_FAR = 1e4  # a column is far from 0 if it lies this many of its ranges away


@dataclass(frozen=True)
class Kernel:
    name: str
    gamma: float
    degree: int
    coef0: float

    def between(self, a: Matrix, b: Matrix) -> Floats:
        """The kernel of every row of `a` with every row of `b`."""
        return self.of(self.column_sums(a, b))

    def in_runs(self, a: Matrix, b: Matrix) -> Iterator[tuple[slice, Floats]]:
        """The kernel `between` them, for one run of `a`'s rows after another."""
        runs = distances_in_runs(a, b) if self.name == "radial" else products_in_runs(a, b)
        return ((run, self.of(sums)) for run, sums in runs)

    def column_sums(self, a: Matrix, b: Matrix) -> Floats:
        """The squared distances or the products, (rows of `a`, rows of `b`).

        Either is a sum over the columns, so one column's part can be exchanged for another.
        """
        return squared_distances(a, b) if self.name == "radial" else _products(a, b)

    def of(self, values: Floats) -> Floats:
        """The kernel for these `column_sums`, which it overwrites."""
        if self.name == "radial":
            return np.asarray(decay(values, self.gamma))
        if self.name == "linear":
            return values
        values *= self.gamma
        values += self.coef0
        return np.tanh(values) if self.name == "sigmoid" else _power(values, self.degree)

    def refuse_overflow(self, largest: np.float64) -> None:
        """Raise if the kernel is too large for a row whose squared length is `largest`."""
        with np.errstate(over="ignore", invalid="ignore"):
            if self.name == "polynomial":
                largest = (self.gamma * largest + abs(self.coef0)) ** self.degree
        if not largest <= MAX_KERNEL_VALUE:
            polynomial = ", or lower `degree` or `gamma`" if self.name == "polynomial" else ""
            raise ValueError(
                f"The {self.name} kernel overflows on these data (the limit is "
                f"{MAX_KERNEL_VALUE:g}). Scale the columns{polynomial}."
            )


def squared_distances(a: Matrix, b: Matrix) -> Any:
    """From each row of `a` to each row of `b`, as |a|^2 - 2 a'b + |b|^2.

    Moving the origin among the rows keeps the digits that the subtraction would cancel.
    """
    if sparse.issparse(a) or sparse.issparse(b):
        origin = offsets(b)
        a, b = moved(a, origin), moved(b, origin)
        values = _products(a, b)
        values *= -2
        values += squared_lengths(a)[:, None]
        values += squared_lengths(b)
    else:
        values = np.matmul(*_distance_factors(a, b))
    return np.abs(values, out=values)  # rounding can pass 0


def distances_in_runs(
    a: Matrix, b: Matrix, are_centered: bool = False
) -> Iterator[tuple[slice, Any]]:
    """`squared_distances` for runs of `a` that fit the processor's cache. Some round below 0."""
    if sparse.issparse(a) or sparse.issparse(b):
        return ((run, squared_distances(a[run], b)) for run in _cached_runs(a, b))
    left, right = _distance_factors(a, b, are_centered)
    return products_in_runs(left, right.T)


def products_in_runs(a: Matrix, b: Matrix) -> Iterator[tuple[slice, Any]]:
    return ((run, _products(a[run], b)) for run in _cached_runs(a, b))


def _cached_runs(a: Matrix, b: Matrix) -> list[slice]:
    return blocks(a.shape[0], b.shape[0], cached=True)


def _distance_factors(a: Matrix, b: Matrix, are_centered: bool = False) -> tuple[Matrix, Matrix]:
    """Two matrices whose product has the squared distances between dense rows."""
    if not are_centered:
        a, b = a - b[:1], b - b[:1]
    left = np.column_stack([a, squared_lengths(a), np.ones(len(a), a.dtype)])
    right = np.column_stack([-2 * b, np.ones(len(b), b.dtype), squared_lengths(b)])
    return left, right.T


def offsets(x: Matrix) -> Floats:
    """The first row, in the columns that lie far from 0 for their range; 0 in the others."""
    origin = dense(x[:1]).sum(axis=0)
    columns = np.flatnonzero(origin)
    if len(columns):
        low, high = ends_of(x[:, columns])
        origin[columns] *= np.abs(origin[columns]) > _FAR * (high - low)
    return np.asarray(origin)


def moved(x: Matrix, origin: Floats) -> Matrix:
    """`x` less `origin`. Sparse rows stay sparse."""
    if not origin.any():
        return x
    if not sparse.issparse(x):
        return x - origin
    return x - sparse.csr_array(np.ones((x.shape[0], 1))) @ sparse.csr_array(origin[None])


def _products(a: Matrix, b: Matrix) -> Floats:
    return np.asarray(dense(a @ b.T))


def _power(base: Floats, exponent: int) -> Floats:
    """By squaring, which is many times faster than NumPy's general power."""
    if exponent <= 1:
        return base**exponent
    even = _power(base * base, exponent // 2)
    return even * base if exponent % 2 else even
