"""Step 5: what answers for new rows, and the check that it too gains on the baseline."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from . import reasons, tuned
from .arrays import Floats, Ints, sampled
from .blocks import blocks
from .classify import classify_rows
from .committee.agreement import corrected, corrections
from .options import Options
from .outcome import Improvement, Predictor
from .partition import RowPartition
from .safe.gain import Gain
from .scaled_rows import ScaledRows
from .spare_labels import SpareLabels
from .surrogate import NEVER, Surrogate
from .svm.machine import Svm
from .workers import Workers

_SHARES_OF_THE_WAY = 0.5, 0.2, 0.08, 0.03  # from the baseline to the SVM of the safe labels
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
    rows, surrogate = partition.unlabeled[checked], improvement.surrogate

    svm = improvement.imitate()
    spare = SpareLabels(x, partition, baseline, options, workers)
    if options.uses_committee and spare.refute_svm(svm):  # the published steps have asked them
        return baseline_for_new_rows(baseline, surrogate, reasons.SVM_FAILED_ON_LABELS)
    for between in _on_the_way(baseline, svm, x):
        if gain.worst_case(classify_rows(between, x, rows, workers)[0]) > 0:
            return Predictor(between, surrogate, False, reasons.GAINED)
    return baseline_for_new_rows(baseline, surrogate, reasons.NOT_REPRODUCED)


def follow_the_planes(
    x: ScaledRows,
    partition: RowPartition,
    baseline: Svm,
    improvement: Improvement,
    options: Options,
    workers: Workers,
) -> Improvement:
    """With the labels of a linear SVM on the way to the safe ones, if one passes the full check.

    Planes cannot trace the guard's choice of rows. So that a row has one label, it yields to them.
    """
    gain, svm = improvement.gain, improvement.imitate()
    wild = np.searchsorted(partition.unlabeled, x.wild)
    is_refuted = SpareLabels(x, partition, baseline, options, workers).refute_svm(svm)
    for between in () if is_refuted else _on_the_way(baseline, svm, x):
        labels = classify_rows(between, x, partition.unlabeled, workers)[0]
        labels[wild] = gain.baseline[wild]
        if gain.worst_case(labels) > 0:
            return improvement._replace(labels=labels, imitate=lambda: between, certainty=None)  # noqa: B023
    return improvement._replace(labels=gain.baseline, reason=reasons.NO_SAFE_PLANES)


def _on_the_way(baseline: Svm, svm: Svm, x: ScaledRows) -> Iterator[Svm]:
    yield svm
    for share in _SHARES_OF_THE_WAY:
        yield baseline.toward(svm, share, x)


def committee_for_new_rows(
    x: ScaledRows,
    partition: RowPartition,
    baseline: Svm,
    improvement: Improvement,
    options: Options,
    workers: Workers,
) -> Predictor:
    """The surrogate, corrected where it misses the safe labels, if it then passes the check."""
    surrogate = improvement.surrogate
    assert surrogate is not None
    assert surrogate.margin is not None
    margin = surrogate.margin
    checked = sampled(len(partition.unlabeled), _MOST_CHECKED)
    checked = checked[~np.isin(partition.unlabeled[checked], x.wild)]
    gain, rows = _plain_gain(improvement.gain, checked), partition.unlabeled[checked]
    safe = improvement.labels[checked]

    def logits_by(surrogate: Surrogate) -> Floats:
        runs = blocks(len(rows), max(x.shape[1], len(surrogate.weights)))
        return np.vstack(workers.map(lambda run: surrogate.logits(x[rows[run]]), runs, "Checking"))

    logits, most_landmarks = (
        logits_by(surrogate),
        len(surrogate.weights) + tuned.MOST_AGREEMENT_ROWS,
    )
    for _ in range(tuned.AGREEMENT_ROUNDS if surrogate.reach else 0):  # a plane has no landmarks
        changes = corrections(logits, gain.baseline, safe, margin)
        worst_first = np.argsort(-changes.max(axis=1), kind="stable")
        n_missed = min(changes.any(axis=1).sum(), most_landmarks - len(surrogate.weights))
        if not len(missed := worst_first[:n_missed]):
            break
        surrogate = corrected(surrogate, x[rows[missed]], changes[missed])
        logits = logits_by(surrogate)

    logits[np.arange(len(rows)), gain.baseline] += margin
    if gain.worst_case(logits.argmax(axis=1)) > 0:
        return Predictor(baseline, surrogate, False, reasons.GAINED)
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
