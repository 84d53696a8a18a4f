"""How near the labels are to each part of the data, measured by a random walk.

A sample of rows, the landmarks, stands for all of them, and each row belongs to the nearest one.
A walk between neighbouring landmarks meets labels at about their overall rate, unless it is caught
in a group that has none.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .._base.arrays import Floats, Ints, Matrix
from .._base.blocks import blocks_for_threads
from .._base.workers import one_blas_thread, start_workers
from .._method import constants
from .._method.scaled_rows import ScaledRows
from .._method.svm.kernels import distances_in_runs, squared_distances


@dataclass(frozen=True, eq=False)
class LabelWalk:
    """Each array has an entry for each landmark."""

    landmarks: Ints  # their rows
    n_copies: Ints  # the rows of the sample that are equal to it, itself among them
    links: sparse.csr_array  # (landmarks, landmarks): how many of the two have the other nearby
    n_labels: Ints  # the labeled rows that belong to it
    n_expected: Floats  # how many would, if the labels were spread evenly over the rows
    label_rate: Floats  # the labels that a walk from it meets, as a share of those expected

    @classmethod
    def over(cls, x: ScaledRows, n_rows: int, labeled: Ints, n_jobs: int | None) -> "LabelWalk":
        """The same rows always give the same walk."""
        size = min(n_rows, constants.UNFAMILIAR_LANDMARKS)
        drawn = np.random.default_rng(0).choice(n_rows, size, replace=False)
        sample = drawn[~np.isin(drawn, x.wild)]
        with one_blas_thread():
            distances = squared_distances(x[sample], x[sample])
        # Copies of a row are one landmark, or they would be each other's only neighbours.
        kept, n_copies = np.unique(distances.argmin(axis=1), return_counts=True)
        landmarks, links = sample[kept], _link_neighbours(distances[kept][:, kept])
        n_labels = np.bincount(
            nearest_landmarks(x, labeled, landmarks, n_jobs), minlength=len(kept)
        )
        n_expected = n_copies * n_labels.sum() / len(sample)
        met, expected = _sums_along_walk(links, np.column_stack([n_labels, n_expected])).T
        rate = met / expected if len(labeled) else np.full(len(kept), np.nan)
        return cls(landmarks, n_copies, links, n_labels, n_expected, rate)


def nearest_landmarks(x: ScaledRows, rows: Ints, landmarks: Ints, n_jobs: int | None) -> Ints:
    """For each of the `rows`, the position in `landmarks` of the one that it belongs to."""
    targets = x[landmarks]

    def rough(some: Matrix) -> Matrix:
        """Dense rows are twice as quick in single precision, which is enough for this."""
        return some if sparse.issparse(some) else (some - targets[0]).astype(np.float32)

    points = rough(targets)

    def nearest(block: slice) -> Ints:
        with np.errstate(over="ignore", invalid="ignore"):  # a wild row can be that far
            runs = distances_in_runs(rough(x[rows[block]]), points, are_centered=True)
            return np.concatenate([squared.argmin(axis=1) for _, squared in runs])

    tasks = blocks_for_threads(len(rows), x.shape[1])
    with start_workers(n_jobs if len(tasks) > 1 else 1, progress=False) as workers:
        return np.concatenate(workers.map(nearest, tasks, "Unfamiliar rows"))


def _link_neighbours(distances: Floats) -> sparse.csr_array:
    """The symmetric graph of nearest neighbours, in which a landmark is its own neighbour too."""
    n_landmarks = len(distances)
    n_nearest = min(constants.UNFAMILIAR_NEIGHBOURS + 1, n_landmarks)
    nearest = np.argpartition(distances, n_nearest - 1)[:, :n_nearest].ravel()
    row_starts = n_nearest * np.arange(n_landmarks + 1)
    links = sparse.csr_array((np.ones(len(nearest)), nearest, row_starts), distances.shape)
    return links + links.T


def _sums_along_walk(links: sparse.csr_array, values: Floats) -> Floats:
    """The expected sum of the `values`, (landmarks, kinds), met by a walk from each landmark."""
    chance_per_link = constants.WALK_CONTINUATION / links.sum(axis=1)[:, None]
    met = values
    for _ in range(constants.WALK_STEPS):
        met = values + chance_per_link * (links @ met)
    return met
