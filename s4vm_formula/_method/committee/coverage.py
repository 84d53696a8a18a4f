"""Columns in which the labeled rows do not stand for the unlabeled ones.

A member earns its weight on left-out labels, and those say nothing about rows far from all labels.
If the labeled rows are on top and sorted by class, a row number tells them apart perfectly.
"""

import numpy as np

from ..._base.arrays import Flags, Floats, Ints
from .. import constants


def uncovered_columns(x: Floats, n_labeled: int, rows: Ints) -> Flags:
    """The columns in which most unlabeled rows lie away from the labels, and not by chance.

    `x` has `n_labeled` labeled rows and then unlabeled ones. `rows` are their places in the table.
    """
    labeled, unlabeled = x[:n_labeled], x[n_labeled:]
    is_outside = (unlabeled < labeled.min(axis=0)) | (unlabeled > labeled.max(axis=0))
    n_away = is_outside.sum(axis=0)
    # A column that runs with the rows' order says where the labels were put, and so does a gap
    # between them. In any other, a gap may be the very boundary.
    ordered = x[np.argsort(rows)]
    earlier, later = ordered[:-1], ordered[1:]
    for column in np.flatnonzero((earlier < later).all(axis=0) | (earlier > later).all(axis=0)):
        gaps = np.searchsorted(np.sort(labeled[:, column]), unlabeled[:, column])
        n_away[column] = max(n_away[column], np.bincount(gaps, minlength=1).max())

    covered = 1 - n_away / (len(unlabeled) + 1)
    chance = _chance_of_covering(covered, n_labeled, len(unlabeled)) * x.shape[1]
    return np.asarray(
        (covered < constants.LEAST_COVERED_SHARE) & (chance < constants.UNCOVERED_CHANCE)
    )


def _chance_of_covering(share: Floats, n_labeled: int, n_unlabeled: int) -> Floats:
    """That the range of random labels holds at most this `share` of the rows (Wilks 1941).

    With fewer unlabeled rows than labels, it is their number that limits the evidence.
    """
    n = min(n_labeled, n_unlabeled + 1)
    return np.asarray(n * share ** (n - 1) - (n - 1) * share**n)
