"""Advice on labels. It fits the committee afresh, from the rows and nothing of the fit."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from .._base.arrays import NO_ROWS, Floats, Ints, Singles, class_type, sampled
from .._base.messages import require
from .._base.options import Options, is_count
from .._base.workers import Workers, start_workers
from .._fitting.guessed import read_guesses
from .._fitting.rows.dataset import Dataset
from .._method.baseline import choose_kernel
from .._method.guesses.given import Guesses
from .._method.partition import MOST_SAMPLED_LABELS, RowPartition
from .._method.scaled_rows import ScaledRows
from .._method.svm.kernels import Kernel

# The committee is imported where it is used, as it loads numba.
if TYPE_CHECKING:
    from .._method.committee.committee import Committee
    from .._method.guesses.panel import Panel

MOST_ASKED = 1000
_POOL = 2000  # unlabeled rows to choose among


@dataclass(frozen=True)
class _Adviser:
    """The rows of a classification, and the settings with which all advice fits its committee."""

    x: ScaledRows
    partition: RowPartition
    options: Options
    guesses: Guesses | None

    @classmethod
    def of(cls, dataset: Dataset, options: Options, asked: str) -> "_Adviser":
        if not options.classifies:
            raise ValueError(f"`{asked}` needs classes, and {options.type} has none.")
        # One model always gives one answer, in any language and even if it had no seed.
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
        guesses = read_guesses(dataset, options) if dataset.has_guesses else None
        return cls(*dataset.partitioned(options), options, guesses)

    def kernel(self, workers: Workers) -> Kernel:
        return choose_kernel(self.x, self.partition.sample_rows, self.options, workers)

    def committee(self, workers: Workers, partition: RowPartition) -> "Committee":
        """`partition` may have other samples."""
        from .._method.committee.committee import fit_committee

        return fit_committee(self.x, partition, self.kernel(workers), self.options, workers)

    def panel(self, workers: Workers, partition: RowPartition, guesses: Guesses) -> "Panel":
        """What takes the committee's place where there are guesses."""
        from .._method.guesses.panel import fit_panel

        return fit_panel(self.x, partition, guesses, self.kernel(workers), self.options, workers)

    def left_out(self, workers: Workers, part: Ints) -> Floats | Singles:
        """The scores of this `part` of the labeled rows, each by the other labels of the part."""
        from .._method.guesses.opinions import usual_temperature

        partition = replace(self.partition, labeled_sample=part)
        if self.guesses:
            logits = self.panel(workers, partition, self.guesses).left_out[: len(part)]
            return logits / usual_temperature(self.guesses.n_classes)
        committee = self.committee(workers, partition)
        return committee.left_out[committee.merged_into]


def rows_to_label(
    dataset: Dataset, options: Options, n: int, exclude: Ints = NO_ROWS, first: Ints = NO_ROWS
) -> tuple[Ints, Floats]:
    """Rows of the dataset, best first, and their scores. The batch opens with the `first` rows."""
    from .._method.committee.asking import Belief, most_informative

    require(is_count(n, 1) and n <= MOST_ASKED, "n", f"a whole number from 1 to {MOST_ASKED}", n)
    adviser = _Adviser.of(dataset, options, "next_labels")
    partition, unlabeled = adviser.partition, adviser.partition.unlabeled
    if not len(partition.unlabeled_sample):
        raise ValueError("`next_labels` chooses among the unlabeled rows, but there are none.")
    first = first[~np.isin(first, exclude)][:n]
    allowed = np.flatnonzero(~np.isin(unlabeled, np.r_[exclude, first, adviser.x.wild]))
    pool = np.r_[np.searchsorted(unlabeled, first), allowed[sampled(len(allowed), _POOL)]]
    if not len(pool):
        raise ValueError("`exclude` leaves no unlabeled row to ask about.")
    with start_workers(options.n_jobs, progress=False) as workers:
        pooled = replace(partition, unlabeled_sample=pool)
        if adviser.guesses:
            belief = adviser.panel(workers, pooled, adviser.guesses).belief
        else:
            belief = Belief.of(adviser.committee(workers, pooled))
        picks, scores = most_informative(belief, n, options.is_balanced, workers, len(first))
    return unlabeled[pool[picks]], scores


def certainty_of(dataset: Dataset, options: Options, transduction: Ints) -> Singles:
    """The probability of each unlabeled row's label, for a fit that has no `certainty`."""
    from .._method.committee.consensus import hear_committee

    adviser = _Adviser.of(dataset, options, "label_table")
    partition, codes = adviser.partition, adviser.partition.class_codes
    if not len(partition.unlabeled_sample):
        return np.full(len(transduction), 1 / len(codes), dtype=np.float32)
    classes = np.argsort(codes)[np.searchsorted(np.sort(codes), transduction)]
    classes = classes.astype(class_type(len(codes)))
    with start_workers(options.n_jobs, progress=False) as workers:
        x, kernel = adviser.x, adviser.kernel(workers)
        consensus = hear_committee(x, partition, kernel, adviser.options, workers)
        verdicts = consensus.judge(x, partition.unlabeled, classes, workers).verdicts()
    return np.asarray(verdicts.certainty[0])


def labels_to_check(dataset: Dataset, options: Options, n: int) -> tuple[Ints, Ints, Floats]:
    """Rows of the dataset, most doubtful first, the class that others suggest, and their scores."""
    require(is_count(n, 1), "n", "a whole number of at least 1", n)
    adviser = _Adviser.of(dataset, options, "suspect_labels")
    partition, classes = adviser.partition, adviser.partition.classes
    codes = partition.class_codes
    if guesses := adviser.guesses:
        codes, classes = guesses.class_codes, guesses.classes_of(codes)[classes]
    scores = np.zeros((len(classes), len(codes)))
    # Many labels are checked in parts, each of which has its share of every class.
    by_class, n_parts = np.argsort(classes, kind="stable"), -(-len(classes) // MOST_SAMPLED_LABELS)
    with start_workers(options.n_jobs, progress=False) as workers:
        for part in (by_class[first::n_parts] for first in range(n_parts)):
            scores[part] = adviser.left_out(workers, part)

    is_given = np.eye(scores.shape[1], dtype=bool)[classes]
    rivals_lead = np.where(is_given, -np.inf, scores).max(axis=1) - scores[is_given]
    # Without its only label a class is unknown, so the other rows can say nothing against it.
    is_only = (np.bincount(classes)[classes] == 1) & (guesses is None)
    rivals_lead[is_only], scores[is_only] = 0, is_given[is_only]
    ranked = np.argsort(-rivals_lead, kind="stable")[:n]
    suggested = codes[scores.argmax(axis=1)[ranked]]
    return partition.labeled[ranked], suggested, rivals_lead[ranked]
