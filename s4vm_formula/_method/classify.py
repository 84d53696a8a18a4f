"""An SVM's classes for many rows of the fit, on all cores."""

from dataclasses import replace

import numpy as np

from .._base.arrays import Ints, Singles, class_type
from .._base.blocks import blocks_for_threads
from .._base.workers import Workers
from .scaled_rows import ScaledRows
from .svm.machine import Svm, class_pairs, vote
from .svm.quick_kernel import quickened


def classify_rows(
    svm: Svm, x: ScaledRows, rows: Ints, workers: Workers, with_margins: bool = False
) -> tuple[Ints, Singles]:
    """Each row's class, as a position in `svm.labels`, and if asked its least margin."""
    svm = replace(svm, kernel=quickened(svm.kernel))
    n_classes = len(svm.labels)
    first, second = class_pairs(n_classes).T
    classes = np.empty(len(rows), class_type(n_classes))
    margins = np.empty(len(rows) * with_margins, np.float32)

    def classify(block: slice) -> None:
        if not with_margins:
            classes[block] = svm.winners(x[rows[block]])
            return
        values = svm.decision_values(x[rows[block]])
        classes[block] = vote(values, n_classes)
        winner = classes[block, None]
        signed = np.where(winner == first, values, np.where(winner == second, -values, np.inf))
        margins[block] = np.clip(signed.min(axis=1), -1e30, 1e30)

    width = max(len(first) * with_margins, x.shape[1])
    workers.map(classify, blocks_for_threads(len(rows), width), "Labeling")
    return classes, margins
