"""Rows that have the same cells, and so are no independent test of each other."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from .arrays import Floats, Ints, Matrix


def first_copies(x: Matrix) -> Ints:
    """For each row, the first one that has the same cells."""
    cells = sparse.csr_array(x)
    runs = map(slice, cells.indptr, cells.indptr[1:])
    keys = (cells.indices[run].tobytes() + cells.data[run].tobytes() for run in runs)
    seen: dict[bytes, int] = {}
    return np.array([seen.setdefault(key, row) for row, key in enumerate(keys)])


def joined_groups(originals: Ints, groups: Floats) -> Ints:
    """Groups that hold copies of one row become one group."""
    n_rows = len(originals)
    group_nodes = n_rows + np.unique(groups, return_inverse=True)[1]
    ties = sparse.csr_array((np.ones(n_rows), (originals, group_nodes)), (2 * n_rows, 2 * n_rows))
    return np.asarray(connected_components(ties, directed=False)[1][originals])
