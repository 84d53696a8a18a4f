"""Rows that are like each other but unlike every labeled row: perhaps a class with no label."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from .._base.arrays import Floats, Ints
from .._base.options import Options
from .._fitting.fit import Fit
from .._fitting.rows.dataset import Dataset
from .._method import constants
from .._method.scaled_rows import ScaledRows
from .label_walk import LabelWalk, nearest_landmarks


class UnfamiliarGroup(NamedTuple):
    share: float  # of all rows
    rows: Ints  # some of its rows, the most typical first


class Familiarity:
    """What a `LabelWalk` says of the dataset's rows. `x` has them scaled."""

    def __init__(self, dataset: Dataset, x: ScaledRows, n_jobs: int | None) -> None:
        self._dataset, self._x, self._n_jobs = dataset, x, n_jobs
        self._walk = LabelWalk.over(x, len(dataset.y), dataset.labeled, n_jobs)

    @classmethod
    def before_a_fit(cls, dataset: Dataset, options: Options) -> "Familiarity":
        return cls(dataset, dataset.scaled(options.scale)[1], options.n_jobs)

    @classmethod
    def of(cls, dataset: Dataset, fit: Fit) -> "Familiarity":
        scale = fit.x_scaling.apply
        x = ScaledRows(dataset.x, dataset.scalable, scale, fit.wild, dataset.variables)
        return cls(dataset, x, fit.options.n_jobs)

    def scores(self) -> Floats:
        """For each unlabeled row: 1 if the walk meets no label, and 1 / e at the overall rate."""
        rows, landmarks = self._dataset.unlabeled, self._walk.landmarks
        nearest = nearest_landmarks(self._x, rows, landmarks, self._n_jobs)
        return np.asarray(np.exp(-self._walk.label_rate)[nearest])

    def groups(self) -> list[UnfamiliarGroup]:
        """The linked landmarks that are too many to lack a label by chance, clearest first."""
        walk = self._walk
        isolation = 1 - walk.label_rate / constants.UNFAMILIAR_LABEL_RATE  # 1 if no label is met
        is_unlabeled = np.isnan(self._dataset.y[walk.landmarks])
        isolated = np.flatnonzero((isolation > 0) & (walk.n_labels == 0) & is_unlabeled)
        group_of = connected_components(walk.links[isolated][:, isolated])[1]
        missing_labels = np.bincount(group_of, (isolation * walk.n_expected)[isolated])
        n_clear = np.sum(missing_labels >= constants.UNFAMILIAR_MISSING_LABELS)
        # A landmark is typical of its group if its neighbours are isolated too.
        typical_first = np.argsort(-(walk.links @ isolation)[isolated], kind="stable")
        groups = []
        for group in np.argsort(-missing_labels, kind="stable")[:n_clear]:
            members = isolated[typical_first][group_of[typical_first] == group]
            share = walk.n_copies[members].sum() / walk.n_copies.sum()
            groups.append(UnfamiliarGroup(share, walk.landmarks[members]))
        return groups
