"""The rows to label when none is: one from the middle of each cluster."""

import warnings
from dataclasses import replace

import numpy as np
from scipy import sparse

from .._base.arrays import Ints, Matrix
from .._base.messages import require
from .._base.options import Options, is_count
from .._base.workers import start_workers, without_openmp
from .._fitting.rows.dataset import Dataset
from .adviser import MOST_ASKED

_SAMPLE = 5000
_TAIL = 0.05  # of each column, which is clipped so that no cluster is spent on a few far rows
_MOST_RESTARTED = 100  # more clusters than this differ little from one start to the next


def first_rows(dataset: Dataset, options: Options, n: int) -> Ints:
    """Rows of the dataset, that of the largest cluster first. Its labels are not read."""
    from sklearn.cluster import KMeans  # slow to import
    from sklearn.exceptions import ConvergenceWarning

    require(is_count(n, 1) and n <= MOST_ASKED, "n", f"a whole number from 1 to {MOST_ASKED}", n)
    random, n_rows = np.random.default_rng(options.random_state), len(dataset.y)
    sample = random.choice(n_rows, min(n_rows, _SAMPLE), replace=False)
    n_starts = 3 if n <= _MOST_RESTARTED else 1
    clusters = KMeans(min(n, len(sample)), n_init=n_starts, random_state=random.integers(2**32))
    clusters.set_output(transform="default")  # whatever the caller's `set_config` says
    with (
        start_workers(1, progress=False),
        without_openmp(),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),  # of equal rows
    ):
        distances = clusters.fit_transform(_rows_to_cluster(dataset.take(sample), options))
    picks: list[int] = []
    sizes = np.bincount(clusters.labels_, minlength=distances.shape[1])
    for cluster in np.argsort(-sizes, kind="stable"):
        distances[picks, cluster] = np.inf
        picks.append(int(distances[:, cluster].argmin()))
    return sample[picks]


def _rows_to_cluster(sample: Dataset, options: Options) -> Matrix:
    """The sample's rows, clipped and scaled: (rows, columns + 1), or as they are if sparse."""
    x = sample.x
    if not sparse.issparse(x):
        low, high = np.quantile(x, [_TAIL, 1 - _TAIL], axis=0)
        x = np.clip(x, low, high) if (low < high).any() else x
    x = replace(sample, x=x, y=np.zeros(x.shape[0])).scaled(options.scale)[1][:]
    if sparse.issparse(x):
        return x
    # With many columns, the rows nearest to any mean are all from the middle of the table. Their
    # distance from that middle, as one more column, lets the outer rows be chosen too.
    return np.column_stack([x, np.linalg.norm(x - x.mean(axis=0), axis=1)])
