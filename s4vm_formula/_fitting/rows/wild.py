"""Unlabeled rows so far from all others that they would set a column's scale on their own.

Codes for missing such as 9999, a row of totals and rows in another unit are like that. An honest
heavy tail thins out step by step, so a row is wild only beyond a wide gap. A real cluster may
lie beyond one too, so more than a few rows are wild only if they share one exact value.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..._base.arrays import (
    NO_ROWS,
    Flags,
    Floats,
    Ints,
    Matrix,
    ends_of,
    medians_of,
    sampled,
    squared_lengths,
    varies,
)
from ..._method.constants import (
    MISSING_CODE_FEW_VALUES,
    MISSING_CODE_MAX_SHARE,
    MISSING_CODE_MAX_VALUES,
    MISSING_CODE_MIN_ROWS,
    WILD_ALWAYS_ALLOWED,
    WILD_GAP,
    WILD_MAX_SHARE,
    WILD_MIN_TABLE_ROWS,
)

_SAMPLE = 10_000  # rows from which the columns' usual values are read
_SPARSE_COLUMNS = 50  # of a sparse matrix, those with the largest values are searched for codes


class Code(NamedTuple):
    """A value far from all others of its column, and the rows that have it."""

    column: int
    value: float
    rows: Ints


def wild_rows(x: Matrix, is_labeled: Flags) -> Ints:
    """The positions of the lone far rows, and of those with a code that no labeled row has."""
    if is_labeled.all() or len(is_labeled) < WILD_MIN_TABLE_ROWS:
        return NO_ROWS
    coded = _union([code.rows for code in find_codes(x) if not is_labeled[code.rows].any()])
    lone = _lone_rows(x, is_labeled)
    return (
        np.union1d(lone, coded) if len(coded) <= MISSING_CODE_MAX_SHARE * len(is_labeled) else lone
    )


def find_codes(x: Matrix) -> list[Code]:
    """The likely codes for missing, if they are in more than a few rows."""
    sample, columns = x[sampled(x.shape[0], _SAMPLE)], np.arange(x.shape[1])
    if is_sparse := sparse.issparse(x):
        columns = np.argsort(abs(sample).max(axis=0).toarray().ravel())[-_SPARSE_COLUMNS:]
        sample = sample[:, columns].toarray()
    codes = []
    with np.errstate(all="ignore"):
        sample = np.sort(sample, axis=0)
        steps = np.diff(sample, axis=0)
        has_gap = 3 * steps.max(axis=0, initial=0) > sample[-1] - sample[0]
        for j in np.flatnonzero(has_gap & (np.count_nonzero(steps, axis=0) > 1)):
            for value in _far_values(sample[:, j]):
                cells = x[:, [columns[j]]].toarray() if is_sparse else x[:, columns[j]]
                codes.append(Code(columns[j], value, np.flatnonzero(cells == value)))
    return codes if len(_union([code.rows for code in codes])) > _most_wild(x.shape[0]) else []


def _far_values(cells: Floats) -> Floats:
    """The values of one column that lie beyond a wide gap from all its others.

    Each value counts once, so that a code stands out however many rows have it.
    """
    values, counts = np.unique(cells, return_counts=True)
    order = np.argsort(np.abs(values - np.median(values)))
    for n_far in range(min(MISSING_CODE_MAX_VALUES, len(values) - 2), 0, -1):
        far, near = values[order[-n_far:]], values[order[:-n_far]]
        distances = np.abs(np.r_[near, far] - np.median(near))
        # Few values, such as the doses 1, 10 and 100, have wide gaps anyway.
        gap = WILD_GAP * (1 + MISSING_CODE_FEW_VALUES / len(near))
        is_far = distances[-n_far:].min() > gap * distances[:-n_far].max()
        is_common = counts[order[-n_far:]].sum() >= MISSING_CODE_MIN_ROWS
        if is_far and is_common and far.all() and varies(near.min(), near.max()):  # 0 is honest
            return far
    return np.empty(0)


def _union(rows: list[Ints]) -> Ints:
    return np.unique(np.concatenate([NO_ROWS, *rows]))


def _lone_rows(x: Matrix, is_labeled: Flags) -> Ints:
    """Rows beyond a wide gap in some column. A sparse matrix is judged by its rows' lengths."""
    with np.errstate(all="ignore"):
        x = np.sqrt(squared_lengths(x))[:, None] if sparse.issparse(x) else x
        sample = x[sampled(len(x), _SAMPLE)]
        middle, (low, high) = medians_of(sample), ends_of(x)
        farthest = np.maximum(high - middle, middle - low) * varies(low, high)
        farthest_labeled = np.abs(x[is_labeled] - middle).max(axis=0, initial=0)
        suspect = np.flatnonzero(farthest > WILD_GAP * farthest_labeled)
        usual = np.quantile(np.abs(sample[:, suspect] - middle[suspect]), 0.7, axis=0)
        suspect = suspect[farthest[suspect] > WILD_GAP * usual]
        wild = _union(
            [_beyond_gap(np.abs(x[:, j] - middle[j]), farthest_labeled[j]) for j in suspect]
        )
    # Among many heavy-tailed columns, some have a gap by chance, each at other rows.
    return wild if len(wild) <= _most_wild(len(x)) else NO_ROWS


def _most_wild(n_rows: int) -> int:
    return max(int(WILD_MAX_SHARE * n_rows), WILD_ALWAYS_ALLOWED)


def _beyond_gap(distances: Floats, farthest_labeled: float) -> Ints:
    """Rows past the lowest gap that lies beyond every labeled row, if they double the variance."""
    n_most = _most_wild(len(distances))
    top = np.sort(np.partition(distances, -n_most - 1)[-n_most - 1 :])
    # In a heavy tail, a gap must also be wider than the tail below it.
    wide = np.maximum(WILD_GAP, top[:-1] / top[0]) * top[:-1]
    gaps = np.flatnonzero((top[1:] > wide) & (top[:-1] >= farthest_labeled))
    if not len(gaps):
        return NO_ROWS
    far = top[gaps[0] + 1 :] / top[-1]
    distances /= top[-1]
    return np.flatnonzero(distances >= far[0]) if 2 * far @ far > distances @ distances else NO_ROWS
