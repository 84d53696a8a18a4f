"""The truncated SVD of a sparse matrix, by the subspace iteration of Halko et al. (2011).

scikit-learn's works on one core, and factors a matrix with a row for each term in every round.
Here the products are shared among the cores, and only small matrices are factored.
"""

import numpy as np

from ..._base.arrays import Floats, Matrix, Singles
from ..._base.workers import start_workers

_ROUNDS = 4
_SPARE_VECTORS = 10
_ROUNDING = 1e-12  # of single precision, as a share of the largest squared length


def right_vectors(x: Matrix, n: int, n_jobs: int | None) -> tuple[Floats, Singles]:
    """The `n` largest singular values, or all that are not 0, and their vectors (columns, `n`)."""
    start = np.random.RandomState(0).normal(size=(x.shape[0], n + _SPARE_VECTORS))
    with start_workers(n_jobs, progress=False) as workers:

        def times(matrix: Matrix, vectors: Singles) -> Singles:
            parts = np.array_split(vectors, min(workers.n_jobs, vectors.shape[1]), axis=1)
            return np.hstack(workers.map(matrix.dot, parts, ""))

        left = start.astype(np.float32)
        for _ in range(_ROUNDS):
            left = times(x, times(x.T, left))
            left = left @ _orthonormalizer(left)
        right = times(x.T, left)
        to_basis = _orthonormalizer(right)
        squares, rotation = _principal_axes(times(x, right) @ to_basis)
        return np.sqrt(squares[:n]), right @ (to_basis @ rotation[:, :n]).astype(np.float32)


def _orthonormalizer(vectors: Singles) -> Singles:
    """What to multiply the columns by, for an orthonormal basis of their span."""
    squares, axes = _principal_axes(vectors)
    return np.asarray(axes / np.sqrt(squares), dtype=np.float32)


def _principal_axes(vectors: Singles) -> tuple[Floats, Floats]:
    """The squared singular values, the largest first, and their right vectors."""
    doubles = vectors.astype(np.float64)
    squares, axes = np.linalg.eigh(doubles.T @ doubles)
    order = np.flatnonzero(squares > _ROUNDING * squares[-1])[::-1]
    return squares[order], axes[:, order]
