"""One fitted SVM, in libsvm's layout, and its predictions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from ..._base.arrays import Floats, Ints, Matrix
from ..._base.blocks import blocks
from .kernels import Kernel, offsets
from .unbeaten import NOT_FOUND, UnbeatenSearch

_MANY_PAIRS = 8192  # with more, a block that is cut for speed would take too much memory
_CLASSES_FOR_SHORT_CUT = 64  # it changes the time, and never the answer


@dataclass(frozen=True, eq=False)
class Svm:
    """With more than two classes, one SVM for each pair of them.

    Attributes:
        support_vectors: (vectors, columns), grouped by class.
        index: The row of each support vector in the matrix that was fitted.
        coefs: (vectors, classes - 1): a vector's weight against each class but its own.
        rho: What is subtracted from the decision value of each of `class_pairs`.
        labels: e1071's name for the class codes in order of first appearance. Without classes it
            is empty, and there is one column of `coefs` and one `rho`.
        n_per_class: The number of support vectors of each class.
    """

    kernel: Kernel
    support_vectors: Matrix
    index: Ints
    coefs: Floats
    rho: Floats
    labels: Ints
    n_per_class: Ints

    @classmethod
    def from_weights(
        cls, kernel: Kernel, x: Matrix, classes: Ints, weights: Floats, rho: Floats, labels: Ints
    ) -> "Svm":
        """From `weights`, (rows of `x`, pairs). The rows' `classes` are positions in `labels`."""
        coefs = np.take_along_axis(weights, pairs_of(len(labels))[classes], axis=1)
        return cls.from_coefs(kernel, x, classes, coefs, rho, labels)

    @classmethod
    def from_coefs(
        cls, kernel: Kernel, x: Matrix, classes: Ints, coefs: Floats, rho: Floats, labels: Ints
    ) -> "Svm":
        """From `coefs`, (rows of `x`, classes - 1). Rows whose weights are all 0 are dropped."""
        index = np.flatnonzero(coefs.any(axis=1))
        index = index[np.argsort(classes[index], kind="stable")]
        n_per_class = np.bincount(classes[index], minlength=len(labels))
        return cls(kernel, x[index], index, coefs[index], rho, labels, n_per_class)

    @classmethod
    def without_vectors(cls, kernel: Kernel, n_columns: int, labels: Ints) -> "Svm":
        """For a model that needs no SVM, and has only a kernel and classes to show of one."""
        coefs, rho = np.empty((0, len(labels) - 1)), np.zeros(len(class_pairs(len(labels))))
        index, n_per_class = np.empty(0, dtype=np.intp), np.zeros(len(labels), dtype=np.intp)
        return cls(kernel, np.empty((0, n_columns)), index, coefs, rho, labels, n_per_class)

    def within(self, rows: Ints) -> "Svm":
        """This SVM, fitted to `rows` of a larger matrix, with its `index` into that matrix."""
        return replace(self, index=rows[self.index])

    def toward(self, other: "Svm", share: float, x: Matrix) -> "Svm":
        """The SVM whose decision values lie that `share` of the way to `other`'s.

        Both `index` into `x`, and agree on the class of a row that they share.
        """
        rows, places = np.unique(np.r_[self.index, other.index], return_inverse=True)
        coefs = np.zeros((len(rows), self.coefs.shape[1]))
        classes = np.empty(len(rows), dtype=np.intp)
        first_places, second_places = np.split(places, [len(self.index)])
        for svm, part, at in (self, 1 - share, first_places), (other, share, second_places):
            coefs[at] += part * svm.coefs
            classes[at] = np.repeat(np.arange(len(self.labels)), svm.n_per_class)
        rho = (1 - share) * self.rho + share * other.rho
        return Svm.from_coefs(self.kernel, x[rows], classes, coefs, rho, self.labels).within(rows)

    @property
    def weights(self) -> Floats:
        """The weight of each support vector in each decision value: (vectors, pairs)."""
        return self._weights_in(slice(0, len(self.rho)))

    @cached_property
    def hyperplanes(self) -> Floats:
        """For a linear kernel, each column's weight in each decision value: (columns, pairs)."""
        runs = blocks(len(self.rho), len(self.coefs))  # with many classes, `weights` is huge
        return np.hstack([self.support_vectors.T @ self._weights_in(pairs) for pairs in runs])

    def _weights_in(self, pairs: slice) -> Floats:
        """These columns of `weights`."""
        if not len(self.labels):
            return self.coefs
        weights = np.zeros((len(self.coefs), pairs.stop - pairs.start))
        for vectors, columns in zip(self._by_class, pairs_of(len(self.labels)), strict=True):
            wanted = (pairs.start <= columns) & (columns < pairs.stop)
            weights[vectors, columns[wanted] - pairs.start] = self.coefs[vectors, wanted]
        return weights

    @property
    def _by_class(self) -> list[slice]:
        """The run of support vectors of each class."""
        ends = np.cumsum(self.n_per_class)
        return list(map(slice, ends - self.n_per_class, ends))

    def decision_values(self, x: Matrix) -> Floats:
        """(rows, pairs). A positive value votes for the pair's first class."""
        values = np.empty((x.shape[0], len(self.rho)))
        for rows in self._blocks_of_values(*x.shape):
            values[rows] = self._decide(x[rows])
        return values

    def classify(self, x: Matrix) -> Ints:
        """Each row's class code."""
        return self.labels[self.winners(x)]

    def winners(self, x: Matrix) -> Ints:
        """Each row's class, as a position in `labels`."""
        classes = np.full(x.shape[0], NOT_FOUND, dtype=np.intp)
        # Hyperplanes that are fewer than the support vectors are quicker than the kernel.
        if self._unbeaten and not (self._uses_hyperplanes and len(self.rho) < len(self.coefs)):
            for rows in self.row_blocks(len(classes)):
                with np.errstate(over="ignore", invalid="ignore"):  # `_decide` reports it
                    kernel = self.kernel.between(x[rows], self.support_vectors)
                    classes[rows] = self._unbeaten.find(kernel)
        return self._with_votes(classes, lambda rows: self._decide(x[rows]), x.shape[1])

    def winners_by_kernel(self, kernel: Floats) -> Ints:
        """The `winners` of rows with this `kernel`, (rows, support vectors)."""
        classes = self._unbeaten.find(kernel) if self._unbeaten else np.full(len(kernel), NOT_FOUND)
        return self._with_votes(
            classes, lambda rows: self.weigh(kernel[rows]) - self.rho, kernel.shape[1]
        )

    def row_blocks(self, n_rows: int) -> list[slice]:
        """Runs of rows whose kernel with the support vectors fits the processor's cache."""
        return blocks(n_rows, len(self.coefs), cached=True)

    def _blocks_of_values(self, n_rows: int, n_columns: int) -> list[slice]:
        width = max(n_columns, len(self.rho))
        return blocks(n_rows, width, cached=len(self.rho) <= _MANY_PAIRS)

    def _with_votes(
        self, classes: Ints, values_of: Callable[[Ints | slice], Floats], n_columns: int
    ) -> Ints:
        """`classes`, with the vote of all pairs for each row that is `NOT_FOUND`."""
        open_rows = np.flatnonzero(classes == NOT_FOUND)
        for block in self._blocks_of_values(len(open_rows), n_columns) if len(open_rows) else ():
            rows = block if len(open_rows) == len(classes) else open_rows[block]  # saves a copy
            classes[rows] = vote(values_of(rows), len(self.labels))
        return classes

    @cached_property
    def _unbeaten(self) -> UnbeatenSearch | None:
        """None where the full vote is as quick."""
        if len(self.labels) < _CLASSES_FOR_SHORT_CUT or not len(self.coefs):
            return None
        return UnbeatenSearch(self.coefs, self.rho, self.n_per_class)

    @cached_property
    def _uses_hyperplanes(self) -> bool:
        if not len(self.coefs):
            return True
        if self.kernel.name != "linear":
            return False
        # For wide rows in many classes they would take gigabytes. But only they keep the digits
        # of a column that lies far from 0.
        are_huge = len(self.rho) > _MANY_PAIRS and self.support_vectors.shape[1] > len(self.coefs)
        return not are_huge or bool(offsets(self.support_vectors).any())

    def _decide(self, x: Matrix) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            if self._uses_hyperplanes:
                sums = np.asarray(x @ self.hyperplanes)
            else:
                runs = self.kernel.in_runs(x, self.support_vectors)
                sums = np.concatenate([self.weigh(kernel) for _, kernel in runs])
        if not np.isfinite(sums).all():
            raise ValueError("The kernel overflows: a row is far larger than those in the fit.")
        return np.asarray(sums - self.rho)

    def weigh(self, kernel: Floats) -> Floats:
        """`kernel @ weights`, for a `kernel` of (rows, support vectors).

        A support vector counts only in its class's pairs, so each class gives half of each sum.
        """
        if len(self.labels) <= 2:
            return kernel @ self.coefs
        halves = np.vstack([self.coefs[run].T @ kernel[:, run].T for run in self._by_class])
        as_first, as_second = _halves_of_pairs(len(self.labels))
        return np.asarray((halves[as_first] + halves[as_second]).T)


@cache
def class_pairs(n_classes: int) -> Ints:
    """The one-against-one pairs in libsvm's order: (0, 1), (0, 2), ..., (1, 2), ..."""
    return np.column_stack(np.triu_indices(n_classes, 1)).astype(np.int32)


def vote(decision_values: Floats, n_classes: int) -> Ints:
    """The class that wins most pairs; a tie goes to the earlier one, as in libsvm."""
    wins = (decision_values > 0).T
    votes = np.repeat(np.arange(n_classes, dtype=np.int32)[:, None], wins.shape[1], axis=1)
    start = 0
    for first in range(n_classes - 1):  # each class starts with the votes of all earlier pairs
        stop = start + n_classes - 1 - first
        against_later = wins[start:stop]
        votes[first] += against_later.sum(axis=0, dtype=np.int32)
        votes[first + 1 :] -= against_later
        start = stop
    return np.asarray(votes.argmax(axis=0))


@cache
def pairs_of(n_classes: int) -> Ints:
    """The positions in `class_pairs` of the pairs that each class is in: (classes, classes - 1)."""
    order = np.argsort(class_pairs(n_classes).ravel(), kind="stable")
    return (order // 2).reshape(n_classes, n_classes - 1)


@cache
def _halves_of_pairs(n_classes: int) -> Ints:
    """Where each pair stands in the flattened `pairs_of`, under its first and its second class."""
    return np.argsort(pairs_of(n_classes).ravel(), kind="stable").reshape(-1, 2).T
