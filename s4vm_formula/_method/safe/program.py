"""Steps 3 and 4: the labels that gain most over the baseline in the worst case.

This is the linear program of Li and Zhou (ICML 2011, Eq. 6). Rows with the same *pattern*, which
is their class under the baseline and under each separator, are interchangeable. So a variable is
not one row's label but a *move*: the number of rows of one pattern that take one new label.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from ..._base.arrays import Floats, Ints, Singles
from .gain import Gain


class Assignment(NamedTuple):
    labels: Ints
    bound: float  # the optimum of the relaxation, which no labeling exceeds
    weights: Floats  # the duals: alpha in Eq. 7


def safe_labels(gain: Gain, confidence: Floats | Singles) -> Assignment:
    """Relax, solve, round and check.

    Of a pattern's rows, those in which the baseline has the least `confidence` change first.
    """
    baseline, separators = gain.baseline, gain.separators
    n_separators = separators.shape[1]
    disputed = gain.disputed
    if not len(disputed):
        return Assignment(baseline, 0.0, np.full(n_separators, 1 / n_separators))
    disputed = disputed[np.argsort(confidence[disputed], kind="stable")]
    patterns, sizes, order = _group(np.column_stack([baseline[disputed], separators[disputed]]))
    disputed = disputed[order]

    # A pattern has a move to each label that a separator gives it and the baseline does not.
    proposed = np.zeros((len(patterns), int(patterns.max()) + 1), dtype=bool)
    np.put_along_axis(proposed, patterns[:, 1:], True, axis=1)
    np.put_along_axis(proposed, patterns[:, :1], False, axis=1)
    pattern, label = np.nonzero(proposed)
    first_rows = disputed[np.cumsum(sizes) - sizes]
    gains = gain.of_changes(first_rows[pattern], label)
    amounts, bound, weights = _maximize_worst_case(gains, pattern, sizes)

    labels = baseline.copy()
    places, moves = _round(amounts, pattern, sizes)
    labels[disputed[places]] = label[moves]
    return Assignment(labels if gain.worst_case(labels) > 0 else baseline, bound, weights)


def _group(rows: Ints) -> tuple[Ints, Ints, Ints]:
    """The distinct rows, their counts, and an order that lists the rows group by group."""
    order = np.lexsort(rows.T)
    ranked = rows[order]
    starts = np.flatnonzero(np.r_[True, (ranked[1:] != ranked[:-1]).any(axis=1)])
    return ranked[starts], np.diff(starts, append=len(rows)), order


def _maximize_worst_case(gains: Floats, pattern: Ints, sizes: Ints) -> tuple[Floats, float, Floats]:
    """Maximize theta, with theta <= J for every separator and no pattern overdrawn.

    `gains` is (moves, separators), `pattern` has each move's pattern, and `sizes` each pattern's
    rows. Returns each move's amount, theta, and the dual weight of each separator.
    """
    n_moves, n_separators = gains.shape
    below_each_j = sparse.csr_array(np.column_stack([-gains.T, np.ones(n_separators)]))
    membership = sparse.csr_array(
        (np.ones(n_moves), (pattern, np.arange(n_moves))), shape=(len(sizes), n_moves + 1)
    )
    shared = np.flatnonzero(np.bincount(pattern) > 1)
    result = linprog(
        c=np.r_[np.zeros(n_moves), -1.0],
        A_ub=sparse.vstack([below_each_j, membership[shared]]),
        b_ub=np.r_[np.zeros(n_separators), sizes[shared]],
        bounds=np.column_stack([np.r_[np.zeros(n_moves), -np.inf], np.r_[sizes[pattern], np.inf]]),
        method="highs",
    )
    # Changing nothing is feasible and J is bounded, so any other status is HiGHS's own failure.
    if result.status != 0:
        raise RuntimeError(f"The linear program for the safe labels failed: {result.message}")
    weights = np.abs(result.ineqlin.marginals[:n_separators])
    return np.maximum(result.x[:-1], 0), float(-result.fun), weights / weights.sum()


def _round(amounts: Floats, pattern: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Whole rows for each move: their places in the grouped order, and the move of each."""
    # Rounding running totals, not amounts, cannot overdraw a pattern that has several moves.
    before = np.cumsum(amounts) - amounts
    before -= before[np.searchsorted(pattern, pattern)]
    first, last = (
        np.minimum(np.rint(total), sizes[pattern]).astype(np.intp)
        for total in (before, before + amounts)
    )
    counts = last - first
    moves = np.repeat(np.arange(len(amounts)), counts)
    offsets = (np.cumsum(sizes) - sizes)[pattern] + first - (np.cumsum(counts) - counts)
    return offsets[moves] + np.arange(len(moves)), moves
