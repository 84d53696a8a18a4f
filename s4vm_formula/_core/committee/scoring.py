"""What the committee says of every unlabeled row, in time and memory that grow linearly."""

from typing import NamedTuple

import numpy as np

from .. import tuned
from ..arrays import Ints, Singles
from ..blocks import blocks
from ..partition import RowPartition
from ..workers import Workers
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
    sample, members, n_rows = committee.sample, committee.members, len(present)
    n_classes = committee.labeled.n_classes
    n_separators = sum(m.weight >= tuned.PLAUSIBLE_WEIGHT * members[0].weight for m in members)
    proposals = Proposals(
        best=present.copy(),
        lead=np.zeros(n_rows, dtype=np.float32),
        certainty=np.full((2, n_rows), 1 / n_classes, dtype=np.float32),
        separators=np.repeat(present[None], n_separators, axis=0).T,
    )

    def record(places: Ints, member_scores: Singles) -> None:
        member_scores += calibration.offsets
        scores = committee.average(member_scores)
        present_and_best = np.array([present[places], scores.argmax(axis=0)])
        cells = present_and_best, np.arange(len(places))
        proposals.best[places] = present_and_best[1]
        proposals.lead[places] = np.diff(scores[cells], axis=0)[0]
        proposals.certainty[:, places] = probabilities(calibration.logits(scores))[cells]
        proposals.separators[places] = member_scores[:n_separators].argmax(axis=1).T

    # The sample's views are at hand.
    n_labeled = len(committee.labeled)
    record(partition.unlabeled_sample, committee.member_scores(sample)[:, :, n_labeled:])
    is_left = np.ones(n_rows, dtype=bool)
    is_left[partition.unlabeled_sample] = False
    is_left[np.searchsorted(partition.unlabeled, sample.x.wild)] = False

    def score(run: slice) -> None:
        if len(places := run.start + np.flatnonzero(is_left[run])):
            record(places, committee.member_scores(Block(sample.x, partition.unlabeled[places])))

    width = max(n_labeled, n_classes**2, len(committee.nodes)) // 8
    workers.map(score, blocks(n_rows, width, cached=True), "Labeling")
    return proposals
