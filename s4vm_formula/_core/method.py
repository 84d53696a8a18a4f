"""Steps 2 to 5 of a safe semi-supervised classifier."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .arrays import Ints, Singles, sampled, spaced
from .blocks import blocks
from .committee.calibration import calibrate
from .committee.committee import fit_committee
from .committee.scoring import score_unlabeled
from .options import Options
from .outcome import Labelings, Safety
from .partition import RowPartition
from .safe.gain import Gain
from .safe.guard import guarded_labels, least_lead
from .safe.program import safe_labels
from .scaled_rows import ScaledRows
from .separators.search import find_separators
from .separators.separator import label_rows
from .separators.space import ModelSpace
from .svm.imitation import Surrogate, least_squares_svm
from .svm.machine import Svm, class_pairs, vote
from .svm.s3vm import objective
from .workers import Workers

_SHARES_OF_THE_WAY = 1, 0.5, 0.2, 0.08, 0.03  # from the baseline to the SVM of the safe labels
_MOST_CHECKED = 10_000  # rows on which the committee's SVM is checked


class Improvement(NamedTuple):
    """Steps 2 to 4, for the unlabeled rows. The `reason` holds if no label changed."""

    gain: Gain
    labels: Ints
    found: Labelings
    reason: str
    reproduce: Callable[[], Svm]  # the SVM of the `labels`
    certainty: Singles | None = None  # the probabilities of the baseline's label and of the new
    surrogate: Surrogate | None = None


def improve_safely(
    x: ScaledRows, partition: RowPartition, baseline: Svm, options: Options, workers: Workers
) -> tuple[Ints, dict[str, Any]]:
    """The baseline's labels, and by name what a fit has instead of the baseline's. In codes."""
    y_svm, confidence = _classify(
        baseline, x, partition.unlabeled, workers, not options.uses_committee
    )
    codes = baseline.labels.astype(np.min_scalar_type(-baseline.labels.max() - 1))
    if options.uses_committee:
        step = _by_committee(x, partition, baseline, y_svm, options, workers)
    else:
        step = _as_published(x, partition, baseline, y_svm, confidence, options, workers)

    labels, svm, reason = step.labels, baseline, step.reason
    if (labels != y_svm).any():
        labels, svm, reason = _one_svm(x, partition, baseline, step, options, workers)
    is_changed = labels != y_svm
    safety = Safety(int(is_changed.sum()), step.gain.worst_case(labels), svm is baseline, reason)
    return codes[y_svm], {
        "svm": svm,
        "transduction": codes[labels],
        "safety": safety,
        "separators": replace(step.found, labels=_coded(step.found.labels, codes)),
        "certainty": None
        if step.certainty is None
        else np.where(is_changed, *step.certainty[::-1]),
        "surrogate": step.surrogate,
    }


def _as_published(
    x: ScaledRows,
    partition: RowPartition,
    baseline: Svm,
    y_svm: Ints,
    confidence: Singles,
    options: Options,
    workers: Workers,
) -> Improvement:
    # Step 2: the separators.
    space = ModelSpace.build(x, partition, baseline.kernel, options, workers)
    found, convincing = find_separators(space, y_svm[partition.unlabeled_sample])
    is_sample = len(partition.unlabeled) > options.search_rows
    separators = label_rows(
        found, x, partition.unlabeled, partition.unlabeled_sample, is_sample, workers
    )
    wild = np.searchsorted(partition.unlabeled, x.wild)
    separators[wild] = y_svm[wild, None]

    # Steps 3 and 4: the safe labels, and their check.
    gain = Gain(y_svm, separators, options.risk_aversion, options.is_balanced)
    safe = safe_labels(gain, confidence)
    reason = _ONE_SIDED if (safe.labels != y_svm).any() else _why_no_gain(gain, safe.bound)
    objectives = np.array([separator.objective for separator in found])
    record = Labelings(separators, objectives, safe.weights, _n_searched(partition, options))
    labels = safe.labels if convincing else y_svm

    def reproduce() -> Svm:
        own = space
        if is_sample:
            own = ModelSpace.build(x, _at_boundary(partition, gain), space.kernel, options, workers)
        return own.reproduce(labels[own.partition.unlabeled_sample])

    return Improvement(gain, labels, record, reason, reproduce)


def _by_committee(
    x: ScaledRows,
    partition: RowPartition,
    baseline: Svm,
    y_svm: Ints,
    options: Options,
    workers: Workers,
) -> Improvement:
    # Step 2: the members, of which the heaviest are the separators.
    committee = fit_committee(x, partition, baseline.kernel, options, workers)
    odds = calibrate(committee, partition, options)
    poll = score_unlabeled(committee, odds, partition, y_svm, workers)

    # Steps 3 and 4, under all of those, however few are kept.
    gain = Gain(y_svm, poll.separators, options.risk_aversion, options.is_balanced)
    least = least_lead(committee.uncertainty, options.risk_aversion)
    labels = guarded_labels(gain, poll.best, poll.lead, least)
    reason = _AGREES if not poll.lead.any() else _UNCLEAR
    reason = _why_no_gain(gain) if poll.lead.max() > least else reason

    space, kept = committee.space, poll.separators[:, : options.n_separators]
    assert space is not None
    searched = kept[space.partition.unlabeled_sample].T
    objectives = np.array([objective(space.solve(own, space.problem)) for own in searched])
    order = np.argsort(objectives, kind="stable")
    weights = np.array([committee.members[n].weight for n in order])
    kept, n_searched = kept.T[order].T, _n_searched(partition, options)
    record = Labelings(
        kept, objectives[order], weights / weights.sum(), n_searched, committee.weights
    )

    rows, nodes = committee.sample.rows[committee.nodes], committee.nodes
    scores = committee.joint(committee.opinions(committee.sample)[:, :, nodes] + odds.offsets)

    def reproduce() -> Svm:
        """The scores as the guard left them, in which each row's safe label leads."""
        old, new = (
            np.r_[space.known, own[space.partition.unlabeled_sample]] for own in (y_svm, labels)
        )
        guarded, each = scores.T.astype(np.float64), np.arange(len(rows))
        guarded[each, old] += least
        guarded[each, new] = guarded.max(axis=1)
        return least_squares_svm(x[rows], new, guarded, baseline).within(rows)

    surrogate = None
    if options.probability:
        logits = odds.logits(scores).T
        surrogate = Surrogate.fit(x[rows], logits, baseline.kernel, not partition.is_tilted)
    gain = replace(gain, separators=kept)
    return Improvement(gain, labels, record, reason, reproduce, poll.certainty, surrogate)


def _n_searched(partition: RowPartition, options: Options) -> int:
    return len(
        partition.unlabeled_sample
        if len(partition.unlabeled) > options.search_rows
        else partition.unlabeled
    )


def _one_svm(
    x: ScaledRows,
    partition: RowPartition,
    baseline: Svm,
    step: Improvement,
    options: Options,
    workers: Workers,
) -> tuple[Ints, Svm, str]:
    """Step 5: the SVM of the safe labels if it passes the check, or else one on the way to it."""
    gain, rows, svm = step.gain, partition.unlabeled, step.reproduce()
    if _fails_on_spare_labels(svm, baseline, x, partition, workers):
        return gain.baseline, baseline, _FAILED_ON_LABELS
    if options.uses_committee or len(rows) > options.search_rows:
        # An SVM cannot trace rows that it never saw, or a boundary from another kernel. It must
        # still be more accurate than the baseline under every separator.
        some = sampled(len(rows), _MOST_CHECKED) if options.uses_committee else slice(None)
        gain, rows = Gain(gain.baseline[some], gain.separators[some], 1, gain.balanced), rows[some]
    for share in _SHARES_OF_THE_WAY:
        between = svm if share == 1 else baseline.toward(svm, share, x)
        if gain.worst_case(_classify(between, x, rows, workers)[0]) > 0:
            return step.labels, between, _GAINED
    return step.labels, baseline, _NOT_REPRODUCED


def _at_boundary(partition: RowPartition, gain: Gain) -> RowPartition:
    """A sample of mostly disputed rows, since they alone show where the safe labels change."""
    disputed = gain.disputed[spaced(len(gain.disputed), 3 * len(partition.unlabeled_sample) // 4)]
    others = partition.unlabeled_sample[
        spaced(len(partition.unlabeled_sample), len(partition.unlabeled_sample) - len(disputed))
    ]
    return replace(partition, unlabeled_sample=np.union1d(disputed, others))


def _fails_on_spare_labels(
    svm: Svm, baseline: Svm, x: ScaledRows, partition: RowPartition, workers: Workers
) -> bool:
    """A search on a sample of the labeled rows knows less than the baseline. The others judge."""
    spare = np.delete(np.arange(len(partition.classes)), partition.labeled_sample)
    if not len(spare):
        return False
    known = partition.classes[spare]
    weights = partition.weights[spare] * partition.class_weights[known]
    new, old = (_classify(own, x, partition.labeled[spare], workers)[0] for own in (svm, baseline))
    return bool(weights @ (new == known) <= weights @ (old == known))


def _classify(
    svm: Svm, x: ScaledRows, rows: Ints, workers: Workers, with_margins: bool = False
) -> tuple[Ints, Singles]:
    """Each row's class and, if asked, its least margin against another class."""
    n_classes = len(svm.labels)
    first, second = class_pairs(n_classes).T
    classes, margins = np.empty(len(rows), np.int8), np.empty(len(rows) * with_margins, np.float32)

    def classify(block: slice) -> None:
        values = svm.decision_values(x[rows[block]])
        classes[block] = vote(values, n_classes)
        if with_margins:
            own = classes[block, None]
            signed = np.where(own == first, values, np.where(own == second, -values, np.inf))
            margins[block] = np.clip(signed.min(axis=1), -1e30, 1e30)

    width = max(len(svm.index), len(first), x.shape[1])
    workers.map(classify, blocks(len(rows), width, cached=True), "Labeling")
    return classes, margins


def _coded(separators: Ints, codes: Ints) -> Ints:
    """In place if the codes fit, since with many rows this is the largest array."""
    coded = separators.astype(codes.dtype, copy=False)
    for block in blocks(*coded.shape):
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
_ONE_SIDED = (
    "The plain SVM gives most rows one class, and left-out labels do not show that the others are "
    "not truly rare. `class_prior` would settle it."
)
_AGREES = "The committee agrees with the plain SVM on every row."
_UNCLEAR = (
    "Where the committee differs from the plain SVM, it leads by too little for `risk_aversion`."
)


def _why_no_gain(gain: Gain, bound: float = 0) -> str:
    if any((own == gain.baseline).all() for own in gain.separators.T):
        return "The plain SVM is itself one of the plausible separators, so any change could lose."
    if bound > 1e-6:
        return "The gain that all plausible separators agree on is too small to change whole rows."
    return "The plausible separators disagree, so the changes would lose under at least one."
