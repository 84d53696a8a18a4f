"""Which rows a round asks about."""

import numpy as np

from .._core.arrays import Ints
from .._core.options import Options
from .._fitting.rows.dataset import Dataset
from .._results.advice.first import first_rows
from .._results.advice.next_batch import rows_to_ask
from .progress import Progress


def choose_round(
    progress: Progress, dataset: Dataset, rows: Ints, options: Options, n: int
) -> Ints:
    """Up to `n` of the job's rows, best first. `rows` has the job's number of each dataset row."""
    is_askable = progress.is_askable[rows]
    if not is_askable.any():
        raise ValueError("No row is left to ask about, but for some that lack a predictor.")
    if progress.can_fit:
        return rows[rows_to_ask(dataset, options, n, np.flatnonzero(~is_askable))[0]]
    askable = np.flatnonzero(is_askable)
    return rows[askable[first_rows(dataset.take(askable), options, n)]]
