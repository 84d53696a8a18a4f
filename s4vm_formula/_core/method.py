"""The five steps of a safe semi-supervised classifier, on scaled rows."""

from dataclasses import replace

import numpy as np

from .arrays import Ints, Singles, spaced
from .blocks import blocks
from .options import Options
from .outcome import Labelings, Safety
from .roles import Roles
from .safe.gain import Gain
from .safe.program import Assignment, safe_labels
from .separators.search import find_separators
from .separators.separator import label_rows
from .separators.space import ModelSpace
from .svm.geometry import Geometry
from .svm.machine import Svm, class_pairs, vote
from .workers import Workers

_SHARES_OF_THE_WAY = 1, 0.5, 0.2, 0.08, 0.03  # from the baseline to the SVM of the safe labels


def improve_safely(
    x: Geometry, roles: Roles, baseline: Svm, options: Options, workers: Workers
) -> tuple[Svm, Ints, Ints, Labelings | None, Safety]:
    """Steps 2 to 5: the SVM, the safe labels, the baseline's labels, and how they came about.

    Until the end, classes are positions in `baseline.labels`.
    """
    random = np.random.default_rng([roles.seed, 1])
    y_svm, confidence = _classify(baseline, x, roles.unlabeled, workers)
    codes = baseline.labels.astype(np.min_scalar_type(-baseline.labels.max() - 1))
    if not len(roles.searched):
        safety = Safety(0, 0.0, True, _ALL_WILD)
        return baseline, codes[y_svm], codes[y_svm], None, safety

    # Step 2: the separators.
    space = ModelSpace.build(x, roles, baseline.kernel, options, workers)
    found, convincing, kernel_weights = find_separators(space, y_svm[roles.searched], random)
    is_sample = len(roles.unlabeled) > options.search_rows
    separators = label_rows(found, x, roles.unlabeled, roles.searched, is_sample, workers)
    wild = np.searchsorted(roles.unlabeled, x.wild)
    separators[wild] = y_svm[wild, None]

    # Steps 3 and 4: the safe labels, and their check.
    gain = Gain(y_svm, separators, options.risk_aversion, options.is_balanced)
    safe = safe_labels(gain, confidence, use_slack=options.learns_kernel)
    labels = safe.labels if convincing else y_svm

    # Step 5: one SVM.
    if (labels == y_svm).all():
        svm, reason = baseline, _why_unchanged(gain, safe)
    else:
        if is_sample:
            space = ModelSpace.build(x, _at_boundary(roles, gain), space.kernel, options, workers)
        svm = space.reproduce(labels[space.roles.searched])
        if _fails_on_spare_labels(svm, baseline, x, roles, workers):
            labels, svm, reason = y_svm, baseline, _FAILED_ON_LABELS
        else:
            # From a sample, no SVM traces single rows. It must still beat the baseline everywhere.
            check = replace(gain, risk_aversion=1) if is_sample else gain
            svm = _nearest_safe(svm, baseline, check, x, roles.unlabeled, workers)
            reason = _NOT_REPRODUCED if svm is baseline else _GAINED

    safety = Safety(int((labels != y_svm).sum()), gain.worst_case(labels), svm is baseline, reason)
    objectives = np.array([separator.objective for separator in found])
    n_searched = len(roles.searched) if is_sample else len(roles.unlabeled)
    record = Labelings(
        _coded(separators, codes), objectives, safe.weights, n_searched, kernel_weights
    )
    return svm, codes[labels], codes[y_svm], record, safety


def _at_boundary(roles: Roles, gain: Gain) -> Roles:
    """A sample of mostly disputed rows, since they alone show where the safe labels change."""
    disputed = gain.disputed[spaced(len(gain.disputed), 3 * len(roles.searched) // 4)]
    others = roles.searched[spaced(len(roles.searched), len(roles.searched) - len(disputed))]
    return replace(roles, searched=np.union1d(disputed, others))


def _nearest_safe(
    svm: Svm, baseline: Svm, gain: Gain, x: Geometry, rows: Ints, workers: Workers
) -> Svm:
    """`svm` if its own labels pass the check, or else one on the way to it from `baseline`."""
    for share in _SHARES_OF_THE_WAY:
        between = svm if share == 1 else baseline.toward(svm, share, x)
        if gain.worst_case(_classify(between, x, rows, workers)[0]) > 0:
            return between
    return baseline


def _fails_on_spare_labels(
    svm: Svm, baseline: Svm, x: Geometry, roles: Roles, workers: Workers
) -> bool:
    """A search on a sample of the labeled rows knows less than the baseline. The others judge."""
    spare = np.delete(np.arange(len(roles.known)), roles.anchors)
    if not len(spare):
        return False
    known = roles.known[spare]
    weights = roles.weights[spare] * roles.class_weights[known]
    new, old = (_classify(own, x, roles.labeled[spare], workers)[0] for own in (svm, baseline))
    return bool(weights @ (new == known) <= weights @ (old == known))


def _classify(svm: Svm, x: Geometry, rows: Ints, workers: Workers) -> tuple[Ints, Singles]:
    """Each row's class, and its least margin against another class."""
    n_classes = len(svm.labels)
    first, second = class_pairs(n_classes).T
    classes, margins = np.empty(len(rows), dtype=np.int8), np.empty(len(rows), dtype=np.float32)

    def classify(block: slice) -> None:
        values = svm.decision_values(x[rows[block]])
        classes[block] = vote(values, n_classes)
        own = classes[block, None]
        signed = np.where(own == first, values, np.where(own == second, -values, np.inf))
        margins[block] = np.clip(signed.min(axis=1), -1e30, 1e30)

    width = max(len(svm.index), len(first), x.shape[1])
    workers.map(classify, blocks(len(rows), width, cached=True), "Labeling")
    return classes, margins


def _coded(separators: Ints, codes: Ints) -> Ints:
    """In place if the codes fit, since with many rows this is the largest array."""
    coded = separators.astype(codes.dtype, copy=False)
    for block in blocks(len(coded), coded.shape[1], cached=True):
        coded[block] = codes[coded[block]]
    return coded


_GAINED = "The changed labels gain on the plain SVM whichever of the plausible separators is true."
_NOT_REPRODUCED = (
    "The unlabeled rows have their safe labels, but no single SVM with this kernel reproduced "
    "them safely, so new rows get the plain SVM's answer."
)
_FAILED_ON_LABELS = (
    "The search used a sample of the labeled rows, and did no better than the plain SVM on the "
    "others."
)
_ALL_WILD = "No unlabeled row is near enough to the labeled ones to learn from."


def _why_unchanged(gain: Gain, safe: Assignment) -> str:
    if (safe.labels != gain.baseline).any():
        return (
            "The plain SVM gives nearly all rows one class, and the labels are too few to show "
            "that the others are not truly rare. More labels, or `class_prior`, would settle it."
        )
    if any((own == gain.baseline).all() for own in gain.separators.T):
        return "The plain SVM is itself one of the plausible separators, so any change could lose."
    if safe.bound > 1e-6:
        return "The gain that all plausible separators agree on is too small to change whole rows."
    return "The plausible separators disagree, so every change loses under at least one of them."
