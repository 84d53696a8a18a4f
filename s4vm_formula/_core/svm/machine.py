"""One fitted SVM, in libsvm's layout, and its predictions."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from ..arrays import Floats, Ints, Matrix
from ..blocks import blocks
from .kernels import Kernel


@dataclass(frozen=True, eq=False)
class Svm:
    """`labels` are class codes in order of first appearance, and empty unless it classifies.

    Support vectors are grouped by class, `n_per_class` of each. `coefs` has a column for each
    other class, and `rho` an entry for each of `class_pairs`.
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
        """From the weight of each row of `x` in each pair; `classes` are positions in `labels`."""
        index = np.flatnonzero(weights.any(axis=1))
        index = index[np.argsort(classes[index], kind="stable")]
        coefs = np.take_along_axis(weights[index], pairs_of(len(labels))[classes[index]], axis=1)
        n_per_class = np.bincount(classes[index], minlength=len(labels))
        return cls(kernel, x[index], index, coefs, rho, labels, n_per_class)

    def within(self, rows: Ints) -> "Svm":
        """This SVM, fitted to `rows` of a larger matrix, with its `index` into that matrix."""
        return replace(self, index=rows[self.index])

    def toward(self, other: "Svm", share: float, x: Matrix) -> "Svm":
        """The SVM whose decision values lie that `share` of the way to `other`'s.

        Both `index` into `x`, and agree on the class of a row that they share.
        """
        rows, places = np.unique(np.r_[self.index, other.index], return_inverse=True)
        weights, classes = np.zeros((len(rows), len(self.rho))), np.empty(len(rows), dtype=np.intp)
        parts = np.split(places, [len(self.index)])
        for svm, part, own in zip((self, other), (1 - share, share), parts, strict=True):
            weights[own] += part * svm.weights
            classes[own] = np.repeat(np.arange(len(self.labels)), svm.n_per_class)
        rho = (1 - share) * self.rho + share * other.rho
        return Svm.from_weights(self.kernel, x[rows], classes, weights, rho, self.labels).within(
            rows
        )

    @cached_property
    def weights(self) -> Floats:
        """The weight of each support vector in each decision value."""
        if not len(self.labels):
            return self.coefs
        weights = np.zeros((len(self.coefs), len(self.rho)))
        pairs = np.repeat(pairs_of(len(self.labels)), self.n_per_class, axis=0)
        np.put_along_axis(weights, pairs, self.coefs, axis=1)
        return weights

    @cached_property
    def hyperplanes(self) -> Floats:
        """For a linear kernel, the weight of each column in each decision value."""
        return np.asarray(self.support_vectors.T @ self.weights)

    def decision_values(self, x: Matrix) -> Floats:
        """A column for each pair of classes; positive votes for the first."""
        values = np.empty((x.shape[0], len(self.rho)))
        for rows in self._blocks(x):
            values[rows] = self._decide(x[rows])
        return values

    def classify(self, x: Matrix) -> Ints:
        classes = np.empty(x.shape[0], dtype=np.intp)
        for rows in self._blocks(x):
            classes[rows] = vote(self._decide(x[rows]), len(self.labels))
        return self.labels[classes]

    def _blocks(self, x: Matrix) -> list[slice]:
        return blocks(x.shape[0], max(len(self.coefs), len(self.rho)), cached=True)

    def _decide(self, x: Matrix) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            if self.kernel.name == "linear" or not len(self.coefs):
                sums = np.asarray(x @ self.hyperplanes)
            else:
                sums = self.weigh(self.kernel.between(x, self.support_vectors))
        if not np.isfinite(sums).all():
            raise ValueError("The kernel overflows: a row is far larger than those in the fit.")
        return np.asarray(sums - self.rho)

    def weigh(self, kernel: Floats) -> Floats:
        """A support vector counts only in its own class's pairs, so go class by class."""
        if len(self.labels) <= 2:
            return kernel @ self.coefs
        ends = np.cumsum(self.n_per_class)
        groups = map(slice, ends - self.n_per_class, ends)
        halves = np.vstack([self.coefs[own].T @ kernel[:, own].T for own in groups])
        as_first, as_second = (
            np.argsort(pairs_of(len(self.labels)).ravel(), kind="stable").reshape(-1, 2).T
        )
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
        own = wins[start : (start := start + n_classes - 1 - first)]
        votes[first] += own.sum(axis=0, dtype=np.int32)
        votes[first + 1 :] -= own
    return np.asarray(votes.argmax(axis=0))


@cache
def pairs_of(n_classes: int) -> Ints:
    """For each class, the positions in `class_pairs` of the pairs it is in."""
    order = np.argsort(class_pairs(n_classes).ravel(), kind="stable")
    return (order // 2).reshape(n_classes, n_classes - 1)
