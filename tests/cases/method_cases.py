"""Small seeded problems for the core's tests."""

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from sklearn.datasets import make_blobs

from s4vm_formula._base.options import Options
from s4vm_formula._base.workers import start_workers
from s4vm_formula._fitting.pipeline import fit_arrays
from s4vm_formula._fitting.rows.dataset import Dataset
from s4vm_formula._method.committee.committee import fit_committee
from s4vm_formula._method.svm.kernels import Kernel
from s4vm_formula._method.svm.machine import class_pairs
from s4vm_formula._method.svm.s3vm import Problem

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)
randoms = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def make_problem(kernel, row_costs, n_labeled, class_weights=(1, 1)):
    kernel = kernel.astype(np.float32)
    return Problem(
        kernel=kernel,
        diagonal=kernel.diagonal().copy(),
        row_costs=np.float32(row_costs),
        class_weights=np.float32(class_weights),
        pairs=class_pairs(len(class_weights)),
        n_labeled=n_labeled,
        stop=np.zeros(1, dtype=bool),
    )


def blobs(n_rows=300, n_classes=2, per_class=2, spread=1.0, seed=0):
    """Rows, the true classes, and a response in which only the first few of a class are known."""
    centers = 4 * np.eye(n_classes, max(n_classes, 8))
    x, truth = make_blobs(n_rows, centers=centers, cluster_std=spread, random_state=seed)
    y = np.full(n_rows, np.nan)
    for label in range(n_classes):
        y[np.flatnonzero(truth == label)[:per_class]] = label
    return x, truth, y


def problem_of(x, y, arguments):
    names = tuple(str(label) for label in range(int(np.nanmax(y)) + 1))
    options = Options.checked(**{"type": "C", "random_state": 0, "scale": False} | arguments)
    columns = tuple(map(str, range(x.shape[1])))
    return Dataset(x, y, np.ones(len(columns), bool), columns, names), options


def fit(x, y, **arguments):
    return fit_arrays(*problem_of(x, y, arguments))


def committee_of(x, y, **arguments):
    dataset, options = problem_of(x, y, arguments)
    kernel = Kernel(options.kernel, 1 / x.shape[1], 3, 0)
    with start_workers(1, progress=False) as workers:
        return fit_committee(*dataset.partitioned(options), kernel, options, workers)
