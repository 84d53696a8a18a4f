"""The labeled rows that are most like a row, by the distances that the predictor uses."""

import numpy as np

from ..._base.arrays import Floats, Matrix, sampled
from ..._base.blocks import blocks
from ..._fitting.fit import Fit
from ..._fitting.rows.dataset import Dataset
from ..._method.svm.kernels import squared_distances
from .search import Strongest

_USUAL_ROWS = 500


def most_alike(fit: Fit, x: Matrix, known: Dataset, n: int) -> Strongest:
    """For each row of `x`, up to `n` labeled rows of `known`, with their likeness.

    That is 1 less their squared distance as a share of the usual one between two rows. So it is 1
    for a copy, and for texts about their cosine. A row that is no nearer than usual is left out.
    """
    if not (len(labeled := known.labeled) and x.shape[0]):
        return [[] for _ in range(x.shape[0])]
    points = _points(fit, x)
    sample = _points(fit, known.x[sampled(len(known.y), _USUAL_ROWS)])
    usual = float(np.median(squared_distances(sample, sample).mean(axis=1))) or 1.0

    rows = np.empty((x.shape[0], 0), dtype=np.intp)
    likeness: Floats = np.empty(rows.shape)
    for some in blocks(len(labeled), max(x.shape)):
        squared = squared_distances(points, _points(fit, known.x[labeled[some]]))
        likeness = np.hstack([likeness, (1 - squared / usual).round(9)])
        rows = np.hstack([rows, np.broadcast_to(labeled[some], squared.shape)])
        best = np.argsort(-likeness, axis=1, kind="stable")[:, :n]
        rows, likeness = np.take_along_axis(rows, best, 1), np.take_along_axis(likeness, best, 1)
    return [
        [(row, value) for row, value in zip(*pair, strict=True) if value > 0]
        for pair in zip(rows.tolist(), likeness.tolist(), strict=True)
    ]


def _points(fit: Fit, x: Matrix) -> Matrix:
    return fit.predictor.points_of(fit.x_scaling.apply(x))
