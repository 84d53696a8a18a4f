"""Step 5: what answers for new rows, and the check that it too gains on the baseline."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from .._base.arrays import Ints, sampled
from .._base.options import Options
from .._base.workers import Workers
from . import reasons
from .classify import classify_rows
from .committee.correction import agreeing, corrections
from .outcome import Improvement, NewRows
from .partition import RowPartition
from .predictors.by_committee import CommitteePredictor
from .predictors.by_svm import SvmPredictor
from .predictors.interface import Baseline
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
            gain = plain_gain(gain, checked)
        # The published steps have asked the spare labels already.
        if options.uses_committee and self._is_refuted(predictor.svm):
            return NewRows(improvement.fallback, True, reasons.SVM_FAILED_ON_LABELS)
        for svm in self._on_the_way(predictor.svm):
            if gain.worst_case(classify_rows(svm, self.x, unlabeled[checked], self.workers)[0]) > 0:
                return NewRows(replace(predictor, svm=svm), False, reasons.GAINED)
        return NewRows(improvement.fallback, True, reasons.NOT_REPRODUCED)

    def _by_committee(self, predictor: CommitteePredictor, improvement: Improvement) -> NewRows:
        """With its surrogate corrected where it misses the safe labels, if it then passes."""
        checked = checked_places(self.x, self.partition)
        gain, rows = plain_gain(improvement.gain, checked), self.partition.unlabeled[checked]
        changes_for = partial(
            corrections,
            baseline=gain.baseline,
            safe=improvement.labels[checked],
            margin=predictor.margin,
        )
        surrogate, logits = agreeing(predictor.surrogate, self.x, rows, changes_for, self.workers)
        logits[np.arange(len(rows)), gain.baseline] += predictor.margin
        if gain.worst_case(logits.argmax(axis=1)) > 0:
            return NewRows(replace(predictor, surrogate=surrogate), False, reasons.GAINED)
        return NewRows(improvement.fallback, True, reasons.COMMITTEE_NOT_REPRODUCED)

    def _on_the_way(self, svm: Svm) -> Iterator[Svm]:
        yield svm
        for share in _SHARES_OF_THE_WAY:
            yield self.baseline.svm.toward(svm, share, self.x)

    def _is_refuted(self, svm: Svm) -> bool:
        spare = SpareLabels(self.x, self.partition, self.baseline, self.options, self.workers)
        return spare.refute_svm(svm)


def checked_places(x: ScaledRows, partition: RowPartition) -> Ints:
    """Those among the unlabeled rows on which a surrogate is corrected and checked."""
    checked = sampled(len(partition.unlabeled), _MOST_CHECKED)
    return checked[~np.isin(partition.unlabeled[checked], x.wild)]


def plain_gain(gain: Gain, checked: Ints) -> Gain:
    """On these unlabeled rows, with a loss that counts no more than a gain.

    A predictor cannot trace rows that it never saw, or a boundary from another kernel. It must
    still be more accurate than the baseline under every separator.
    """
    return Gain(gain.baseline[checked], gain.separators[checked], 1, gain.balanced)
