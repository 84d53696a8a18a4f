"""Which of the table's numbers and indicators the experts look at."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import chdtri

from ..._base.arrays import NO_ROWS, Floats, Ints, Matrix, dense, ends_of, varies
from ..._base.variables import columns_outside, of_kind
from .. import constants
from .coverage import uncovered_columns
from .labeled import LabeledSet
from .views import Block, unscaled


class Selection(NamedTuple):
    """Columns of the design matrix."""

    kept: Ints  # may be empty, but only beside a text or a vector
    uncovered: Ints  # left out, since the labels cover too little of their range


def select_columns(sample: Block, labeled: LabeledSet) -> Selection:
    """The `labeled` rows open the `sample`. Texts and vectors have experts of their own."""
    x, embeddings = sample[unscaled], of_kind(sample.x.variables, "text", "vector")
    low, high = ends_of(x)
    kept = np.flatnonzero(varies(low, high) & columns_outside(embeddings, x.shape[1]))
    if not len(kept):
        return Selection(NO_ROWS if embeddings else np.zeros(1, dtype=np.intp), NO_ROWS)
    if len(kept) > constants.MOST_COLUMNS:
        kept = kept[_most_promising(x[:, kept], low[kept], high[kept], labeled)]

    numbers = kept[sample.x.scalable[kept]]
    if not len(labeled):
        return Selection(kept, NO_ROWS)
    uncovered = numbers[uncovered_columns(dense(x[:, numbers]), len(labeled), sample.rows)]
    if len(uncovered) == len(kept) and not embeddings:  # then no column deserves more trust
        return Selection(kept, NO_ROWS)
    return Selection(np.setdiff1d(kept, uncovered), uncovered)


def _most_promising(x: Matrix, low: Floats, high: Floats, labeled: LabeledSet) -> Ints:
    """Of too many columns, those that clearly go with the classes, and then the fullest.

    Choosing by the labels flatters the left-out scores, so it takes more than chance would show.
    """
    scores = _association(x[: len(labeled)] / np.maximum(abs(low), abs(high)), labeled)
    beyond_chance = chdtri(labeled.n_classes - 1, constants.CHANCE_COLUMNS / x.shape[1])
    strongest = np.argsort(-scores, kind="stable")[: constants.MOST_COLUMNS // 2]

    # A column is as full as it has cells apart from its commonest value, which is 0 or an end.
    n_usual = x.shape[0] - (x != 0).sum(axis=0)
    if not sparse.issparse(x):
        n_usual = np.max([n_usual, (x == low).sum(axis=0), (x == high).sum(axis=0)], axis=0)
    n_usual[strongest[scores[strongest] > beyond_chance]] = -1
    return np.sort(np.argsort(n_usual, kind="stable")[: constants.MOST_COLUMNS])


def _association(x: Matrix, labeled: LabeledSet) -> Floats:
    """For each column, the rows times the share of its variance that lies between the classes.

    For a column that is unrelated to the classes, this is about chi-squared.
    """
    if not len(labeled):
        return np.zeros(x.shape[1])
    members = np.eye(labeled.n_classes)[labeled.classes]
    sizes, means = members.sum(axis=0), np.ravel(x.mean(axis=0))
    class_means = (x.T @ members) / np.maximum(sizes, 1)
    variances = np.ravel((x * x).mean(axis=0)) - means**2
    return np.asarray((class_means - means[:, None]) ** 2 @ sizes / np.maximum(variances, 1e-12))
