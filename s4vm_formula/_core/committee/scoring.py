"""What the committee says of every unlabeled row, in time and memory that grow linearly."""

from typing import NamedTuple

import numpy as np

from ..arrays import Ints, Singles
from ..blocks import blocks
from ..partition import RowPartition
from ..workers import Workers
from .calibration import ScoreCalibration, probabilities
from .committee import Committee
from .views import Block

_PLAUSIBLE = 2 / 3  # of the largest weight


class Poll(NamedTuple):
    """For each unlabeled row. A wild one keeps its given class, at even odds."""

    best: Ints
    lead: Singles  # the best class's score, less the given class's
    certainty: Singles  # the probabilities of the given class, and of the best
    separators: Ints  # the labels of the members whose weight is near the largest


def score_unlabeled(
    committee: Committee,
    odds: ScoreCalibration,
    partition: RowPartition,
    given: Ints,
    workers: Workers,
) -> Poll:
    sample, members, n_rows = committee.sample, committee.members, len(given)
    n_plausible = sum(member.weight >= _PLAUSIBLE * members[0].weight for member in members)
    poll = Poll(
        given.copy(),
        np.zeros(n_rows, dtype=np.float32),
        np.full((2, n_rows), 1 / len(partition.class_codes), dtype=np.float32),
        np.repeat(given[None], n_plausible, axis=0).T,
    )

    def record(places: Ints, opinions: Singles) -> None:
        opinions += odds.offsets
        scores, each = committee.joint(opinions), np.arange(len(places))
        both = np.array([given[places], scores.argmax(axis=0)])
        poll.best[places], poll.lead[places] = both[1], np.diff(scores[both, each], axis=0)[0]
        poll.certainty[:, places] = probabilities(odds.logits(scores))[both, each]
        poll.separators[places] = opinions[:n_plausible].argmax(axis=1).T

    record(partition.unlabeled_sample, committee.opinions(sample)[:, :, len(committee.labels) :])
    is_left = np.ones(n_rows, dtype=bool)
    is_left[
        np.r_[partition.unlabeled_sample, np.searchsorted(partition.unlabeled, sample.x.wild)]
    ] = False

    def ask(block: slice) -> None:
        if len(places := block.start + np.flatnonzero(is_left[block])):
            record(places, committee.opinions(Block(sample.x, partition.unlabeled[places])))

    width = max(len(committee.labels), len(partition.class_codes) ** 2, len(committee.nodes)) // 8
    workers.map(ask, blocks(n_rows, width, cached=True), "Labeling")
    return poll
