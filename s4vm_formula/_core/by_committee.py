"""Steps 2 to 4 by the committee, whose heaviest members are the separators."""

from dataclasses import replace

import numpy as np

from . import reasons
from .arrays import Ints
from .baseline import classify_rows
from .committee.calibration import calibrate
from .committee.committee import Committee, fit_committee
from .committee.scoring import score_unlabeled
from .options import Options
from .outcome import Improvement, Labelings
from .partition import RowPartition
from .safe.gain import Gain
from .safe.guard import guarded_labels, least_lead
from .scaled_rows import ScaledRows
from .svm.imitation import Surrogate, least_squares_svm
from .svm.machine import Svm
from .svm.s3vm import objective
from .workers import Workers


def improve_by_committee(
    x: ScaledRows, partition: RowPartition, baseline: Svm, options: Options, workers: Workers
) -> Improvement:
    present, _ = classify_rows(baseline, x, partition.unlabeled, workers)

    # Step 2: the members, and what they say of every unlabeled row.
    committee = fit_committee(x, partition, baseline.kernel, options, workers)
    calibration = calibrate(committee, partition, options)
    proposals = score_unlabeled(committee, calibration, partition, present, workers)

    # Steps 3 and 4.
    gain = Gain(present, proposals.separators, options.risk_aversion, options.is_balanced)
    margin = least_lead(committee.uncertainty, options.risk_aversion)
    labels = guarded_labels(gain, proposals.best, proposals.lead, margin)
    if proposals.lead.max() > margin:
        reason = reasons.why_no_gain(gain)
    else:
        reason = reasons.COMMITTEE_UNCLEAR if proposals.lead.any() else reasons.COMMITTEE_AGREES

    # For step 5.
    space, nodes = committee.space, committee.nodes
    assert space is not None
    rows = committee.sample.rows[nodes]
    member_scores = committee.member_scores(committee.sample)[:, :, nodes]
    scores = committee.average(member_scores + calibration.offsets)

    def imitate() -> Svm:
        """It follows the scores as the guard left them, in which each row's safe label leads."""
        searched = space.partition.unlabeled_sample
        old, new = np.r_[space.known, present[searched]], np.r_[space.known, labels[searched]]
        guarded, each = scores.T.astype(np.float64), np.arange(len(rows))
        guarded[each, old] += margin
        guarded[each, new] = guarded.max(axis=1)
        return least_squares_svm(x[rows], new, guarded, baseline).within(rows)

    surrogate = None
    if options.probability:
        logits = calibration.logits(scores).T
        surrogate = Surrogate.fit(x[rows], logits, baseline.kernel, not partition.is_tilted)
    kept = proposals.separators[:, : options.n_separators]
    found = _record(committee, kept, partition.n_searched(options))
    gain = replace(gain, separators=found.labels)
    return Improvement(gain, labels, found, reason, imitate, proposals.certainty, surrogate)


def _record(committee: Committee, separators: Ints, n_searched: int) -> Labelings:
    """The `separators` (rows, members), by their objective (Eq. 1) in the search's kernel."""
    space = committee.space
    assert space is not None
    labelings = separators[space.partition.unlabeled_sample].T
    objectives = np.array([objective(space.solve(labels, space.problem)) for labels in labelings])
    order = np.argsort(objectives, kind="stable")
    weights = np.array([committee.members[place].weight for place in order])
    return Labelings(
        separators.T[order].T,
        objectives[order],
        weights / weights.sum(),
        n_searched,
        committee.weights,
    )
