"""The range of each number that a fit has seen, and a warning for new rows that lie beyond it.

Beyond that range a kernel fades and a rank stops, so answers there can be sure and wrong.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import gammaln

from .._core.arrays import Flags, Floats, Ints, Matrix, dense, ends_of
from .._core.messages import count, listed, warn
from .._core.variables import columns_outside
from .rows.dataset import Dataset

# r-bridge/R has the same rule.
_SLACK = 0.02  # as a share of the range
_FEWEST_ROWS, _LEAST_SHARE = 5, 0.1
_CHANCE = 1e-6  # that rows from the same source would lie beyond the range so often


@dataclass(frozen=True, eq=False)
class SeenRanges:
    """The `low` and `high` ends, with some slack, of these `columns` of the design matrix."""

    columns: Ints
    low: Floats
    high: Floats
    n_rows: int

    @classmethod
    def of(cls, dataset: Dataset, x: Matrix) -> Self:
        """`x` has the rows of the `dataset` that shaped the fit."""
        is_number = dataset.scalable & columns_outside(dataset.variables, x.shape[1])
        low, high = ends_of(x if is_number.all() else x[:, is_number])
        with np.errstate(over="ignore"):
            slack = _SLACK * high - _SLACK * low + 1e-6 * np.maximum(abs(low), abs(high))
            return cls(np.flatnonzero(is_number), low - slack, high + slack, x.shape[0])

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


class RangeWatch:
    """Counts the rows of one call that lie beyond what was `seen`, a block at a time."""

    def __init__(self, seen: SeenRanges | None) -> None:
        self._seen, self._n_rows = seen, 0
        self._counts = np.zeros(len(seen.columns) if seen else 0, dtype=np.intp)

    def around(self, answer: Callable[[Matrix], Any]) -> Callable[[Matrix], Any]:
        """`answer`, which now also counts the unscaled rows that it is given."""

        def counting(x: Matrix) -> Any:
            if self._seen:
                self._n_rows += x.shape[0]
                self._counts += self._seen.count_beyond(x)
            return answer(x)

        return counting

    def warn(self, column_names: Sequence[str], classifies: bool) -> None:
        if not self._seen:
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
            + ", so their answers may be wrong however sure they look. Leave such a column out, "
            + ("or fit again with these rows as `unlabeled`." if classifies else "or fit again.")
        )
