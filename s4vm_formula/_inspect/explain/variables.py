"""The effect of a variable: the row is predicted with the values of other rows in its place.

A blank would not do. It is filled from the row's other variables, so a variable that they predict
would seem to have no effect. Nor would the mean, which may lie on the boundary between classes, and
is no level of a factor. Averaging over other rows' values is the marginal, or interventional, way
to take a variable out (Janzing, Minorics and Bloebaum, AISTATS 2020).
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from scipy import sparse

from ..._base.arrays import Floats, Ints, Matrix, dense, sampled
from ..._base.blocks import in_blocks
from ..._fitting.fit import Fit
from ..._labels.inference import margins
from .search import Removal, Strongest, strongest_parts

N_DONORS = 20
_POOL = 1000


def support_for(fit: Fit, x: Matrix, labels: Ints) -> Floats:
    """The probability of each row's label or, if the fit has none, the label's margin."""
    if not fit.has_probabilities:
        return margins(fit, x, labels)
    return fit.probabilities(x, int(fit.class_codes.max()) + 1)[np.arange(len(labels)), labels]


def choose_donors(fit: Fit, x: Matrix) -> Matrix:
    """A few of the rows `x` to stand for all, with about the same share of each predicted class."""
    pool = x[sampled(x.shape[0], _POOL)]
    labels = fit.predict(pool).astype(np.intp)
    order = np.lexsort((support_for(fit, pool, labels).round(9), labels))
    return pool[[run[len(run) // 2] for run in np.array_split(order, min(N_DONORS, len(order)))]]


def strongest_variables(
    fit: Fit, x: Matrix, labels: Ints, owners: Ints, donors: Matrix, n: int
) -> Strongest:
    """For each row, up to `n` variables, with how far its label's support falls without each.

    Args:
        owners: For each column, the number of its variable, or -1 if it is to stay.
        donors: The rows whose values stand in, in turn.
    """
    support, n_donors = support_for(fit, x, labels), donors.shape[0]

    def parts_of(row: int) -> Ints:
        columns, cells, others = _stored_cells(x[[row]], donors)
        differing = owners[columns[(cells != others).any(axis=0)]]
        return np.unique(differing[differing >= 0])

    def effects_in(row: int, groups: Sequence[Ints]) -> Floats:
        columns, cells, others = _stored_cells(x[[row]], donors)

        def mean_support(some: slice) -> Floats:
            is_replaced = np.array([np.isin(owners[columns], group) for group in groups[some]])
            mixed = np.where(is_replaced[:, None], others, cells).reshape(-1, len(columns))
            found = support_for(fit, _widened(mixed, columns, x), labels[[row] * len(mixed)])
            return np.asarray(found.reshape(-1, n_donors).mean(axis=1))

        return np.asarray(support[row] - in_blocks(mean_support, len(groups), others.size))

    def effects_of(removals: list[Removal]) -> Floats:
        by_row = groupby(removals, lambda removal: removal.row)
        return np.concatenate(
            [effects_in(row, [removal.parts for removal in of_row]) for row, of_row in by_row]
        )

    return strongest_parts([parts_of(row) for row in range(x.shape[0])], effects_of, n)


def _stored_cells(row: Matrix, donors: Matrix) -> tuple[Ints, Floats, Floats]:
    """The columns that are not 0 throughout a sparse `row` and its `donors`, and their cells."""
    if not sparse.issparse(row):
        return np.arange(row.shape[1]), row, dense(donors)
    columns = np.union1d(row.indices, donors.nonzero()[1])
    return columns, dense(row[:, columns]), dense(donors[:, columns])


def _widened(cells: Floats, columns: Ints, like: Matrix) -> Matrix:
    """Undoes `_stored_cells`."""
    if not sparse.issparse(like):
        return cells
    narrow, shape = sparse.csr_array(cells), (len(cells), like.shape[1])
    return sparse.csr_array((narrow.data, columns[narrow.indices], narrow.indptr), shape)
