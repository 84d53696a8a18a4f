"""For many rows: carry separators found on a sample over to all the unlabeled rows.

Time and memory grow linearly with the rows, as each block is compared with the sample alone.
"""

import numpy as np

from .arrays import Floats, Ints, Matrix, Singles
from .kernels import blocks
from .search import SearchSpace
from .separators import Found
from .sorting import cheapest_labels
from .svm import class_pairs
from .workers import Workers


def extend_separators(space: SearchSpace, found: Found, rows: Ints, workers: Workers) -> Ints:
    """Label `rows` of x with each of the `found` labelings' SVMs: rows by separators."""
    n_classes, n_labeled = len(space.baseline.labels), len(space.known)
    svms, prices = [], []
    for labels, problem in zip(found.labelings, found.problems, strict=True):
        solution = space.solve(labels, problem)
        svms.append(space.as_svm(solution, labels))
        losses = _losses(space.decision_values(solution)[n_labeled:], n_classes)
        prices.append(_prices(losses, labels))
    support = np.unique(np.concatenate([svm.index for svm in svms]))
    stacked = np.zeros((len(support), len(svms), len(space.problem.pairs)))
    for t, svm in enumerate(svms):
        stacked[np.searchsorted(support, svm.index), t] = svm.weights
    weights = stacked.reshape(len(support), -1)
    kernel, vectors = space.baseline.kernel, space.x[support]
    hyperplanes = vectors.T @ weights if kernel.name == "linear" else None
    extended = np.empty((len(rows), len(svms)), dtype=np.int16)

    def sums(x: Matrix) -> Floats:
        return kernel.between(x, vectors) @ weights if hyperplanes is None else x @ hyperplanes

    def label(block: slice) -> None:
        values = np.hsplit(sums(space.x[rows[block]]), len(svms))
        for t, svm in enumerate(svms):
            extended[block, t] = (_losses(values[t] - svm.rho, n_classes) + prices[t]).argmin(1)

    workers.map(label, blocks(len(rows), max(weights.shape)), "Labeling")
    return extended


def _losses(decision_values: Floats, n_classes: int) -> Floats:
    """The hinge loss of each row under each class."""
    first, second = np.eye(n_classes)[class_pairs(n_classes).T]
    losses = np.maximum(1 - decision_values, 0) @ first
    return np.asarray(losses + np.maximum(1 + decision_values, 0) @ second)


def _prices(losses: Floats, labels: Ints) -> Singles:
    """What to add to each class's loss so that the cheapest labels have the counts of `labels`."""
    counts = np.bincount(labels, minlength=losses.shape[1]).astype(np.int32)
    priced = np.ascontiguousarray(losses.T, dtype=np.float32)
    cheapest_labels(priced, counts, counts, np.zeros(len(labels), dtype=np.int32))
    return np.asarray((priced - losses.T).mean(axis=1), dtype=np.float32)
