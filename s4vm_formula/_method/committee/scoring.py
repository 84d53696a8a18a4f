"""What the committee says of every unlabeled row, in time and memory that grow linearly."""

from typing import NamedTuple

import numpy as np

from ..._base.arrays import Flags, Ints, Singles
from ..._base.blocks import blocks
from ..._base.workers import Workers
from .. import constants
from ..partition import RowPartition
from .calibration import ScoreCalibration, probabilities
from .committee import Committee
from .views import Block


class Proposals(NamedTuple):
    """The committee's answers for the unlabeled rows, beside their present classes.

    A wild row keeps its present class, at even odds.
    """

    best: Ints  # (rows,): the class with the highest score
    lead: Singles  # (rows,): its score, less the present class's
    certainty: Singles  # (2, rows): the probabilities of the present class, and of the best
    separators: Ints  # (rows, separators): the classes by each member of nearly the top weight


def score_unlabeled(
    committee: Committee,
    calibration: ScoreCalibration,
    partition: RowPartition,
    present: Ints,
    workers: Workers,
) -> Proposals:
    """The proposals for all unlabeled rows, whose `present` classes are the baseline's."""
    proposals, sampled = _unchanged(committee, present), partition.unlabeled_sample
    at_hand = committee.sample_scores[:, :, len(committee.labeled) :]
    _record(proposals, sampled, at_hand, committee, calibration)
    is_left = np.ones(len(present), dtype=bool)
    is_left[sampled] = False
    is_left[np.searchsorted(partition.unlabeled, committee.sample.x.wild)] = False
    _score(proposals, partition.unlabeled, is_left, committee, calibration, workers)
    return proposals


def propose(
    committee: Committee, calibration: ScoreCalibration, rows: Ints, present: Ints, workers: Workers
) -> Proposals:
    """The proposals for any `rows` of the dataset."""
    proposals = _unchanged(committee, present)
    _score(proposals, rows, np.ones(len(rows), dtype=bool), committee, calibration, workers)
    return proposals


def _unchanged(committee: Committee, present: Ints) -> Proposals:
    """Every row with its `present` class, at even odds."""
    weights = [member.weight for member in committee.members]
    n_separators = sum(weight >= constants.PLAUSIBLE_WEIGHT * weights[0] for weight in weights)
    return Proposals(
        best=present.copy(),
        lead=np.zeros(len(present), dtype=np.float32),
        certainty=np.full((2, len(present)), 1 / committee.labeled.n_classes, dtype=np.float32),
        separators=np.repeat(present[None], n_separators, axis=0).T,
    )


def _score(
    proposals: Proposals,
    rows: Ints,
    is_wanted: Flags,
    committee: Committee,
    calibration: ScoreCalibration,
    workers: Workers,
) -> None:
    """Fill in the `proposals` for the wanted `rows`, a block at a time."""

    def score(run: slice) -> None:
        if len(places := run.start + np.flatnonzero(is_wanted[run])):
            member_scores = committee.member_scores(Block(committee.sample.x, rows[places]))
            _record(proposals, places, member_scores, committee, calibration)

    labeled = committee.labeled
    width = max(len(labeled), labeled.n_classes**2, len(committee.nodes)) // 8
    workers.map(score, blocks(len(rows), width, cached=True), "Labeling")


def _record(
    proposals: Proposals,
    places: Ints,
    member_scores: Singles,
    committee: Committee,
    calibration: ScoreCalibration,
) -> None:
    """Fill in these `places` of the `proposals`, where `best` still has the present classes."""
    member_scores = member_scores + calibration.offsets
    scores = committee.average(member_scores)
    present_and_best = np.array([proposals.best[places], scores.argmax(axis=0)])
    cells = present_and_best, np.arange(len(places))
    proposals.best[places] = present_and_best[1]
    proposals.lead[places] = np.diff(scores[cells], axis=0)[0]
    proposals.certainty[:, places] = probabilities(calibration.logits(scores))[cells]
    n_separators = proposals.separators.shape[1]
    proposals.separators[places] = member_scores[:n_separators].argmax(axis=1).T
