"""Scaling of columns, learned from labeled and unlabeled rows together."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..._base.arrays import NO_ROWS, Flags, Floats, Ints, Matrix, ends_of, varies
from ..._base.blocks import blocks


@dataclass(frozen=True, eq=False)
class Scaling:
    """A column becomes (x - center) / spread. Those not `scaled` have center 0 and spread 1."""

    scaled: Flags
    center: Floats
    spread: Floats

    def apply(self, x: Matrix) -> Matrix:
        if not self.scaled.any():
            return x
        if self.keeps_sparse(x):
            ones = sparse.csr_array(np.ones((x.shape[0], 1)))
            scaled = x - ones @ sparse.csr_array(self.center[None])
            scaled.data /= self.spread[scaled.indices]
            return scaled
        with np.errstate(over="ignore"):
            scaled = np.asarray(x - self.center)
            scaled /= self.spread
        return scaled

    def keeps_sparse(self, x: Matrix) -> bool:
        """Whether `x` is sparse, and under half of its columns are filled in by centering."""
        return bool(sparse.issparse(x) and 2 * np.count_nonzero(self.center) < len(self.center))

    def among(self, columns: Flags) -> "Scaling":
        """For a wider matrix, in which this scales the flagged `columns` and no others."""
        wider = Scaling(columns.copy(), np.zeros(len(columns)), np.ones(len(columns)))
        wider.scaled[columns] = self.scaled
        wider.center[columns] = self.center
        wider.spread[columns] = self.spread
        return wider

    def undo(self, x: Floats) -> Floats:
        return x * self.spread + self.center


def learn_scaling(x: Matrix, wanted: Flags, to_range: bool, left_out: Ints = NO_ROWS) -> Scaling:
    """Scale the `wanted` columns that are not constant, judging by all rows but the `left_out`.

    They get a mean of 0 and a variance of 1, or if `to_range` a range of 1.
    """
    if not wanted.any():
        return Scaling(wanted, np.zeros(len(wanted)), np.ones(len(wanted)))

    def pieces() -> Iterator[Matrix]:
        """Many rows are never copied whole."""
        for rows in (
            [slice(0, None)] if sparse.issparse(x) else blocks(x.shape[0], x.shape[1], cached=True)
        ):
            piece = x[rows]
            if len(left_out):
                piece = piece[~np.isin(rows.start + np.arange(piece.shape[0]), left_out)]
            if piece.shape[0]:
                yield piece

    ends = [end for piece in pieces() for end in ends_of(piece)]
    low, high = np.min(ends, axis=0), np.max(ends, axis=0)
    with np.errstate(over="ignore"):
        center, spread = low * (not sparse.issparse(x)), high - low
    if not np.isfinite(spread[wanted]).all():
        raise ValueError("A column's values are too far apart to scale: the limit is 1e308.")
    scaled = wanted & varies(low, high)
    if not to_range and scaled.any():
        center, spread = _mean_and_deviation(pieces, x.shape[0] - len(left_out), low, high)
    return Scaling(scaled, np.where(scaled, center, 0.0), np.where(scaled, spread, 1.0))


def _mean_and_deviation(
    pieces: Callable[[], Iterator[Floats]], n_rows: int, low: Floats, high: Floats
) -> tuple[Floats, Floats]:
    """Of each column, in two passes over the `pieces`. `low` and `high` are its ends."""
    # Dividing by a power of two is exact, and keeps the squares of huge values finite.
    unit = np.ldexp(0.5, np.frexp(np.maximum(-low, high))[1])
    origin = low / unit  # or a large offset would swallow small steps in the sum
    mean = origin + sum((piece / unit - origin).sum(axis=0) for piece in pieces()) / n_rows
    centered = (piece / unit - mean for piece in pieces())
    squares = sum(np.einsum("ij,ij->j", piece, piece) for piece in centered)
    return mean * unit, np.sqrt(squares / (n_rows - 1)) * unit
