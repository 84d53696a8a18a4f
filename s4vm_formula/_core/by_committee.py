"""Steps 2 to 4 by the committee, whose heaviest members are the separators."""

from dataclasses import replace

import numpy as np

from . import reasons, tuned
from .arrays import Ints
from .classify import classify_rows
from .committee.calibration import calibrate
from .committee.committee import Committee, fit_committee
from .committee.imitation import fit_surrogate
from .committee.scoring import propose, score_unlabeled
from .options import Options
from .outcome import Improvement, Labelings
from .partition import RowPartition
from .safe.gain import Gain
from .safe.guard import guarded_labels, least_lead
from .scaled_rows import ScaledRows
from .spare_labels import SpareLabels
from .svm.least_squares import least_squares_svm
from .svm.machine import Svm
from .variables import of_kind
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
    margin = guard_margin(committee, options)
    labels = guarded_labels(gain, proposals.best, proposals.lead, margin)
    if proposals.lead.max() > margin:
        reason = reasons.why_no_gain(gain)
    else:
        reason = reasons.COMMITTEE_UNCLEAR if proposals.lead.any() else reasons.COMMITTEE_AGREES

    spare = SpareLabels(x, partition, baseline, options, workers)
    if len(spare.rows) and (labels != present).any():
        said = propose(committee, calibration, spare.rows, spare.by_baseline, workers)
        if spare.refute(np.where(said.lead > margin, said.best, spare.by_baseline)):
            labels, reason = present, reasons.FAILED_ON_LABELS

    # For step 5.
    scores = committee.average(committee.sample_scores + calibration.offsets)
    committee.sample.clear()  # its views are spent, and are most of a fit's memory

    def imitate() -> Svm:
        """It follows the scores as the guard left them, in which each row's safe label leads."""
        nodes, known = committee.nodes, committee.labeled.classes
        old, new = (np.r_[known, c[partition.unlabeled_sample]][nodes] for c in (present, labels))
        guarded, each = scores.T[nodes].astype(np.float64), np.arange(len(nodes))
        guarded[each, old] += margin
        guarded[each, new] = guarded.max(axis=1)
        rows = committee.sample.rows[nodes]
        return least_squares_svm(x[rows], new, guarded, baseline).within(rows)

    is_linear = baseline.kernel.name == "linear"
    if options.predicts_by_committee(has_text=bool(of_kind(x.variables, "text"))):
        # New rows need the lead that the guard asked of these rows in the end.
        least = float(proposals.lead[labels == present].max(initial=margin))
        surrogate = replace(
            fit_surrogate(committee, calibration.temperature * scores.T, is_linear),
            margin=calibration.temperature * least,
            untilt=calibration.biases[:, 0].astype(float) if partition.is_tilted else None,
        )
    else:
        surrogate = fit_surrogate(committee, calibration.logits(scores).T, is_linear)
        surrogate = replace(surrogate, follows_svm=not partition.is_tilted)

    kept = proposals.separators[:, : options.n_separators]
    found = _record(committee, kept, partition.n_searched(options))
    return Improvement(
        gain, labels, found, reason, imitate, proposals.certainty, surrogate, committee.uncovered
    )


def guard_margin(committee: Committee, options: Options) -> float:
    """The lead in scores that a change needs. It is less for texts, on which the SVM is weak."""
    share = 1 - (1 - tuned.GUARD_FOR_EMBEDDINGS) * committee.embedding_share
    return share * least_lead(committee.uncertainty, options.risk_aversion)


def _record(committee: Committee, separators: Ints, n_searched: int) -> Labelings:
    """The `separators` (rows, members), by their objective (Eq. 1) in the search's kernel."""
    space = committee.space
    assert space is not None
    labelings = separators[space.partition.unlabeled_sample].T
    objectives = np.array([space.objective(labels) for labels in labelings])
    order = np.argsort(objectives, kind="stable")
    weights = np.array([committee.members[place].weight for place in order])
    return Labelings(
        separators.T[order].T,
        objectives[order],
        weights / weights.sum(),
        n_searched,
        committee.weights,
    )
