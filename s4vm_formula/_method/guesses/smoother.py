"""Ridge regression on many rows and few features, with each row's fit when it is left out.

`committee/ridge.py` works in the space of a few labels. This works in that of the features, so its
time is linear in the rows: Hastie et al., "The Elements of Statistical Learning", Eqs. 3.47, 7.64.
"""

from typing import NamedTuple

import numpy as np

from ..._base.arrays import Floats, Singles


class LinearFit(NamedTuple):
    planes: Singles  # (features, targets)
    left_out: Singles  # (rows, targets)


class Smoother:
    """One decomposition of the `features` (rows, features) serves all targets and penalties."""

    def __init__(self, features: Singles | Floats) -> None:
        features = features.astype(np.float32, copy=False)
        variances, self._axes = np.linalg.eigh(features.T @ features)
        self._variances = variances.clip(0)
        self._components = features @ self._axes
        self._squares = self._components**2

    def fit(self, targets: Singles | Floats, noise: float) -> LinearFit:
        targets, shrinkage = targets.astype(np.float32), 1 / (self._variances + np.float32(noise))
        slopes = self._components.T @ targets * shrinkage[:, None]
        leverage = np.minimum(self._squares @ shrinkage, np.float32(0.999))
        residuals = (targets - self._components @ slopes) / (1 - leverage[:, None])
        return LinearFit(self._axes @ slopes, targets - residuals)
