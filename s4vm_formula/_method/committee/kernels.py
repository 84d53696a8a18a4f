"""Kernels on views, and the functions of two sets of rows that they are made of."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import safe_sparse_dot

from ..._base.arrays import Floats, Ints, Matrix, Singles, sampled
from ..._base.blocks import blocks
from ..._base.compiled import compiled
from ..._base.decay import decay
from .. import constants
from ..svm.kernels import Kernel, moved, offsets, squared_distances
from .views import Block, View, scaled

# From features (m, d) and (n, d) to the kernel (m, n).
KernelFunction: TypeAlias = Callable[[Matrix, Matrix], Any]


@dataclass(frozen=True, eq=False)
class ViewKernel:
    """`factor` times a `function` of two rows' features. With no function, that is their product.

    Every expert's kernel has a variance of about 1, so that one set of noises suits them all. The
    variance is the mean of its diagonal, less the mean of all its entries. For a linear kernel,
    write `ViewKernel(normalized(view, sample))`. For any other, use `with_unit_variance`.
    """

    view: View
    function: KernelFunction | None = None
    factor: float = 1.0

    def between(self, sample: Block, rows: Ints, columns: Ints) -> Singles:
        """The kernel (rows, columns), where both are positions in the sample."""
        a = sample[self.view][rows]
        b = a if columns is rows else sample[self.view][columns]  # then NumPy does half the product
        values = a @ b.T if self.function is None else self.function(a, b)
        values *= self.factor
        return np.asarray(values, dtype=np.float32)

    def expansion(self, sample: Block, rows: Ints, weights: Floats) -> View:
        """For any row, its kernel with these `rows` of the sample times `weights` (rows, k)."""
        basis, function = sample[self.view][rows], self.function
        coefficients = (weights * self.factor).astype(np.float32)
        if function is None:
            planes = basis.T @ coefficients
            return lambda block: block[self.view] @ planes

        def expanded(block: Block) -> Singles:
            features = block[self.view]
            runs = blocks(features.shape[0], len(rows), cached=True)
            return np.vstack([function(features[run], basis) @ coefficients for run in runs])

        return expanded


Mixture: TypeAlias = list[tuple[float, ViewKernel]]  # a weighted sum of kernels


def with_unit_variance(view: View, function: KernelFunction, sample: Block) -> ViewKernel:
    """The kernel, scaled to a variance of 1 on some rows of the sample."""
    some = _landmarks(view, sample)
    values = function(some, some)
    size = float(abs(values.diagonal()).mean())
    return ViewKernel(view, function, 1 / max(size - float(values.mean()), 1e-4 * size, 1e-30))


def model_kernel(sample: Block, kernel: Kernel) -> ViewKernel:
    """The user's `kernel` on the scaled rows, moved where single precision keeps its digits."""
    x = sample[scaled]
    if kernel.name == "linear":
        origin = offsets(x)
        products = partial(_centered_products, moved(x, origin).mean(axis=0))
        return with_unit_variance(lambda block: moved(block[scaled], origin), products, sample)
    if kernel.name != "radial" or sparse.issparse(x):
        return with_unit_variance(scaled, kernel.between, sample)
    center, root_of_gamma = x.mean(axis=0), min(kernel.gamma, 1e30) ** 0.5

    def in_widths(block: Block) -> Any:
        return np.clip((block[scaled] - center) * root_of_gamma, -1e9, 1e9, dtype=np.float32)

    return radial_kernel(in_widths, 1, sample)


def radial_kernel(view: View, gamma: float, sample: Block) -> ViewKernel:
    return with_unit_variance(view, lambda a, b: _decay(squared_distances(a, b), gamma), sample)


def city_block_kernel(view: View, sample: Block) -> ViewKernel:
    """exp(-L1 distance / its mean)."""
    some = _landmarks(view, sample)
    rate = 1 / max(float(city_block_distances(some, some).mean()), 1e-9)
    return with_unit_variance(view, lambda a, b: _decay(city_block_distances(a, b), rate), sample)


def laplace(a: Singles, b: Singles) -> Singles:
    """Its variance is about 1 on a normalized view."""
    squared = squared_distances(a, b)
    return laplace_of(np.sqrt(squared, out=squared))


def laplace_of(distances: Singles) -> Singles:
    """It overwrites the `distances`."""
    values = _decay(distances, constants.LAPLACE_RATE)
    values *= constants.LAPLACE_HEIGHT
    return values


def _decay(distances: Singles, rate: float) -> Singles:
    return np.asarray(decay(distances.astype(np.float32, copy=False), rate))


def city_block_distances(a: Singles, b: Singles) -> Singles:
    """Many times as fast as SciPy's `cdist`."""
    distances = np.zeros((len(a), len(b)), dtype=np.float32)
    _add_differences(np.ascontiguousarray(a), np.ascontiguousarray(b.T), distances)
    return distances


@compiled
def _add_differences(rows: Singles, columns: Singles, totals: Singles) -> None:
    for i in range(len(rows)):
        for k in range(len(columns)):
            cell = rows[i, k]
            for j in range(columns.shape[1]):
                totals[i, j] += abs(cell - columns[k, j])


def _landmarks(view: View, sample: Block) -> Matrix:
    return sample[view][sampled(len(sample.rows), constants.N_LANDMARKS)]


def _centered_products(center: Floats, a: Matrix, b: Matrix) -> Any:
    """The products of the rows less their `center`, which sparse rows cannot have subtracted."""
    products = safe_sparse_dot(a, b.T, dense_output=True)
    return products - (a @ center)[:, None] - (b @ center - center @ center)
