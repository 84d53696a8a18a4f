"""A round: which rows it asks about, and its sheet."""

from pathlib import Path

import numpy as np

from .._base.arrays import Ints
from .._base.messages import require
from .._base.options import Options
from .._fitting.rows.dataset import Dataset
from .._labels.clusters import first_rows
from .._labels.next_batch import rows_to_ask
from .job_audits import JobAudits


def add_round(
    audits: JobAudits, dataset: Dataset, rows: Ints, options: Options, n: int, everywhere: bool
) -> Path | None:
    """Write a sheet of up to `n` rows, best first. `rows` has the job's number of each dataset row.

    Returns its path, or None if another process has added a sheet first.
    """
    require(isinstance(everywhere, bool | np.bool_), "everywhere", "a truth value", everywhere)
    job = audits.job
    is_askable = job.is_askable[rows]
    if not is_askable.any():
        raise ValueError("No row is left to ask about, but for some that lack a predictor.")
    is_harmless = is_askable & audits.is_uncovered[rows]  # an answer about it ends no audit
    if is_harmless.any() and not everywhere:
        is_askable = is_harmless
    if job.can_fit:
        chosen = rows_to_ask(dataset, options, n, np.flatnonzero(~is_askable))[0]
    else:
        askable = np.flatnonzero(is_askable)
        chosen = askable[first_rows(dataset.take(askable), options, n)]
    return job.folder.add(*job.next_sheet(rows[chosen], "round"), None)
