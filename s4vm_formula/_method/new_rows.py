"""Step 5: what answers for new rows, and the check that it too gains on the baseline."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from .._base.arrays import Floats, Ints, sampled
from .._base.blocks import blocks
from .._base.options import Options
from .._base.workers import Workers
from . import constants, reasons
from .classify import classify_rows
from .committee.correction import corrected, corrections
from .outcome import Improvement, NewRows
from .partition import RowPartition
from .predictors.by_committee import CommitteePredictor
from .predictors.by_svm import SvmPredictor
from .predictors.interface import Baseline
from .predictors.surrogate import Surrogate
from .safe.gain import Gain
from .scaled_rows import ScaledRows
from .spare_labels import SpareLabels
from .svm.machine import Svm

_SHARES_OF_THE_WAY = 0.5, 0.2, 0.08, 0.03  # from the baseline to the SVM of the safe labels
_MOST_CHECKED = 10_000  # rows on which a predictor that follows the committee is checked


@dataclass(frozen=True, eq=False)
class PredictorCheck:
    """Judges a predictor by the labels that it gives to the unlabeled rows of the fit."""

    x: ScaledRows
    partition: RowPartition
    baseline: Baseline
    options: Options
    workers: Workers

    def for_new_rows(self, improvement: Improvement) -> NewRows:
        if (improvement.labels == improvement.gain.baseline).all():
            return NewRows(improvement.fallback, True, improvement.reason)
        predictor = improvement.imitate()
        if isinstance(predictor, CommitteePredictor):
            return self._by_committee(predictor, improvement)
        assert isinstance(predictor, SvmPredictor)
        return self._by_svm(predictor, improvement)

    def following_planes(self, predictor: SvmPredictor, improvement: Improvement) -> Improvement:
        """With the labels of a linear SVM on the way to the safe ones, if one passes their check.

        Planes cannot trace the guard's choice of rows. So that a row has one label, it yields.
        """
        gain, unlabeled = improvement.gain, self.partition.unlabeled
        wild = np.searchsorted(unlabeled, self.x.wild)
        for svm in () if self._is_refuted(predictor.svm) else self._on_the_way(predictor.svm):
            labels = classify_rows(svm, self.x, unlabeled, self.workers)[0]
            labels[wild] = gain.baseline[wild]
            if gain.worst_case(labels) > 0:
                break
        else:
            return improvement._replace(labels=gain.baseline, reason=reasons.NO_SAFE_PLANES)
        planes = replace(predictor, svm=svm)
        return improvement._replace(labels=labels, imitate=lambda: planes, certainty=None)

    def _by_svm(self, predictor: SvmPredictor, improvement: Improvement) -> NewRows:
        """The SVM of the safe labels if it passes the check, or else one on the way to it."""
        options, unlabeled, gain = self.options, self.partition.unlabeled, improvement.gain
        most = _MOST_CHECKED if options.uses_committee else len(unlabeled)
        checked = sampled(len(unlabeled), most)
        if options.uses_committee or len(checked) > options.search_rows:
            gain = _plain_gain(gain, checked)
        # The published steps have asked the spare labels already.
        if options.uses_committee and self._is_refuted(predictor.svm):
            return NewRows(improvement.fallback, True, reasons.SVM_FAILED_ON_LABELS)
        for svm in self._on_the_way(predictor.svm):
            if gain.worst_case(classify_rows(svm, self.x, unlabeled[checked], self.workers)[0]) > 0:
                return NewRows(replace(predictor, svm=svm), False, reasons.GAINED)
        return NewRows(improvement.fallback, True, reasons.NOT_REPRODUCED)

    def _by_committee(self, predictor: CommitteePredictor, improvement: Improvement) -> NewRows:
        """With its surrogate corrected where it misses the safe labels, if it then passes."""
        unlabeled, surrogate = self.partition.unlabeled, predictor.surrogate
        checked = sampled(len(unlabeled), _MOST_CHECKED)
        checked = checked[~np.isin(unlabeled[checked], self.x.wild)]
        gain, rows = _plain_gain(improvement.gain, checked), unlabeled[checked]
        safe, logits = improvement.labels[checked], self._logits(surrogate, rows)

        most_landmarks = len(surrogate.weights) + constants.MOST_AGREEMENT_ROWS
        for _ in range(constants.AGREEMENT_ROUNDS if surrogate.reach else 0):  # planes have none
            changes = corrections(logits, gain.baseline, safe, predictor.margin)
            worst_first = np.argsort(-changes.max(axis=1), kind="stable")
            n_missed = min(changes.any(axis=1).sum(), most_landmarks - len(surrogate.weights))
            if not len(missed := worst_first[:n_missed]):
                break
            surrogate = corrected(surrogate, self.x[rows[missed]], changes[missed])
            logits = self._logits(surrogate, rows)

        logits[np.arange(len(rows)), gain.baseline] += predictor.margin
        if gain.worst_case(logits.argmax(axis=1)) > 0:
            return NewRows(replace(predictor, surrogate=surrogate), False, reasons.GAINED)
        return NewRows(improvement.fallback, True, reasons.COMMITTEE_NOT_REPRODUCED)

    def _logits(self, surrogate: Surrogate, rows: Ints) -> Floats:
        runs = blocks(len(rows), max(self.x.shape[1], len(surrogate.weights)))
        return np.vstack(
            self.workers.map(lambda run: surrogate.logits(self.x[rows[run]]), runs, "Checking")
        )

    def _on_the_way(self, svm: Svm) -> Iterator[Svm]:
        yield svm
        for share in _SHARES_OF_THE_WAY:
            yield self.baseline.svm.toward(svm, share, self.x)

    def _is_refuted(self, svm: Svm) -> bool:
        spare = SpareLabels(self.x, self.partition, self.baseline, self.options, self.workers)
        return spare.refute_svm(svm)


def _plain_gain(gain: Gain, checked: Ints) -> Gain:
    """On these unlabeled rows, with a loss that counts no more than a gain.

    A predictor cannot trace rows that it never saw, or a boundary from another kernel. It must
    still be more accurate than the baseline under every separator.
    """
    return Gain(gain.baseline[checked], gain.separators[checked], 1, gain.balanced)
