"""Unlabeled rows so far from all others that they would set a column's scale on their own.

Codes for missing such as 9999, a row of totals and rows in another unit are like that. An honest
heavy tail thins out step by step, so a row is wild only beyond a wide gap.
"""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from ..._core.arrays import NO_ROWS, Flags, Floats, Ints, Matrix, spaced

_GAP = 4  # the ratio between two successive distances from the median
_MOST_SHARE, _MOST_AT_LEAST = 0.05, 5  # of the rows that can be wild
_FEWEST_ROWS = 20
_SAMPLE = 10_000


def wild_rows(x: Matrix, is_labeled: Flags) -> Ints:
    """A sparse matrix is judged by the lengths of its rows."""
    if is_labeled.all() or len(is_labeled) < _FEWEST_ROWS:
        return NO_ROWS
    with np.errstate(all="ignore"):
        x = row_norms(x)[:, None] if sparse.issparse(x) else x
        sample = x[spaced(len(x), _SAMPLE)]
        middle = np.median(sample, axis=0)
        usual = np.quantile(np.abs(sample - middle), 0.7, axis=0)
        farthest = np.maximum(x.max(axis=0) - middle, middle - x.min(axis=0))
        vouched = np.abs(x[is_labeled] - middle).max(axis=0)
        suspect = np.flatnonzero(farthest > _GAP * np.maximum(usual, vouched))
        found = [_beyond_gap(np.abs(x[:, j] - middle[j]), vouched[j]) for j in suspect]
    wild = np.unique(np.concatenate([NO_ROWS, *found]))
    # Among many heavy-tailed columns, some have a gap by chance, each at other rows.
    return wild if len(wild) <= _most_wild(len(x)) else NO_ROWS


def _most_wild(n_rows: int) -> int:
    return max(int(_MOST_SHARE * n_rows), _MOST_AT_LEAST)


def _beyond_gap(distances: Floats, vouched: float) -> Ints:
    """Rows past the lowest gap that lies beyond every labeled row, if they double the variance."""
    n_most = _most_wild(len(distances))
    top = np.sort(np.partition(distances, -n_most - 1)[-n_most - 1 :])
    # In a heavy tail, a gap must also be wider than the tail below it.
    wide = np.maximum(_GAP, top[:-1] / top[0]) * top[:-1]
    gaps = np.flatnonzero((top[1:] > wide) & (top[:-1] >= vouched))
    if not len(gaps):
        return NO_ROWS
    far = top[gaps[0] + 1 :] / top[-1]
    distances /= top[-1]
    return np.flatnonzero(distances >= far[0]) if 2 * far @ far > distances @ distances else NO_ROWS
