"""The range of each number that a fit has seen, and a warning for new rows that lie beyond it.

Beyond that range a kernel fades and a rank stops, so answers there can be sure and wrong. So can
those for a column in another unit, whose numbers may well lie within the range.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from .._base.arrays import Flags, Floats, Ints, Matrix, dense, ends_of, sampled
from .._base.messages import count, listed, warn
from .._base.variables import columns_outside
from .._base.warning_classes import DriftWarning
from .rows.dataset import Dataset

# r-bridge/R has the same rule.
_SLACK = 0.02  # as a share of the range
_FEWEST_ROWS, _LEAST_SHARE = 5, 0.1
_CHANCE = 1e-6  # that rows from the same source would lie beyond the range so often
# A column is in another unit if its values are at least so many times larger or smaller, by so many
# standard errors, while the spread of their logarithms changes by under this factor.
_LEAST_FACTOR, _LEAST_ERRORS, _MOST_SPREAD_FACTOR = 2, 6, 1.5
_FEWEST_SIZED_ROWS, MOST_SIZED_ROWS = 10, 1000


@dataclass(frozen=True, eq=False)
class SeenRanges:
    """The `low` and `high` ends, with some slack, of these `columns` of the design matrix."""

    columns: Ints
    low: Floats
    high: Floats
    n_rows: int
    sizes: Floats | None = None  # `_sizes_of` the columns, unless they are sparse

    @classmethod
    def of(cls, dataset: Dataset, x: Matrix) -> Self:
        """`x` has the rows of the `dataset` that shaped the fit."""
        is_number = dataset.scalable & columns_outside(dataset.variables, x.shape[1])
        low, high = (end[is_number] for end in ends_of(x))
        with np.errstate(over="ignore"):
            slack = _SLACK * high - _SLACK * low + 1e-6 * np.maximum(abs(low), abs(high))
            low, high = low - slack, high + slack
        columns = np.flatnonzero(is_number)
        sizes = None if sparse.issparse(x) else _sizes_of(log_moments(x, columns))
        return cls(columns, low, high, x.shape[0], sizes)

    def rescaled(self, moments: Floats) -> Iterator[tuple[int, float]]:
        """The columns in which rows with these `log_moments` are the seen ones times a factor."""
        if self.sizes is None:
            return
        # Each is (old and new, columns).
        counts, means, spreads = np.stack([self.sizes, _sizes_of(moments)], axis=1)
        shift = means[1] - means[0]
        error = np.sqrt((spreads**2 / counts.clip(1)).sum(axis=0))
        is_far = abs(shift) > np.maximum(np.log(_LEAST_FACTOR), _LEAST_ERRORS * error)
        is_same_shape = spreads.max(axis=0) + 1e-6 < _MOST_SPREAD_FACTOR * spreads.min(axis=0)
        is_known = counts.min(axis=0) >= _FEWEST_SIZED_ROWS
        for place in np.flatnonzero(is_far & is_same_shape & is_known):
            yield int(self.columns[place]), float(np.exp(min(shift[place], 700)))

    def count_beyond(self, x: Matrix) -> Ints:
        """For each of the `columns`, the rows of `x` that lie beyond its range."""
        counts = np.zeros(len(self.columns), dtype=np.intp)
        if x.shape[0]:
            low, high = (end[self.columns] for end in ends_of(x))
            passed = np.flatnonzero((low < self.low) | (high > self.high))
            for some in np.array_split(passed, 1 + len(passed) // 64):  # `x` may be sparse
                cells = dense(x[:, self.columns[some]])
                counts[some] = ((cells < self.low[some]) | (cells > self.high[some])).sum(axis=0)
        return counts

    def are_telling(self, counts: Ints, n_new: int) -> Flags:
        """Flags for the `counts` that are too many, of `n_new` rows, for rows like the fit's."""
        # The chance that, of the old and new rows together, so many of the outermost are all new.
        n_all = self.n_rows + n_new
        log_chance = gammaln(n_new + 1) - gammaln(n_new - counts + 1)
        log_chance -= gammaln(n_all + 1) - gammaln(n_all - counts + 1)
        are_many = counts >= max(_FEWEST_ROWS, _LEAST_SHARE * n_new)
        return np.asarray(are_many & (log_chance < np.log(_CHANCE)))


def log_moments(x: Matrix, columns: Ints) -> Floats:
    """(3, columns): the cells other than 0, and the sums of their logarithms and of its squares."""
    cells = abs(dense(x[sampled(x.shape[0], MOST_SIZED_ROWS)][:, columns]))
    logs = np.log(cells, out=np.zeros(cells.shape), where=cells > 0)
    return np.array([np.count_nonzero(cells, axis=0), logs.sum(axis=0), (logs**2).sum(axis=0)])


def _sizes_of(moments: Floats) -> Floats:
    """(3, columns): the cells other than 0, and the mean and the spread of their logarithms."""
    means, squares = moments[1:] / moments[0].clip(1)
    return np.array([moments[0], means, np.sqrt((squares - means**2).clip(0))])


def in_another_unit(column: str, factor: float, rows: str, others: str) -> str:
    rounded = float(f"{factor:.2g}")
    return (
        f"In {listed([column])}, the {rows} have about {rounded:g} times the values of {others}. "
        "If the unit or the currency has changed, convert them, or their answers may be wrong "
        "however sure they look."
    )


class RangeWatch:
    """Counts the rows of one call that lie beyond what was `seen`, a block at a time."""

    def __init__(self, seen: SeenRanges | None) -> None:
        self._seen, self._n_rows = seen, 0
        self._counts = np.zeros(len(seen.columns) if seen else 0, dtype=np.intp)
        self._moments = np.zeros((3, len(self._counts)))

    def around(self, answer: Callable[[Matrix], Any]) -> Callable[[Matrix], Any]:
        """`answer`, which now also counts the unscaled rows that it is given."""

        def counting(x: Matrix) -> Any:
            if self._seen:
                self._n_rows += x.shape[0]
                self._counts += self._seen.count_beyond(x)
                if self._seen.sizes is not None:
                    self._moments += log_moments(x, self._seen.columns)
            return answer(x)

        return counting

    def warn(self, column_names: Sequence[str]) -> None:
        if not self._seen:
            return
        for column, factor in self._seen.rescaled(self._moments):
            warn(
                in_another_unit(column_names[column], factor, "new rows", "the fit's"), DriftWarning
            )
            return
        telling = np.flatnonzero(self._seen.are_telling(self._counts, self._n_rows))
        if not len(telling):
            return
        telling = telling[np.argsort(-self._counts[telling], kind="stable")]
        first, *others = (column_names[column] for column in self._seen.columns[telling])
        warn(
            f"{self._counts[telling[0]]:,} of {count(self._n_rows, 'row')} lie beyond the range "
            f"that the model has seen in {listed([first])}"
            + (f", and many in {listed(others)}" if others else "")
            + ", so their answers may be wrong however sure they look. Check that the unit is the "
            "same. If it is, leave such a column out, or label some of these rows and fit again.",
            DriftWarning,
        )
