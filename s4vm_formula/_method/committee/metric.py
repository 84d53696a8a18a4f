"""Distances learned from the labels: directions count by how fast the class changes along them.

This is the recursive feature machine of Radhakrishnan et al. (Science, 2024), for two rounds.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from ..._base.arrays import Floats, Ints, Matrix, Singles
from .. import constants
from ..svm.kernels import squared_distances
from .kernels import laplace_of
from .labeled import LabeledSet
from .ridge import fit_duals

# A linear map of features, after which the plain distance is the learned one.
Metric: TypeAlias = Callable[[Singles], Singles]

_SAME_POINT = 3e-3  # the Laplace kernel has no gradient at a distance of 0


@dataclass(frozen=True, eq=False)
class _Mixing:
    """A `matrix` on the `mixed` features, and `weights` on the others."""

    mixed: Ints
    weights: Singles
    matrix: Singles

    def __call__(self, x: Singles) -> Singles:
        if len(self.mixed) == x.shape[1]:
            return x @ self.matrix
        mapped = x * self.weights
        mapped[:, self.mixed] = x[:, self.mixed] @ self.matrix
        return mapped


def learn_metrics(
    x: Singles, labeled: LabeledSet, typical: Singles, variable_of: Ints, may_mix: bool
) -> Iterator[Metric]:
    """Weights for the variables, gentle and then sharp; then, if it `may_mix`, a linear map.

    `x` has the labeled rows' centered features. Each metric leaves the `typical` rows with a
    total variance of 1. Features of one variable get one weight.
    """
    variances = np.einsum("ij,ij->j", typical, typical) / len(typical) + 1e-12

    def weights_for(squared_gradients: Floats, power: float) -> Singles:
        pooled = np.bincount(variable_of, squared_gradients)
        relative = (pooled / (pooled.mean() + 1e-300) + constants.WEIGHING_FLOOR).clip(1e-9)
        weights = relative[variable_of] ** power
        return np.asarray(weights / np.sqrt(weights**2 @ variances), dtype=np.float32)

    first_round = _ridge_gradient_form(x, labeled) @ x
    weights = weights_for((x * first_round).sum(axis=0), constants.GENTLE_POWER)
    second_round = _ridge_gradient_form(x * weights, labeled) @ x
    squared_gradients = (x * second_round).sum(axis=0) * weights**4  # by the chain rule
    yield weights_for(squared_gradients, constants.GENTLE_POWER).__mul__
    yield weights_for(squared_gradients, constants.SHARP_POWER).__mul__

    if not may_mix:
        return
    # Of many features, the steepest are mixed, and the others only weighted.
    steepest = np.sort(
        np.argsort(-squared_gradients, kind="stable")[: constants.MOST_MIXED_COLUMNS]
    )

    def mixing_for(features: Singles, products: Floats) -> _Mixing:
        """`features.T @ products` sums the gradients' outer products."""
        squared = np.einsum("ij,ij->j", features, products)
        values, axes = np.linalg.eigh(features[:, steepest].T @ products[:, steepest])

        def stretch(slopes: Floats) -> Floats:
            relative = slopes.clip(0) / (abs(squared.mean()) + 1e-300) + constants.MIXING_FLOOR
            return np.asarray(relative**constants.MIXING_POWER)

        parts = [part.astype(np.float32) for part in (stretch(squared), axes * stretch(values))]
        variance = (_Mixing(steepest, *parts)(typical) ** 2).sum(axis=1).mean()
        return _Mixing(steepest, *(part / np.sqrt(variance + 1e-12) for part in parts))

    mixing = mixing_for(x, first_round)
    mapped_back = replace(mixing, matrix=mixing.matrix.T)(mixing(x))  # by the chain rule
    form = _ridge_gradient_form(mixing(x), labeled)
    yield mixing_for(mapped_back, form @ mapped_back)


def _ridge_gradient_form(x: Singles, labeled: LabeledSet) -> Floats:
    distances = np.sqrt(squared_distances(x, x))
    gram = laplace_of(distances.copy())
    duals = fit_duals(gram, labeled, constants.QUICK_NOISE)
    return gradient_form(distances, gram * constants.LAPLACE_RATE, duals)


def gradient_form(distances: Matrix, slopes: Matrix, duals: Floats) -> Floats:
    """M (rows, rows), such that x' M x sums the outer products of a ridge's gradients at rows x.

    Its kernel falls at these `slopes` with the rows' `distances`. The gradient at row i is the sum
    of pull[i, j] * duals[j] * (x[i] - x[j]). Summing over the classes first makes the cost
    independent of their number.
    """
    pull = slopes / np.where(distances > _SAME_POINT, distances, np.inf)
    duals = duals.astype(pull.dtype)
    total_pull = pull @ duals
    form = pull.T @ pull
    form *= duals @ duals.T
    pull *= total_pull @ duals.T
    form -= pull
    form -= pull.T
    form[np.diag_indices(len(form))] += (total_pull**2).sum(axis=1)
    return np.asarray(form, dtype=np.float64)
