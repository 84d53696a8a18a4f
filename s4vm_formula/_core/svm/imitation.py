"""The committee in forms that any new row can get, also from a file and in R."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg
from scipy.special import softmax

from .. import tuned
from ..arrays import Floats, Ints, Matrix, Singles
from ..blocks import in_blocks
from .kernels import Kernel, squared_distances
from .machine import Svm, class_pairs

_TIE = 1e-6


def least_squares_svm(x: Matrix, classes: Ints, scores: Floats, like: Svm) -> Svm:
    """Its decision values follow the differences of the `scores`, which say more than labels do.

    It has the kernel and the labels of `like`. `classes` are positions in those.
    """
    kernel, pairs = like.kernel, class_pairs(len(like.labels))
    matrix = squared_distances(x, x) / -2 if kernel.name == "linear" else kernel.between(x, x)
    variance = matrix.diagonal().mean() - matrix.mean()
    noise = tuned.IMITATING_SVM_NOISE * max(
        abs(variance), 1e-9 * abs(matrix.diagonal()).max(), 1e-100
    )
    weights, biases = np.zeros((len(classes), len(pairs))), np.empty(len(pairs))
    for pair, (first, second) in enumerate(pairs):
        rows = np.flatnonzero((classes == first) | (classes == second))
        own = matrix if len(pairs) == 1 else matrix[rows][:, rows]
        # The last row and column give a free bias, and weights that sum to 0.
        system = np.ones((len(rows) + 1, len(rows) + 1))
        system[:-1, :-1] = own
        system.flat[:: len(rows) + 2] += np.r_[np.full(len(rows), noise), -1]
        solved = np.linalg.solve(system, np.r_[scores[rows, first] - scores[rows, second], 0])
        weights[rows, pair], biases[pair] = solved[:-1], solved[-1]
    svm = Svm.from_weights(kernel, x, classes, weights, 0 * biases, like.labels)
    # Reading rho off a row's decision values also undoes the shift in a linear kernel matrix.
    return replace(svm, rho=svm.decision_values(x[:1])[0] - matrix[0] @ weights - biases)


@dataclass(frozen=True, eq=False)
class Surrogate:
    """A scaled row's logits are its likeness to the `rows`, times `weights`, plus `biases`.

    That is exp(-distance / `reach`), or for a `reach` of 0 their product. There is a column for
    each of the SVM's `labels`.
    """

    reach: float
    rows: Matrix
    weights: Floats
    biases: Floats
    follows_svm: bool  # whether the SVM's class is made the most probable

    @classmethod
    def fit(cls, x: Matrix, logits: Singles, kernel: Kernel, follows_svm: bool) -> "Surrogate":
        """A kernel ridge regression, which is linear if the model's `kernel` is."""
        squared, biases = squared_distances(x, x), logits.mean(axis=0, dtype=np.float64)
        usual = max(float(squared.mean()), 1e-100)
        reach = 0.0 if kernel.name == "linear" else 2 * usual**0.5
        if reach:
            matrix = np.exp(np.sqrt(squared, out=squared) / -reach, out=squared)
        else:
            means = squared.mean(axis=0)
            matrix = (
                means + means[:, None] - squared - means.mean()
            ) / usual  # of the centered rows
        matrix[np.diag_indices(len(matrix))] += tuned.SURROGATE_NOISE
        factor = linalg.cho_factor(matrix.T, overwrite_a=True, check_finite=False)
        weights = linalg.cho_solve(factor, logits - biases, check_finite=False)
        if reach:
            return cls(reach, x, weights, biases, follows_svm)
        planes = x.T @ (weights - weights.mean(axis=0)) * (2 / usual)
        biases -= (x @ planes).mean(axis=0)
        return cls(reach, planes.T, np.eye(len(biases)), biases, follows_svm)

    def probabilities(self, x: Matrix, classes: Ints) -> Floats:
        """Where the SVM's `classes` do not lead, they are levelled with the leader."""
        logits = self.biases + in_blocks(
            lambda some: self._likeness(x[some]) @ self.weights, x.shape[0], len(self.weights)
        )
        if self.follows_svm:
            own = np.arange(len(logits)), classes
            level = (logits[own] + logits.max(axis=1)) / 2
            # A trace of the old lead keeps the levelled rows in their order.
            tie = _TIE / (1 + level - logits[own])
            logits = np.minimum(logits, level[:, None])
            logits[own] = level + tie
        return np.asarray(softmax(logits, axis=1))

    def _likeness(self, x: Matrix) -> Floats:
        if not self.reach:
            return np.asarray(x @ self.rows.T)
        return np.asarray(np.exp(np.sqrt(squared_distances(x, self.rows)) / -self.reach))
