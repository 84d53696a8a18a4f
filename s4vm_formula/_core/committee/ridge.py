"""Kernel ridge regression on the labeled rows' classes, whose leave-one-out fit is closed form."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Singles

NOISES = np.array([0.03, 0.15, 0.6, 2])


@dataclass(frozen=True, eq=False)
class Ridge:
    """A row's noise is divided by its weight. The `weights` have a mean of 1."""

    classes: Ints
    weights: Floats

    @cached_property
    def targets(self) -> Floats:
        return np.eye(self.classes.max() + 1)[self.classes]

    @cached_property
    def shares(self) -> Floats:
        return np.asarray(self.weights @ self.targets / self.weights.sum())

    def left_out_residuals(self, kernel: Singles) -> Floats:
        """For each of `NOISES`: rows by classes."""
        root = np.sqrt(self.weights)[:, None]
        values, vectors = np.linalg.eigh((kernel * root * root.T).astype(np.float32))
        inverse = 1 / (np.maximum(values, 0) + NOISES[:, None])
        projected = vectors.T @ (root * (self.targets - self.shares))
        duals = vectors @ (inverse[:, :, None] * projected)
        return np.asarray(duals / (inverse @ (vectors**2).T)[:, :, None] / root)

    def errors(self, residuals: Floats) -> Floats:
        """The mean squared residual, as a share of that of a constant."""
        constant = ((self.targets - self.shares) ** 2).sum(axis=-1) @ self.weights
        return np.asarray((residuals**2).sum(axis=-1) @ self.weights / max(constant, 1e-30))
