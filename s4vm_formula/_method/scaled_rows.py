"""The rows as the method reads them, with the distances that several fits can share."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import numpy as np

from .._base.arrays import Flags, Ints, Matrix, Singles, sampled
from .._base.blocks import blocks, fill_symmetric
from .._base.variables import Variable, guess_columns, without_guesses
from .._base.workers import Workers
from .svm.kernels import Kernel, squared_distances

MAX_ROWS = 2**14  # the solver packs a row's number and its score into 32 bits
_LANES = 32  # the solver's vectorized loops have no slow tail at multiples of this
_MAX_ROWS_FOR_MEAN = 3000

Result = TypeVar("Result")


class ScaledRows:
    """Rows, scaled as they are taken, so that many need no second copy.

    `wild` rows are too far from the others to shape a fit. Fits that are handed the same ScaledRows
    compute its distances, and whatever is `remembered`, once. The columns of guesses read as zeros.
    """

    def __init__(
        self,
        x: Matrix,
        scalable: Flags,
        scale: Callable[[Matrix], Matrix],
        wild: Ints,
        variables: Sequence[Variable] = (),
    ) -> None:
        self.variables = variables
        self._x, self.scalable, self._scale, self.wild = x, scalable, scale, wild
        self.shape: tuple[int, int] = x.shape
        self._guesses = guess_columns(variables)
        self._distances: tuple[Ints, Singles] | None = None
        self._results: list[tuple[object, Any]] = []

    def __getitem__(self, rows: Ints | slice) -> Matrix:
        return self._scale(self.unscaled(rows))

    def unscaled(self, rows: Ints | slice) -> Matrix:
        return without_guesses(self._x[rows], self._guesses)

    def remembered(self, key: object, work: Callable[[], Result]) -> Result:
        """What `work` gives, or gave before for an equal `key`."""
        for known, result in self._results:
            if known == key:
                return cast(Result, result)
        self._results.append((key, new := work()))
        return new

    def mean_distance(self, rows: Ints, workers: Workers) -> float:
        """The paper's delta. Of many `rows`, a sample is measured."""
        rows = rows[sampled(len(rows), _MAX_ROWS_FOR_MEAN)]
        squared, n = self._squared_distances(rows, workers), len(rows)
        totals = workers.map(
            lambda block: np.sqrt(squared[block]).sum(), _row_blocks(n), "Distances"
        )
        return float(np.sum(totals, dtype=np.float64)) / max(n * (n - 1), 1)

    def kernel_matrix(self, kernel: Kernel, rows: Ints, workers: Workers) -> Singles:
        """Padded with idle rows. A linear kernel is off by terms that the bias absorbs."""
        n, matrix = len(rows), padded_square(len(rows))
        by_distance = kernel.name in ("linear", "radial")
        source = self._squared_distances(rows, workers) if by_distance else self[rows]

        def fill(block: slice) -> None:
            if kernel.name == "linear":
                np.multiply(source[block], -0.5, out=matrix[block])
            elif kernel.name == "radial":
                with np.errstate(over="ignore"):
                    matrix[block] = _radial(source[block], min(kernel.gamma, 1e30))
            else:
                matrix[block, :n] = kernel.between(source[block], source)

        workers.map(fill, _row_blocks(n), "Kernel")
        return matrix

    def _squared_distances(self, rows: Ints, workers: Workers) -> Singles:
        known = self._distances
        if known is not None and np.array_equal(known[0], rows):
            return known[1]
        x, n, matrix = self[rows], len(rows), padded_square(len(rows))

        def lower(block: slice) -> Matrix:
            return squared_distances(x[block], x[: block.stop])

        fill_symmetric(matrix, n, lower, workers, "Distances")
        np.fill_diagonal(matrix, 0)
        self._distances = rows, matrix
        return matrix


def _radial(squared: Singles, gamma: float) -> Singles:
    """The published search needs more digits than `decay` gives, but no slow subnormal numbers."""
    exponents = squared * np.float32(-gamma)
    return np.asarray(np.exp(exponents.clip(-40, 0, out=exponents), out=exponents))


def _row_blocks(n_rows: int) -> list[slice]:
    return blocks(n_rows, n_rows, cached=True)


def padded_square(n_rows: int) -> Singles:
    size = -(-n_rows // _LANES) * _LANES
    return np.zeros((size, size), dtype=np.float32)
