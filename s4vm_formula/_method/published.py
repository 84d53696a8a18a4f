"""Steps 2 to 4 as Li and Zhou (ICML 2011) published them, in the model's own kernel."""

from dataclasses import replace
from functools import cache

import numpy as np

from .._base.arrays import spaced
from .._base.options import Options
from .._base.workers import Workers
from . import reasons
from .classify import classify_rows
from .outcome import Improvement, Labelings
from .partition import RowPartition
from .predictors.by_svm import SvmPredictor
from .predictors.interface import Baseline
from .safe.gain import Gain
from .safe.program import safe_labels
from .scaled_rows import ScaledRows
from .separators.search import find_separators
from .separators.separator import label_rows
from .separators.space import ModelSpace
from .spare_labels import SpareLabels


def improve_as_published(
    x: ScaledRows, partition: RowPartition, baseline: Baseline, options: Options, workers: Workers
) -> Improvement:
    unlabeled, searched = partition.unlabeled, partition.unlabeled_sample
    present, margins = classify_rows(baseline.svm, x, unlabeled, workers, with_margins=True)

    # Step 2: the separators.
    space = ModelSpace.build(x, partition, baseline.svm.kernel, options, workers)
    found, are_convincing = find_separators(space, present[searched])
    is_sample = len(unlabeled) > options.search_rows
    separators = label_rows(found, x, unlabeled, searched, is_sample, workers)
    wild = np.searchsorted(unlabeled, x.wild)
    separators[wild] = present[wild, None]

    # Steps 3 and 4: the safe labels, and their check.
    gain = Gain(present, separators, options.risk_aversion, options.is_balanced)
    safe = safe_labels(gain, margins)
    labels = safe.labels if are_convincing else present

    @cache
    def imitate() -> SvmPredictor:
        rows = space
        if is_sample:
            disputed = _mostly_disputed(partition, gain)
            rows = ModelSpace.build(x, disputed, space.kernel, options, workers)
        return SvmPredictor(rows.reproduce(labels[rows.partition.unlabeled_sample]))

    objectives = np.array([separator.objective for separator in found])
    record = Labelings(separators, objectives, safe.weights, partition.n_searched(options))
    would_change = (safe.labels != present).any()
    reason = reasons.ONE_SIDED if would_change else reasons.why_no_gain(gain, safe.bound)
    spare = SpareLabels(x, partition, baseline, options, workers)
    if len(spare.rows) and (labels != present).any() and spare.refute_svm(imitate().svm):
        labels, reason = present, reasons.FAILED_ON_LABELS
    return Improvement(gain, labels, record, reason, imitate, baseline)


def _mostly_disputed(partition: RowPartition, gain: Gain) -> RowPartition:
    """With a new sample, since disputed rows alone show where the safe labels change."""
    sample = partition.unlabeled_sample
    disputed = gain.disputed[spaced(len(gain.disputed), 3 * len(sample) // 4)]
    others = sample[spaced(len(sample), len(sample) - len(disputed))]
    return replace(partition, unlabeled_sample=np.union1d(disputed, others))
