"""A separator: one plausible labeling of the unlabeled rows, in the model's own kernel.

It is found on the sampled rows. If there are more unlabeled rows than those, its rule labels the
others, in time and memory that grow linearly.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..._base.arrays import Floats, Ints, Matrix, Singles
from ..._base.blocks import blocks
from ..._base.workers import Workers
from ..scaled_rows import ScaledRows
from ..svm.machine import Svm, class_pairs
from .sorting import prices_for


class Rule(NamedTuple):
    """A row takes the class with the least hinge loss plus price."""

    svm: Svm
    prices: Singles  # one for each class

    @classmethod
    def matching(cls, svm: Svm, decision_values: Floats, labels: Ints) -> "Rule":
        """With the prices at which rows with these values get the class counts of `labels`."""
        losses = _losses(decision_values, len(svm.labels))
        counts = np.bincount(labels, minlength=losses.shape[1]).astype(np.int32)
        return cls(svm, prices_for(losses.T, counts, counts))


class Separator(NamedTuple):
    labels: Ints  # of the sampled unlabeled rows
    objective: float  # Eq. 1
    n_classes: int
    rule: Callable[[], Rule]  # made only if there are other rows


def label_rows(
    separators: Sequence[Separator],
    x: ScaledRows,
    rows: Ints,
    searched: Ints,
    is_sample: bool,
    workers: Workers,
) -> Ints:
    """The class of each of the `rows` of `x` under each separator: (rows, separators).

    The separators were found on the `searched` positions in `rows`. If those are only a sample,
    the rules label the rest.
    """
    smallest_type = np.min_scalar_type(-separators[0].n_classes)
    labels = np.empty((len(rows), len(separators)), dtype=smallest_type)
    if is_sample:
        _apply([separator.rule() for separator in separators], x, rows, labels, workers)
    labels[searched] = np.column_stack([separator.labels for separator in separators])
    return labels


def _apply(rules: list[Rule], x: ScaledRows, rows: Ints, labels: Ints, workers: Workers) -> None:
    """Fill in `labels`. The rules share a kernel, so a block meets their support vectors once."""
    first = rules[0].svm
    support = np.unique(np.concatenate([svm.index for svm, _ in rules]))
    stacked = np.zeros((len(support), len(rules), len(first.rho)))
    for t, (svm, _) in enumerate(rules):
        stacked[np.searchsorted(support, svm.index), t] = svm.weights
    weights, vectors = stacked.reshape(len(support), -1), x[support]
    hyperplanes = vectors.T @ weights if first.kernel.name == "linear" else None

    def sums(x: Matrix) -> Floats:
        if hyperplanes is None:
            return first.kernel.between(x, vectors) @ weights
        return np.asarray(x @ hyperplanes)

    def label(block: slice) -> None:
        values = np.hsplit(sums(x[rows[block]]), len(rules))
        for t, (svm, prices) in enumerate(rules):
            labels[block, t] = (_losses(values[t] - svm.rho, len(prices)) + prices).argmin(axis=1)

    workers.map(label, blocks(len(rows), max(weights.shape), cached=True), "Labeling")


def _losses(decision_values: Floats, n_classes: int) -> Floats:
    """The hinge loss of each row under each class, summed over its pairs: (rows, classes)."""
    first, second = class_pairs(n_classes).T
    one_hot = sparse.eye_array(n_classes, format="csr")
    as_first = np.maximum(1 - decision_values, 0) @ one_hot[first]
    as_second = np.maximum(1 + decision_values, 0) @ one_hot[second]
    return np.ascontiguousarray(as_first + as_second)
