"""Step 5: what answers for new rows, and the check that it too gains on the baseline."""

from dataclasses import replace

import numpy as np

from . import reasons
from .arrays import Ints, sampled
from .blocks import blocks
from .classify import classify_rows
from .options import Options
from .outcome import Improvement, Predictor
from .partition import RowPartition
from .safe.gain import Gain
from .safe.guard import guarded_labels
from .scaled_rows import ScaledRows
from .spare_labels import SpareLabels
from .surrogate import NEVER, Surrogate
from .svm.machine import Svm
from .workers import Workers

_SHARES_OF_THE_WAY = 1, 0.5, 0.2, 0.08, 0.03  # from the baseline to the SVM of the safe labels
_MOST_CHECKED = 10_000  # rows on which a predictor that follows the committee is checked


def svm_for_new_rows(
    x: ScaledRows,
    partition: RowPartition,
    baseline: Svm,
    improvement: Improvement,
    options: Options,
    workers: Workers,
) -> Predictor:
    """The SVM of the safe labels if it passes the check, or else one on the way to it."""
    gain, n_rows = improvement.gain, len(partition.unlabeled)
    checked = sampled(n_rows, _MOST_CHECKED if options.uses_committee else n_rows)
    if options.uses_committee or len(checked) > options.search_rows:
        gain = _plain_gain(gain, checked)
    rows, labels = partition.unlabeled[checked], improvement.labels[checked]

    def predictor(svm: Svm, classes: Ints, reason: str) -> Predictor:
        agreement = float(np.mean(classes == labels))
        return Predictor(svm, improvement.surrogate, svm is baseline, reason, agreement)

    svm = improvement.imitate()
    spare = SpareLabels(x, partition, baseline, options, workers)
    if options.uses_committee and spare.refute_svm(svm):  # the published steps have asked them
        return predictor(baseline, gain.baseline, reasons.SVM_FAILED_ON_LABELS)
    for share in _SHARES_OF_THE_WAY:
        between = svm if share == 1 else baseline.toward(svm, share, x)
        classes = classify_rows(between, x, rows, workers)[0]
        if gain.worst_case(classes) > 0:
            return predictor(between, classes, reasons.GAINED)
    return predictor(baseline, gain.baseline, reasons.NOT_REPRODUCED)


def committee_for_new_rows(
    x: ScaledRows,
    partition: RowPartition,
    baseline: Svm,
    improvement: Improvement,
    options: Options,
    workers: Workers,
) -> Predictor:
    """The surrogate, with its margin raised until it passes the check."""
    surrogate = improvement.surrogate
    assert surrogate is not None
    assert surrogate.margin is not None
    checked = sampled(len(partition.unlabeled), _MOST_CHECKED)
    gain, rows = _plain_gain(improvement.gain, checked), partition.unlabeled[checked]
    runs = blocks(len(rows), max(x.shape[1], len(surrogate.weights)))
    logits = np.vstack(workers.map(lambda run: surrogate.logits(x[rows[run]]), runs, "Checking"))
    best = logits.argmax(axis=1)
    lead = logits.max(axis=1) - logits[np.arange(len(rows)), gain.baseline]

    is_kept = guarded_labels(gain, best, lead, surrogate.margin) == gain.baseline
    margin = float(lead[is_kept].max(initial=surrogate.margin))
    if margin > surrogate.margin:  # clear of that row, whatever the rounding
        margin *= 1 + 1e-6
    if gain.worst_case(np.where(lead > margin, best, gain.baseline)) > 0:
        return Predictor(baseline, replace(surrogate, margin=margin), False, reasons.GAINED)
    return baseline_for_new_rows(baseline, surrogate, reasons.COMMITTEE_NOT_REPRODUCED)


def baseline_for_new_rows(baseline: Svm, surrogate: Surrogate | None, reason: str) -> Predictor:
    """The `surrogate` still gives the probabilities."""
    if surrogate is not None and surrogate.margin is not None:
        surrogate = replace(surrogate, margin=NEVER)
    return Predictor(baseline, surrogate, True, reason)


def _plain_gain(gain: Gain, checked: Ints) -> Gain:
    """On these unlabeled rows, with a loss that counts no more than a gain.

    A predictor cannot trace rows that it never saw, or a boundary from another kernel. It must
    still be more accurate than the baseline under every separator.
    """
    return Gain(gain.baseline[checked], gain.separators[checked], 1, gain.balanced)
