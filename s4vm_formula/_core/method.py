"""The five steps of a safe semi-supervised classifier, on scaled rows."""

import numpy as np

from .arrays import Floats, Ints, Matrix
from .candidates.search import find_separators
from .candidates.separator import label_rows
from .candidates.space import SearchSpace
from .options import Options
from .outcome import Labelings, Outcome, Safety
from .roles import Roles
from .safe.gain import worst_case_gain
from .safe.program import Assignment, safe_labels
from .svm.geometry import Geometry
from .svm.kernels import blocks
from .svm.machine import Svm, class_pairs, vote
from .workers import Workers


def improve_safely(
    geometry: Geometry, roles: Roles, baseline: Svm, options: Options, workers: Workers
) -> Outcome:
    """Steps 2 to 5. Until the end, classes are positions in `baseline.labels`."""
    random = np.random.default_rng([roles.seed, 1])
    y_svm, confidence = _classify(baseline, geometry.x, roles.unlabeled, workers)

    space = SearchSpace.build(geometry, roles, baseline, options, workers)
    found, convincing = find_separators(
        space, y_svm[roles.searched], roles.class_prior, options, random, workers
    )
    separators = label_rows(found, geometry.x, roles.unlabeled, roles.searched, workers)

    safe = safe_labels(y_svm, separators, options.risk_aversion, confidence)
    labels = safe.labels if convincing else y_svm

    def gain(labels: Ints) -> float:
        return worst_case_gain(labels, y_svm, separators, options.risk_aversion)

    if (labels == y_svm).all():
        svm, reason = baseline, _why_unchanged(y_svm, separators, safe)
    else:
        svm, reason = space.reproduce(labels[roles.searched], options.cost), _GAINED
        if gain(_classify(svm, geometry.x, roles.unlabeled, workers)[0]) <= 0:
            svm, reason = baseline, _NOT_REPRODUCED

    codes = baseline.labels.astype(np.int16)
    objectives = np.array([separator.objective for separator in found])
    record = Labelings(codes[separators], objectives, safe.weights, len(roles.searched))
    safety = Safety(int((labels != y_svm).sum()), gain(labels), svm is baseline, reason)
    return Outcome(svm, baseline, codes[labels], codes[y_svm], record, safety)


def _classify(svm: Svm, x: Matrix, rows: Ints, workers: Workers) -> tuple[Ints, Floats]:
    """Each row's class, and its least margin against another class."""
    n_classes = len(svm.labels)
    first, second = class_pairs(n_classes).T
    classes, margins = np.empty(len(rows), dtype=np.int16), np.empty(len(rows))

    def classify(block: slice) -> None:
        values = svm.decision_values(x[rows[block]])
        classes[block] = vote(values, n_classes)
        own = classes[block, None]
        signed = np.where(own == first, values, np.where(own == second, -values, np.inf))
        margins[block] = signed.min(axis=1)

    workers.map(classify, blocks(len(rows), max(len(svm.index), len(first))), "Labeling")
    return classes, margins


_GAINED = "The changed labels gain on the plain SVM whichever of the plausible separators is true."
_NOT_REPRODUCED = (
    "The unlabeled rows have their safe labels, but no single SVM with this kernel reproduced "
    "them safely, so new rows get the plain SVM's answer."
)


def _why_unchanged(y_svm: Ints, separators: Ints, safe: Assignment) -> str:
    if (safe.labels != y_svm).any():
        return (
            "The plain SVM gives nearly all rows one class, and the labels are too few to show "
            "that the others are not truly rare. More labels, or `class_prior`, would settle it."
        )
    if (separators == y_svm[:, None]).all(axis=0).any():
        return "The plain SVM is itself one of the plausible separators, so any change could lose."
    if safe.bound > 1e-6:
        return "The gain that all plausible separators agree on is too small to change whole rows."
    return "The plausible separators disagree, so every change loses under at least one of them."
