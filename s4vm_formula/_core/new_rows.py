"""Step 5: what answers for new rows, and the check that it too gains on the baseline."""

import numpy as np

from . import reasons
from .arrays import Ints, sampled
from .baseline import classify_rows
from .options import Options
from .outcome import Improvement
from .partition import RowPartition
from .safe.gain import Gain
from .scaled_rows import ScaledRows
from .svm.machine import Svm
from .workers import Workers

_SHARES_OF_THE_WAY = 1, 0.5, 0.2, 0.08, 0.03  # from the baseline to the SVM of the safe labels
_MOST_CHECKED = 10_000  # rows on which the committee's SVM is checked


def svm_for_new_rows(
    x: ScaledRows,
    partition: RowPartition,
    baseline: Svm,
    improvement: Improvement,
    options: Options,
    workers: Workers,
) -> tuple[Ints, Svm, str]:
    """The SVM of the safe labels if it passes the check, or else one on the way to it."""
    gain, rows, svm = improvement.gain, partition.unlabeled, improvement.imitate()
    if _fails_on_spare_labels(svm, baseline, x, partition, workers):
        return gain.baseline, baseline, reasons.FAILED_ON_LABELS
    if options.uses_committee or len(rows) > options.search_rows:
        # An SVM cannot trace rows that it never saw, or a boundary from another kernel. It must
        # still be more accurate than the baseline under every separator.
        some = sampled(len(rows), _MOST_CHECKED) if options.uses_committee else slice(None)
        gain, rows = Gain(gain.baseline[some], gain.separators[some], 1, gain.balanced), rows[some]
    for share in _SHARES_OF_THE_WAY:
        between = svm if share == 1 else baseline.toward(svm, share, x)
        if gain.worst_case(classify_rows(between, x, rows, workers)[0]) > 0:
            return improvement.labels, between, reasons.GAINED
    return improvement.labels, baseline, reasons.NOT_REPRODUCED


def _fails_on_spare_labels(
    svm: Svm, baseline: Svm, x: ScaledRows, partition: RowPartition, workers: Workers
) -> bool:
    """A search on a sample of the labeled rows knows less than the baseline. The others judge."""
    spare = np.delete(np.arange(len(partition.classes)), partition.labeled_sample)
    if not len(spare):
        return False
    known = partition.classes[spare]
    weights = partition.weights[spare] * partition.class_weights[known]
    new, old = (classify_rows(m, x, partition.labeled[spare], workers)[0] for m in (svm, baseline))
    return bool(weights @ (new == known) <= weights @ (old == known))
