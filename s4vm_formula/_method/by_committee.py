"""Steps 2 to 4 by the committee, whose heaviest members are the separators."""

from dataclasses import replace
from functools import partial

import numpy as np

from .._base.arrays import Ints
from .._base.options import Options
from .._base.variables import of_kind
from .._base.workers import Workers
from . import reasons
from .committee.consensus import NodeScores, hear_committee
from .committee.imitation import linear_surrogate
from .new_rows import PredictorCheck
from .outcome import Improvement
from .partition import RowPartition
from .predictors.by_committee import OUT_OF_REACH, CommitteePredictor
from .predictors.by_svm import SvmPredictor
from .predictors.interface import Baseline
from .safe.guard import guard, least_lead
from .scaled_rows import ScaledRows
from .spare_labels import SpareLabels
from .svm.least_squares import least_squares_svm
from .svm.machine import Svm


def improve_by_committee(
    x: ScaledRows, partition: RowPartition, baseline: Baseline, options: Options, workers: Workers
) -> Improvement:
    present, kernel = baseline.label_rows(x, partition.unlabeled, workers), baseline.svm.kernel

    # Step 2: the members, and a surrogate that speaks for them of any row.
    consensus = hear_committee(x, partition, kernel, options, workers)
    judge = consensus.judge(x, partition.unlabeled, present, workers)

    # Steps 3 and 4.
    score_margin = least_lead(consensus.uncertainty, options.risk_aversion)
    margin = consensus.temperature * score_margin
    verdicts, gain, labels, least = guard(judge, margin, options.risk_aversion, options.is_balanced)
    if verdicts.lead.max() > margin:
        reason = reasons.why_no_gain(gain)
    else:
        reason = reasons.COMMITTEE_UNCLEAR if verdicts.lead.any() else reasons.COMMITTEE_AGREES

    spare = SpareLabels(x, partition, baseline, options, workers)
    if len(spare.rows) and (labels != present).any():
        said = consensus.judge(x, spare.rows, spare.by_baseline, workers).verdicts()
        if spare.refute(np.where(said.lead > margin, said.best, spare.by_baseline)):
            labels, reason = present, reasons.FAILED_ON_LABELS

    found = consensus.labelings(verdicts.separators, partition.n_searched(options))
    improved = partial(
        Improvement,
        *(gain, labels, found, reason),
        certainty=verdicts.certainty,
        uncovered=consensus.uncovered,
    )

    # For step 5.
    surrogate, nodes = consensus.surrogate, consensus.nodes
    if options.predicts_by_committee(has_text=bool(of_kind(x.variables, "text"))):
        untilt = consensus.untilt if partition.is_tilted else None
        predictor = CommitteePredictor(baseline, surrogate, least, untilt)
        return improved(lambda: predictor, replace(predictor, margin=OUT_OF_REACH))

    if kernel.name == "linear":
        surrogate = linear_surrogate(x[nodes.rows], consensus.temperature * nodes.scores)
    surrogate = replace(surrogate, biases=surrogate.biases + consensus.untilt)
    plain = SvmPredictor(baseline.svm, surrogate, partition.is_tilted)

    def imitate() -> SvmPredictor:
        places = np.searchsorted(partition.unlabeled, nodes.rows[len(nodes.known) :])
        svm = _imitating_svm(x, nodes, present[places], labels[places], score_margin, plain.svm)
        return replace(plain, svm=svm)

    if options.predictor == "svm" or (labels == present).all():
        return improved(imitate, plain)
    check = PredictorCheck(x, partition, baseline, options, workers)
    return check.following_planes(imitate(), improved(imitate, plain))


def _imitating_svm(
    x: ScaledRows, nodes: NodeScores, old: Ints, new: Ints, margin: float, like: Svm
) -> Svm:
    """It follows the scores as the guard left them, in which each row's safe label leads.

    `old` and `new` are the baseline's and the safe labels of the unlabeled `nodes`.
    """
    old, new = np.r_[nodes.known, old], np.r_[nodes.known, new]
    guarded, each = nodes.scores.astype(np.float64), np.arange(len(new))
    guarded[each, old] += margin
    guarded[each, new] = guarded.max(axis=1)
    return least_squares_svm(x[nodes.rows], new, guarded, like).within(nodes.rows)
