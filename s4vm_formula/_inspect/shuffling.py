"""A fit's predictions for rows in which some columns are shuffled."""

import numpy as np
from scipy import sparse

from .._base.arrays import Floats, Ints, Matrix, dense
from .._fitting.fit import Fit

_DWARFS = 1e6  # a part so many times the rest would leave the rest few digits
_FEW_COLUMNS = 64  # so few sparse columns are quicker when dense


class Shuffler:
    """`x` has unscaled rows, and `predicted` the fit's answers to them as they are."""

    def __init__(self, fit: Fit, x: Matrix) -> None:
        self._fit, self._x, self.predicted = fit, x, fit.predict(x)
        has_kernel_sums = fit.predicts_by_svm and len(fit.svm.index)
        self._kernel_sums = _KernelSums(fit, x) if has_kernel_sums else None

    def predict(self, columns: Ints, orders: Ints) -> Floats:
        """The answers, (orders, rows), when row i takes its `columns` from row `order[i]`."""
        if self._kernel_sums:
            return self._kernel_sums.predict(columns, orders)
        return np.array([self._fit.predict(_shuffled(self._x, columns, order)) for order in orders])


def _shuffled(x: Matrix, columns: Ints, order: Ints) -> Matrix:
    is_shuffled = np.isin(np.arange(x.shape[1]), columns)
    if sparse.issparse(x):
        return sparse.csr_array(x.multiply(~is_shuffled) + x[order].multiply(is_shuffled))
    return np.where(is_shuffled, x[order], x)


class _KernelSums:
    """The quick way for an SVM, whose cost does not grow with the columns that stay in place.

    Its kernel reads a sum over the columns, so a shuffle only swaps those columns' part of it.
    """

    def __init__(self, fit: Fit, x: Matrix) -> None:
        self._fit = fit
        sides = fit.x_scaling.apply(x), fit.svm.support_vectors
        self._x, self._vectors = (side.tocsc() if sparse.issparse(side) else side for side in sides)
        self._totals = self._part(slice(None), slice(None))

    def predict(self, columns: Ints, orders: Ints) -> Floats:
        answers, svm = np.empty(orders.shape), self._fit.svm
        with np.errstate(all="ignore"):
            part = self._part(slice(None), columns)
            rest = self._totals - part
            is_accurate = abs(part[:, 0]) <= _DWARFS * abs(rest[:, 0])
            if len(inaccurate := np.flatnonzero(~is_accurate)):
                others = np.delete(np.arange(self._x.shape[1]), columns)
                rest[inaccurate] = self._part(inaccurate, others)
            for rows in svm.row_blocks(len(rest)):
                for answer, order in zip(answers, orders, strict=True):
                    sums = part[order[rows]]
                    sums += rest[rows]
                    answer[rows] = self._answer(svm.kernel.of(sums))
        return answers

    def _part(self, rows: Ints | slice, columns: Ints | slice) -> Floats:
        """The sums over these `columns`: (rows, support vectors)."""
        sides = self._x[:, columns][rows], self._vectors[:, columns]
        is_narrow = sides[0].shape[1] <= _FEW_COLUMNS
        with np.errstate(all="ignore"):
            return self._fit.svm.kernel.column_sums(*(map(dense, sides) if is_narrow else sides))

    def _answer(self, kernel: Floats) -> Floats:
        """What `Fit.predict` gives for rows with this `kernel`, (rows, support vectors)."""
        svm, y_scaling = self._fit.svm, self._fit.y_scaling
        if len(svm.labels):
            return svm.labels[svm.winners_by_kernel(kernel)].astype(float)
        values = (svm.weigh(kernel) - svm.rho)[:, 0]
        return y_scaling.undo(values) if y_scaling else (values > 0).astype(float)
