"""Rows that are like each other but unlike every labeled row: perhaps a class with no label.

A sample of landmarks stands for all rows, and each row belongs to the nearest one. A random walk
between neighbouring landmarks meets labels at about their overall rate, unless it is caught in a
group that has none.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..._core.arrays import NO_ROWS, Floats, Ints
from ..._core.blocks import blocks
from ..._core.messages import count, listed
from ..._core.options import Options
from ..._core.scaled_rows import ScaledRows
from ..._core.svm.kernels import squared_distances
from ..._core.workers import start_workers
from ..._fitting.advice import rows_to_label
from ..._fitting.fit import Fit
from ..._fitting.rows.dataset import Dataset

_LANDMARKS = 1000
_NEIGHBOURS = 10
_STEPS, _GOES_ON = 60, 0.95  # of the walk
_SCARCE = 0.6  # in a group, the walk meets labels at less than this share of their overall rate
_TELLING = 2.6  # labels that a group's size promises, each weighed by how far it is cut off


class Familiarity:
    """`x` has the dataset's scaled rows. The same rows always give the same answers."""

    def __init__(self, dataset: Dataset, x: ScaledRows) -> None:
        self._dataset, self._x = dataset, x
        n_rows = len(dataset.y)
        drawn = np.random.default_rng(0).choice(n_rows, min(n_rows, _LANDMARKS), replace=False)
        sample = drawn[~np.isin(drawn, x.wild)]
        with start_workers(1, progress=False):
            distances = squared_distances(x[sample], x[sample])
        # Copies of a row are one landmark, or they would be each other's only neighbours.
        kept, self._sizes = np.unique(distances.argmin(axis=1), return_counts=True)
        self._landmarks = sample[kept]
        self._links = _links(distances[kept][:, kept])
        self._labels = np.bincount(self._nearest(dataset.labeled), minlength=len(kept))
        self._promised = self._sizes * self._labels.sum() / len(sample)
        met, promised = _walk(self._links, np.column_stack([self._labels, self._promised])).T
        self._rate = met / promised

    @classmethod
    def of(cls, dataset: Dataset, fit: Fit) -> "Familiarity":
        return cls(dataset, ScaledRows(dataset.x, dataset.scalable, fit.x_scaling.apply, fit.wild))

    def scores(self) -> Floats:
        """For each unlabeled row: 1 if the walk meets no label, and 1 / e at the overall rate."""
        return np.asarray(np.exp(-self._rate)[self._nearest(self._dataset.unlabeled)])

    def groups(self) -> list[tuple[float, Ints]]:
        """Those too large to lack a label by chance, clearest first.

        Each is its share of all rows, and some of its rows, the most typical first.
        """
        is_unlabeled = np.isnan(self._dataset.y[self._landmarks])
        apart = np.flatnonzero((self._rate < _SCARCE) & (self._labels == 0) & is_unlabeled)
        group = connected_components(self._links[apart][:, apart])[1]
        isolation = 1 - self._rate / _SCARCE
        evidence = np.bincount(group, (isolation * self._promised)[apart])
        order = np.argsort(-(self._links @ isolation)[apart], kind="stable")
        clear = np.argsort(-evidence, kind="stable")[: np.sum(evidence >= _TELLING)]
        members = (apart[order][group[order] == number] for number in clear)
        return [(self._sizes[m].sum() / self._sizes.sum(), self._landmarks[m]) for m in members]

    def remark(self) -> Iterator[str]:
        for share, rows in self.groups()[:1]:
            size = int(float(f"{share * len(self._dataset.y):.2g}"))
            yield (
                f"About {count(size, 'unlabeled row')}, such as "
                f"{listed(self._dataset.names_of(rows[:3]))}, lie together and are unlike every "
                "labeled row. They may be a class with no label; `next_labels` asks about them."
            )

    def _nearest(self, rows: Ints) -> Ints:
        landmarks = self._x[self._landmarks]

        def nearest(block: slice) -> Ints:
            with np.errstate(over="ignore", invalid="ignore"):  # a wild row can be that far
                return np.asarray(squared_distances(self._x[rows[block]], landmarks).argmin(axis=1))

        runs = blocks(len(rows), len(self._landmarks), cached=True)
        with start_workers(None if len(runs) > 1 else 1, progress=False) as workers:
            return np.concatenate(workers.map(nearest, runs, "Unfamiliar rows"))


def rows_to_ask(dataset: Dataset, options: Options, n: int, exclude: Ints) -> tuple[Ints, Floats]:
    """The batch of `next_labels`, which opens with a row of each unfamiliar group."""
    first = NO_ROWS
    if options.classifies and len(dataset.unlabeled):
        for _, rows in Familiarity(dataset, dataset.scaled(options.scale)[1]).groups():
            first = np.r_[first, rows[~np.isin(rows, exclude)][:1]]
    return rows_to_label(dataset, options, n, exclude=exclude, first=first)


def _links(distances: Floats) -> sparse.csr_array:
    """Between each landmark and its neighbours, of which it is one itself."""
    n, each = len(distances), min(_NEIGHBOURS + 1, len(distances))
    near = np.argpartition(distances, each - 1)[:, :each].ravel()
    links = sparse.csr_array((np.ones(len(near)), near, each * np.arange(n + 1)), (n, n))
    return links + links.T


def _walk(links: sparse.csr_array, values: Floats) -> Floats:
    """The sum of the `values` that a walk from each landmark is expected to meet."""
    step, met = _GOES_ON / links.sum(axis=1)[:, None], values
    for _ in range(_STEPS):
        met = values + step * (links @ met)
    return met
