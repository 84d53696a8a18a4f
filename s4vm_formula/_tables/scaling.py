"""Scaling of columns, learned from labeled and unlabeled rows together."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .._core.arrays import NO_ROWS, Flags, Floats, Ints, Matrix

_PIECE_CELLS = 2**20


@dataclass(frozen=True, eq=False)
class Scaling:
    """A column becomes (x - center) / spread. Those not `scaled` have center 0 and spread 1."""

    scaled: Flags
    center: Floats
    spread: Floats

    def apply(self, x: Matrix) -> Matrix:
        if not self.scaled.any():
            return x
        if sparse.issparse(x) and not self.center.any():
            scaled = x.copy()
            scaled.data /= self.spread[scaled.indices]
            return scaled
        with np.errstate(over="ignore"):
            scaled = np.asarray(x - self.center)
            scaled /= self.spread
        return scaled

    def undo(self, x: Floats) -> Floats:
        return x * self.spread + self.center


def columns_to_scale(x: Matrix, scale: bool | str | tuple[bool, ...], scalable: Flags) -> Flags:
    """As in e1071, a sparse matrix is not standardized: centering would make it dense."""
    if isinstance(scale, tuple) and len(scale) not in (1, len(scalable)):
        raise ValueError(
            f"`scale` must have one flag for each of the {len(scalable)} columns, not {len(scale)}."
        )
    if scale == "range":
        return scalable
    return np.asarray(scalable & np.array(scale) & (not sparse.issparse(x)))


def learn_scaling(x: Matrix, wanted: Flags, to_range: bool, left_out: Ints = NO_ROWS) -> Scaling:
    """Scale the `wanted` columns that are not constant."""
    if not wanted.any():
        return Scaling(wanted, np.zeros(len(wanted)), np.ones(len(wanted)))

    def pieces() -> Iterator[Matrix]:
        """Many rows are never copied whole."""
        step = x.shape[0] if sparse.issparse(x) else max(_PIECE_CELLS // x.shape[1], 1)
        for start in range(0, x.shape[0], step):
            piece = x[start : start + step]
            if len(left_out):
                piece = piece[~np.isin(start + np.arange(piece.shape[0]), left_out)]
            if piece.shape[0]:
                yield piece

    ends = [end for piece in pieces() for end in (piece.min(axis=0), piece.max(axis=0))]
    ends = [end.toarray().ravel() if sparse.issparse(end) else end for end in ends]
    low, high = np.min(ends, axis=0), np.max(ends, axis=0)
    with np.errstate(over="ignore"):
        center, spread = low * (not sparse.issparse(x)), high - low
    if not np.isfinite(spread[wanted]).all():
        raise ValueError("A column's values are too far apart to scale: the limit is 1e308.")
    scaled = wanted & (high > low)
    if not to_range and scaled.any():
        center, spread = _mean_and_deviation(
            pieces, x.shape[0] - len(left_out), np.maximum(-low, high)
        )
    return Scaling(scaled, np.where(scaled, center, 0.0), np.where(scaled, spread, 1.0))


def _mean_and_deviation(
    pieces: Callable[[], Iterator[Floats]], n_rows: int, magnitude: Floats
) -> tuple[Floats, Floats]:
    # Dividing by a power of two is exact, and keeps the squares of huge values finite.
    unit = np.ldexp(0.5, np.frexp(magnitude)[1])
    mean = sum((piece / unit).sum(axis=0) for piece in pieces()) / n_rows
    centered = (piece / unit - mean for piece in pieces())
    squares = sum(np.einsum("ij,ij->j", piece, piece) for piece in centered)
    return mean * unit, np.sqrt(squares / (n_rows - 1)) * unit
