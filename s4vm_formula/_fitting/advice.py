"""Advice on labels. It convenes the committee afresh, from the rows and nothing of the fit."""

from dataclasses import replace

import numpy as np

from .._core.arrays import NO_ROWS, Floats, Ints, Singles, sampled
from .._core.baseline import choose_kernel
from .._core.messages import require
from .._core.options import Options, is_count
from .._core.partition import MOST_SAMPLED_LABELS, RowPartition
from .._core.scaled_rows import ScaledRows
from .._core.workers import start_workers
from .rows.dataset import Dataset

# The committee is imported where it is used, as it loads numba.

MOST_ASKED = 1000
_POOL = 2000  # unlabeled rows to choose among


def rows_to_label(
    dataset: Dataset, options: Options, n: int, exclude: Ints = NO_ROWS, first: Ints = NO_ROWS
) -> tuple[Ints, Floats]:
    """Rows of the dataset, best first, and their scores. The batch opens with the `first` rows."""
    from .._core.committee.advice import most_informative
    from .._core.committee.committee import fit_committee

    require(is_count(n, 1) and n <= MOST_ASKED, "n", f"a whole number from 1 to {MOST_ASKED}", n)
    x, partition, options = _read(dataset, options, "next_labels")
    if not len(partition.unlabeled_sample):
        raise ValueError("`next_labels` chooses among the unlabeled rows, but there are none.")
    first = first[~np.isin(first, exclude)][:n]
    allowed = np.flatnonzero(~np.isin(partition.unlabeled, np.r_[exclude, first, x.wild]))
    pool = np.r_[np.searchsorted(partition.unlabeled, first), allowed[sampled(len(allowed), _POOL)]]
    if not len(pool):
        raise ValueError("`exclude` leaves no unlabeled row to ask about.")
    with start_workers(1, progress=False) as workers:
        kernel = choose_kernel(x, partition.sample_rows, options, workers)
        committee = fit_committee(
            x, replace(partition, unlabeled_sample=pool), kernel, options, workers
        )
        picks, scores = most_informative(committee, n, options.is_balanced, len(first))
    return partition.unlabeled[pool[picks]], scores


def certainty_of(dataset: Dataset, options: Options, transduction: Ints) -> Singles:
    """The probability of each unlabeled row's label, for a fit that has no `certainty`."""
    from .._core.committee.calibration import calibrate
    from .._core.committee.committee import fit_committee
    from .._core.committee.scoring import score_unlabeled

    x, partition, options = _read(dataset, options, "label_table")
    if not len(partition.unlabeled_sample):
        return np.full(len(transduction), 1 / len(partition.class_codes), dtype=np.float32)
    given = np.argsort(partition.class_codes)[
        np.searchsorted(np.sort(partition.class_codes), transduction)
    ]
    with start_workers(options.n_jobs, progress=False) as workers:
        kernel = choose_kernel(x, partition.sample_rows, options, workers)
        committee = fit_committee(x, partition, kernel, options, workers)
        odds = calibrate(committee, partition, options)
        poll = score_unlabeled(committee, odds, partition, given.astype(np.int8), workers)
    return np.asarray(poll.certainty[0])


def labels_to_check(dataset: Dataset, options: Options, n: int) -> tuple[Ints, Ints, Floats]:
    """Rows of the dataset, most doubtful first, the class that others suggest, and their scores."""
    from .._core.committee.committee import fit_committee

    require(is_count(n, 1), "n", "a whole number of at least 1", n)
    x, partition, options = _read(dataset, options, "suspect_labels")
    scores = np.zeros((len(partition.classes), len(partition.class_codes)))
    by_class, n_parts = (
        np.argsort(partition.classes, kind="stable"),
        -(-len(scores) // MOST_SAMPLED_LABELS),
    )
    with start_workers(1, progress=False) as workers:
        kernel = choose_kernel(x, partition.sample_rows, options, workers)
        for part in (by_class[first::n_parts] for first in range(n_parts)):
            own = fit_committee(
                x, replace(partition, labeled_sample=part), kernel, options, workers
            )
            scores[part] = own.left_out[own.places]
    is_given = np.eye(len(partition.class_codes), dtype=bool)[partition.classes]
    doubt = np.where(is_given, -np.inf, scores).max(axis=1) - scores[is_given]
    ranked = np.argsort(-doubt, kind="stable")[:n]
    return (
        partition.labeled[ranked],
        partition.class_codes[scores.argmax(axis=1)[ranked]],
        doubt[ranked],
    )


def _read(
    dataset: Dataset, options: Options, asked: str
) -> tuple[ScaledRows, RowPartition, Options]:
    if not options.classifies:
        raise ValueError(f"`{asked}` needs classes, and {options.type} has none.")
    # One model always gives one answer, in any language and even if it was fitted without a seed.
    options = Options(
        type=options.type,
        kernel="linear" if options.kernel == "linear" else "radial",
        gamma="scale",
        scale=options.scale,
        class_weights=options.class_weights,
        metric=options.metric,
        search_rows=_POOL,
        random_state=0,
        n_jobs=options.n_jobs,
    )
    return *dataset.partitioned(options), options
