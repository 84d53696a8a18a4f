"""Distances learned from the labels: directions count by how fast the class changes along them.

This is the recursive feature machine of Radhakrishnan et al. (Science, 2024), for two rounds.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from ..arrays import Floats, Ints, Singles
from ..svm.kernels import decay, squared_distances
from .labels import Labels
from .ridge import fit_ridge

Stretch: TypeAlias = Callable[[Singles], Singles]

_NOISE = 0.3
_MOST_MIXED = 70  # columns
_GENTLE, _SHARP, _MIXED = 0.2, 0.5, 0.15  # powers of the mean squared gradient


def laplace(a: Singles, b: Singles) -> Singles:
    return 3 * decay(np.sqrt(squared_distances(a, b)), 0.5)


def learn_stretches(
    x: Singles, labels: Labels, sample: Singles, variables: Ints, may_mix: bool
) -> Iterator[Stretch]:
    """Weights for the variables, gentle and then sharp; then, of few columns, any linear map.

    `x` has the labeled rows. Each stretch leaves the `sample` with a total variance of 1.
    """
    variances = np.einsum("ij,ij->j", sample, sample) / len(sample) + 1e-12

    def weighing(squares: Floats, power: float) -> Singles:
        pooled = np.bincount(variables, squares)
        weights = (pooled / (pooled.mean() + 1e-300) + 0.01).clip(1e-9)[variables] ** power
        return np.asarray(weights / np.sqrt(weights**2 @ variances), dtype=np.float32)

    def mixing(products: Floats) -> Singles:
        values, axes = np.linalg.eigh(products)
        mix = axes * (values.clip(0) / (abs(values.mean()) + 1e-300) + 0.03) ** _MIXED
        mix = mix.astype(np.float32)
        return np.asarray(mix / np.sqrt(((sample @ mix) ** 2).sum(axis=1).mean() + 1e-12))

    first = _gradient_form(x, labels) @ x
    weights = weighing((x * first).sum(axis=0), _GENTLE)
    squares = (x * (_gradient_form(x * weights, labels) @ x)).sum(axis=0) * weights**4
    yield weighing(squares, _GENTLE).__mul__
    yield weighing(squares, _SHARP).__mul__
    if may_mix and x.shape[1] <= _MOST_MIXED:
        mix = mixing(x.T @ first)
        back = x @ mix @ mix.T
        yield mixing(back.T @ _gradient_form(x @ mix, labels) @ back).__rmatmul__


def _gradient_form(x: Singles, labels: Labels) -> Floats:
    """M, such that x' M x sums the outer products of a ridge's gradients at the rows of `x`.

    The gradient at row i is the sum of pull[i, j] * duals[j] * (x[i] - x[j]). Summing over the
    classes first makes the cost independent of their number.
    """
    distances = np.sqrt(squared_distances(x, x))
    kernel = 3 * decay(distances.copy(), 0.5)
    duals = fit_ridge(kernel, labels, [_NOISE]).duals
    pull = np.divide(kernel / 2, distances, out=np.zeros(kernel.shape), where=distances > 3e-3)
    own = pull @ duals
    cross = pull * (own @ duals.T)
    form = (pull.T @ pull) * (duals @ duals.T) - cross - cross.T
    return np.asarray(form + np.diag((own**2).sum(axis=1)))
