"""Predictions for rows in which a few columns are shuffled, at a cost that the others do not raise.

A kernel reads a sum over the columns, so a shuffle only swaps those columns' part of it.
"""

import numpy as np
from scipy import sparse

from ..._core.arrays import Floats, Ints, Matrix, dense
from ..._core.blocks import blocks
from ..._core.svm.machine import vote
from ..._fitting.fit import Fit

_DWARFS = 1e6  # a part so many times the rest would leave the rest few digits
_FEW_COLUMNS = 64


class Shuffler:
    def __init__(self, fit: Fit, x: Matrix) -> None:
        self._fit, self.predicted = fit, fit.predict(x)
        sides = fit.x_scaling.apply(x), fit.svm.support_vectors
        self._x, self._vectors = (own.tocsc() if sparse.issparse(own) else own for own in sides)
        self._sums = self._part(slice(None), slice(None)) if len(fit.svm.index) else None

    def predict(self, columns: Ints, orders: Ints) -> Floats:
        """A row of predictions for each order of the rows in `columns`."""
        answers, svm = np.tile(self.predicted, (len(orders), 1)), self._fit.svm
        if self._sums is None:
            return answers
        with np.errstate(all="ignore"):
            part = self._part(slice(None), columns)
            rest = self._sums - part
            if len(far := np.flatnonzero(~(abs(part[:, 0]) <= _DWARFS * abs(rest[:, 0])))):
                rest[far] = self._part(far, np.delete(np.arange(self._x.shape[1]), columns))
            for rows in blocks(len(rest), max(rest.shape[1], len(svm.rho)), cached=True):
                for answer, order in zip(answers, orders, strict=True):
                    sums = part[order[rows]]
                    sums += rest[rows]
                    answer[rows] = self._answer(svm.weigh(svm.kernel.of(sums)) - svm.rho)
        return answers

    def _part(self, rows: Ints | slice, columns: Ints | slice) -> Floats:
        sides = self._x[:, columns][rows], self._vectors[:, columns]
        is_narrow = sides[0].shape[1] <= _FEW_COLUMNS
        with np.errstate(all="ignore"):
            return self._fit.svm.kernel.column_sums(*(map(dense, sides) if is_narrow else sides))

    def _answer(self, values: Floats) -> Floats:
        labels, y_scaling = self._fit.svm.labels, self._fit.y_scaling
        if len(labels):
            return labels[vote(values, len(labels))].astype(float)
        return y_scaling.undo(values[:, 0]) if y_scaling else (values[:, 0] > 0).astype(float)
