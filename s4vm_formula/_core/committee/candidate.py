"""A candidate kernel: linear or radial, on some view of the rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from ..arrays import Ints, Matrix, Singles, spaced

LANDMARKS = 192  # rows that stand for all in a mean
_LEAST_EXPONENT = -40  # below it, products become subnormal, which processors handle very slowly


@dataclass(frozen=True, eq=False)
class View:
    """Features of the rows, whose mean squared distance from their center is 1."""

    features: Matrix
    norms: Singles  # squared

    @classmethod
    def of(cls, features: Matrix) -> "View":
        center = np.asarray(features.mean(axis=0)).ravel()
        if not sparse.issparse(features):
            features, center = features - center, 0 * center
        norms = row_norms(features, squared=True)
        variance = max(float(norms.mean() - center @ center), 1e-30)
        features = (features * variance**-0.5).astype(np.float32, copy=False)
        return cls(features, (norms / variance).astype(np.float32))

    def products(self, rows: Ints | slice, columns: Ints | slice) -> Singles:
        left, right = self.features[rows], self.features[columns]
        return np.asarray(safe_sparse_dot(left, right.T, dense_output=True))

    def kernel(
        self, width: float, products: Singles, rows: Ints | slice, columns: Ints | slice
    ) -> Singles:
        """Radial, with gamma at `width` over the mean squared distance, or linear for 0."""
        if not width:
            return products
        values = products * np.float32(width)
        values -= self.norms[rows, None] * np.float32(width / 2)
        values -= self.norms[columns] * np.float32(width / 2)
        return np.asarray(np.exp(np.clip(values, _LEAST_EXPONENT, 0, out=values), out=values))


@dataclass(frozen=True, eq=False)
class Candidate:
    """Centered, and scaled to a mean diagonal of 1, so that candidates can be added up."""

    name: str
    view: View
    width: float = 0

    def raw(self, rows: Ints | slice, columns: Ints | slice) -> Singles:
        return self.view.kernel(self.width, self.view.products(rows, columns), rows, columns)

    def between(self, rows: Ints, columns: Ints) -> Singles:
        if not (self.width or sparse.issparse(self.view.features)):
            return self.raw(rows, columns)
        landmarks = spaced(len(self.view.norms), LANDMARKS)
        left = self.raw(rows, landmarks).mean(axis=1)
        right = left if rows is columns else self.raw(columns, landmarks).mean(axis=1)
        centered = self.raw(rows, columns) - left[:, None] - right + self._mean
        return np.asarray(centered * self.factor)

    @cached_property
    def factor(self) -> np.float32:
        return np.float32(1 / max(1 - float(self._mean), 1e-3) if self.width else 1)

    @cached_property
    def _mean(self) -> np.float32:
        landmarks = spaced(len(self.view.norms), LANDMARKS)
        return np.float32(self.raw(landmarks, landmarks).mean())
