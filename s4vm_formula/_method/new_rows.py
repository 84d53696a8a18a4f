"""Step 5: what answers for new rows, and the check that it too gains on the baseline."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from .._base.arrays import Ints, sampled
from .._base.options import Options
from .._base.workers import Workers
from . import reasons
from .classify import classify_rows
from .outcome import Improvement, NewRows
from .partition import RowPartition
from .predictors.by_svm import SvmPredictor
from .predictors.interface import Baseline
from .safe.gain import Gain
from .scaled_rows import ScaledRows
from .spare_labels import SpareLabels
from .svm.machine import Svm

_SHARES_OF_THE_WAY = 0.5, 0.2, 0.08, 0.03  # from the baseline to the SVM of the safe labels
_MOST_CHECKED = 10_000  # rows on which an SVM that follows the committee is checked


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
        if isinstance(predictor, SvmPredictor):
            return self._by_svm(predictor, improvement)
        return NewRows(predictor, False, reasons.GAINED)  # the safe labels are its own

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

    def _on_the_way(self, svm: Svm) -> Iterator[Svm]:
        yield svm
        for share in _SHARES_OF_THE_WAY:
            yield self.baseline.svm.toward(svm, share, self.x)

    def _is_refuted(self, svm: Svm) -> bool:
        spare = SpareLabels(self.x, self.partition, self.baseline, self.options, self.workers)
        return spare.refute_svm(svm)


def _plain_gain(gain: Gain, checked: Ints) -> Gain:
    """On these unlabeled rows, with a loss that counts no more than a gain.

    An SVM cannot trace rows that it never saw, or a boundary from another kernel. It must
    still be more accurate than the baseline under every separator.
    """
    return Gain(gain.baseline[checked], gain.separators[checked], 1, gain.balanced)
