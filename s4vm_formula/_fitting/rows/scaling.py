"""Scaling of columns, learned from labeled and unlabeled rows together."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..._core.arrays import NO_ROWS, Flags, Floats, Ints, Matrix
from ..._core.blocks import blocks

_NOISE, _SINGLE_NOISE = 16 * np.finfo(np.float64).eps, 4 * np.finfo(np.float32).eps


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
        return bool(sparse.issparse(x) and 2 * np.count_nonzero(self.center) < len(self.center))

    def among(self, own: Flags) -> "Scaling":
        """For a matrix in which these are the `own` columns, and the others stay as they are."""
        wider = Scaling(own.copy(), np.zeros(len(own)), np.ones(len(own)))
        wider.scaled[own], wider.center[own] = self.scaled, self.center
        wider.spread[own] = self.spread
        return wider

    def undo(self, x: Floats) -> Floats:
        return x * self.spread + self.center


def learn_scaling(x: Matrix, wanted: Flags, to_range: bool, left_out: Ints = NO_ROWS) -> Scaling:
    """Scale the `wanted` columns that are not constant."""
    if not wanted.any():
        return Scaling(wanted, np.zeros(len(wanted)), np.ones(len(wanted)))

    def pieces() -> Iterator[Matrix]:
        """Many rows are never copied whole."""
        for rows in [slice(0, None)] if sparse.issparse(x) else blocks(*x.shape):
            piece = x[rows]
            if len(left_out):
                piece = piece[~np.isin(rows.start + np.arange(piece.shape[0]), left_out)]
            if piece.shape[0]:
                yield piece

    ends = [end for piece in pieces() for end in (piece.min(axis=0), piece.max(axis=0))]
    ends = [end.toarray().ravel() if sparse.issparse(end) else end for end in ends]
    low, high = np.min(ends, axis=0), np.max(ends, axis=0)
    with np.errstate(over="ignore"):
        center, spread = low * (not sparse.issparse(x)), high - low
    if not np.isfinite(spread[wanted]).all():
        raise ValueError("A column's values are too far apart to scale: the limit is 1e308.")
    scaled = wanted & varies(low, high)
    if not to_range and scaled.any():
        center, spread = _mean_and_deviation(pieces, x.shape[0] - len(left_out), low, high)
    return Scaling(scaled, np.where(scaled, center, 0.0), np.where(scaled, spread, 1.0))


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


def _mean_and_deviation(
    pieces: Callable[[], Iterator[Floats]], n_rows: int, low: Floats, high: Floats
) -> tuple[Floats, Floats]:
    # Dividing by a power of two is exact, and keeps the squares of huge values finite.
    unit = np.ldexp(0.5, np.frexp(np.maximum(-low, high))[1])
    origin = low / unit  # or a large offset would swallow small steps in the sum
    mean = origin + sum((piece / unit - origin).sum(axis=0) for piece in pieces()) / n_rows
    centered = (piece / unit - mean for piece in pieces())
    squares = sum(np.einsum("ij,ij->j", piece, piece) for piece in centered)
    return mean * unit, np.sqrt(squares / (n_rows - 1)) * unit
