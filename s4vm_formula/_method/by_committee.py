"""Steps 2 to 4 by the committee, whose heaviest members are the separators."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np

from .._base.arrays import Ints, Singles
from .._base.options import Options
from .._base.variables import of_kind
from .._base.workers import Workers
from . import constants, reasons
from .committee.calibration import calibrate
from .committee.committee import Committee, fit_committee
from .committee.imitation import fit_surrogate
from .committee.scoring import propose, score_unlabeled
from .new_rows import PredictorCheck
from .outcome import Improvement, Labelings
from .partition import RowPartition
from .predictors.by_committee import OUT_OF_REACH, CommitteePredictor
from .predictors.by_svm import SvmPredictor
from .predictors.interface import Baseline
from .safe.gain import Gain
from .safe.guard import guarded_labels, least_lead
from .scaled_rows import ScaledRows
from .spare_labels import SpareLabels
from .svm.least_squares import least_squares_svm
from .svm.machine import Svm


def improve_by_committee(
    x: ScaledRows, partition: RowPartition, baseline: Baseline, options: Options, workers: Workers
) -> Improvement:
    present, kernel = baseline.label_rows(x, partition.unlabeled, workers), baseline.svm.kernel

    # Step 2: the members, and what they say of every unlabeled row.
    committee = fit_committee(x, partition, kernel, options, workers)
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

    kept = proposals.separators[:, : options.n_separators]
    found = _record(committee, kept, partition.n_searched(options))
    improved = partial(
        Improvement,
        *(gain, labels, found, reason),
        certainty=proposals.certainty,
        uncovered=committee.uncovered,
    )

    # For step 5.
    scores = committee.average(committee.sample_scores + calibration.offsets)
    committee.sample.clear()  # its views are spent, and are most of a fit's memory
    is_linear = kernel.name == "linear"
    if options.predicts_by_committee(has_text=bool(of_kind(x.variables, "text"))):
        # New rows need the lead that the guard asked of these rows in the end.
        least = float(proposals.lead[labels == present].max(initial=margin))
        predictor = CommitteePredictor(
            baseline,
            fit_surrogate(committee, calibration.temperature * scores.T, is_linear),
            margin=calibration.temperature * least,
            untilt=calibration.biases[:, 0].astype(float) if partition.is_tilted else None,
        )
        return improved(lambda: predictor, replace(predictor, margin=OUT_OF_REACH))

    surrogate = fit_surrogate(committee, calibration.logits(scores).T, is_linear)
    plain = SvmPredictor(baseline.svm, surrogate, partition.is_tilted)

    def imitate() -> SvmPredictor:
        old, new = (classes[partition.unlabeled_sample] for classes in (present, labels))
        return replace(plain, svm=_imitating_svm(committee, scores, old, new, margin, plain.svm))

    if options.predictor == "svm" or (labels == present).all():
        return improved(imitate, plain)
    check = PredictorCheck(x, partition, baseline, options, workers)
    return check.following_planes(imitate(), improved(imitate, plain))


def _imitating_svm(
    committee: Committee, scores: Singles, old: Ints, new: Ints, margin: float, like: Svm
) -> Svm:
    """It follows the `scores` as the guard left them, in which each row's safe label leads.

    `old` and `new` are the baseline's and the safe labels of the sample's unlabeled rows.
    """
    nodes, known = committee.nodes, committee.labeled.classes
    old, new = np.r_[known, old][nodes], np.r_[known, new][nodes]
    guarded, each = scores.T[nodes].astype(np.float64), np.arange(len(nodes))
    guarded[each, old] += margin
    guarded[each, new] = guarded.max(axis=1)
    rows = committee.sample.rows[nodes]
    return least_squares_svm(committee.sample.x[rows], new, guarded, like).within(rows)


def guard_margin(committee: Committee, options: Options) -> float:
    """The lead in scores that a change needs. It is less for texts, on which the SVM is weak."""
    share = 1 - (1 - constants.GUARD_FOR_EMBEDDINGS) * committee.embedding_share
    return share * least_lead(committee.uncertainty, options.risk_aversion)


def _record(committee: Committee, separators: Ints, n_searched: int) -> Labelings:
    """The `separators` (rows, members), by their objective (Eq. 1) in the search's kernel."""
    space = committee.space
    assert space is not None
    labelings = separators[space.partition.unlabeled_sample].T
    objectives = np.array([space.objective(labels) for labels in labelings])
    order = np.argsort(objectives, kind="stable")
    weights = np.array([committee.members[place].weight for place in order])
    structures: defaultdict[str, float] = defaultdict(float)
    for kind, weight in committee.weights.items():
        structures[kind.phrase] += weight
    return Labelings(
        separators.T[order].T,
        objectives[order],
        weights / weights.sum(),
        n_searched,
        weights_by_name(committee),
        dict(structures),
    )


def weights_by_name(committee: Committee) -> dict[str, float]:
    return {kind.name: weight for kind, weight in committee.weights.items()}
