"""Scaling of columns, learned from labeled and unlabeled rows together."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .._core.arrays import Flags, Floats, Matrix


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


def learn_scaling(x: Matrix, wanted: Flags, to_range: bool) -> Scaling:
    """Scale the `wanted` columns that are not constant."""
    if not wanted.any():
        return Scaling(wanted, np.zeros(len(wanted)), np.ones(len(wanted)))
    low, high = x.min(axis=0), x.max(axis=0)
    if sparse.issparse(x):
        low, high = low.toarray().ravel(), high.toarray().ravel()
    with np.errstate(over="ignore"):
        center, spread = low * (not sparse.issparse(x)), high - low
    if not np.isfinite(spread[wanted]).all():
        raise ValueError("A column's values are too far apart to scale: the limit is 1e308.")
    scaled = wanted & (high > low)
    if not to_range and scaled.any():
        center, spread = _mean_and_deviation(x, np.maximum(-low, high))
    return Scaling(scaled, np.where(scaled, center, 0.0), np.where(scaled, spread, 1.0))


def _mean_and_deviation(x: Floats, magnitude: Floats) -> tuple[Floats, Floats]:
    # Dividing by a power of two is exact, and keeps the squares of huge values finite.
    unit = np.ldexp(0.5, np.frexp(magnitude)[1])
    x = x / unit
    mean = x.mean(axis=0)
    x -= mean
    return mean * unit, np.sqrt(np.einsum("ij,ij->j", x, x) / (len(x) - 1)) * unit
