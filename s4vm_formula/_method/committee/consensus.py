"""What is kept of a committee once it has been heard. None of it depends on the baseline."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..._base.arrays import Floats, Ints, Singles
from ..._base.options import Options
from ..._base.workers import Workers
from .. import constants
from ..outcome import Labelings
from ..partition import RowPartition
from ..predictors.surrogate import Surrogate
from ..safe.verdicts import Judge, Reading
from ..scaled_rows import ScaledRows
from ..svm.kernels import Kernel
from .calibration import calibrate
from .committee import Committee, fit_committee
from .imitation import surrogate_of, telling_rows
from .members import MemberKind


class NodeScores(NamedTuple):
    """The committee's, for the rows of its graphs."""

    rows: Ints  # of the dataset, the labeled ones first
    known: Ints  # the classes of those
    scores: Singles  # (rows, classes)


@dataclass(frozen=True, eq=False)
class Consensus:
    """The `outputs` are the committee's logits, and then as many for each separator."""

    outputs: Surrogate
    temperature: float  # the logits are the scores times this
    untilt: Floats  # what to add to the logits for true odds
    uncertainty: float  # of a lead in scores, as far as the guard counts it
    weights: dict[MemberKind, float]  # of all members, the heaviest first
    objectives: Floats  # Eq. 1 in the search's kernel, for the separators that are shown
    nodes: NodeScores
    uncovered: Ints

    @property
    def surrogate(self) -> Surrogate:
        """Of the committee's logits alone."""
        return self.outputs.first(len(self.untilt))

    def judge(self, x: ScaledRows, rows: Ints, present: Ints, workers: Workers) -> Judge:
        """Of `rows` whose `present` classes are the baseline's."""
        n_classes = len(self.untilt)

        def read(places: Ints, outputs: Floats) -> Reading:
            voices = outputs.reshape(len(places), outputs.shape[1] // n_classes, n_classes)
            return Reading(voices[:, 0], self.untilt, present[places], voices[:, 1:].argmax(axis=2))

        return Judge(self.outputs, read, x, rows, workers)

    def labelings(self, separators: Ints, n_searched: int) -> Labelings:
        """The `separators` (rows, members) that are shown, by their objective."""
        order = np.argsort(self.objectives, kind="stable")
        weights = np.array(list(self.weights.values()))[order]
        structures: defaultdict[str, float] = defaultdict(float)
        for kind, weight in self.weights.items():
            structures[kind.phrase] += weight
        return Labelings(
            separators.T[order].T,
            self.objectives[order],
            weights / weights.sum(),
            n_searched,
            weights_by_name(self.weights),
            dict(structures),
        )


def hear_committee(
    x: ScaledRows, partition: RowPartition, kernel: Kernel, options: Options, workers: Workers
) -> Consensus:
    """Fits of the same rows share the work, if their options `of_committee` are the same."""
    hear = partial(_hear, x, partition, kernel, options, workers)
    return x.remembered(options.of_committee, hear)


def _hear(
    x: ScaledRows, partition: RowPartition, kernel: Kernel, options: Options, workers: Workers
) -> Consensus:
    committee = fit_committee(x, partition, kernel, options, workers)
    calibration = calibrate(committee, partition, options)
    member_scores = committee.sample_scores + calibration.offsets
    committee.sample.clear()  # its views are spent, and are most of a fit's memory
    scores, separators = committee.average(member_scores), member_scores[: n_separators(committee)]
    shown = separators[: options.n_separators]
    objectives = workers.beside(partial(_objectives, committee, shown))

    rows, labeled, nodes = committee.sample.rows, committee.labeled, committee.nodes
    chosen = telling_rows(len(labeled), scores.T, x)
    outputs = calibration.temperature * np.vstack([scores, *separators]).T[chosen]
    known = labeled.classes[nodes[nodes < len(labeled)]]
    return Consensus(
        surrogate_of(x, rows[chosen], committee.columns, outputs, len(scores)),
        calibration.temperature,
        untilt=calibration.biases[:, 0].astype(float),
        uncertainty=committee.uncertainty,
        weights=committee.weights,
        objectives=objectives(),
        nodes=NodeScores(rows[nodes], known, scores.T[nodes]),
        uncovered=committee.uncovered,
    )


def n_separators(committee: Committee) -> int:
    """The members of nearly the top weight are the separators."""
    weights = [member.weight for member in committee.members]
    return sum(weight >= constants.PLAUSIBLE_WEIGHT * weights[0] for weight in weights)


def _objectives(committee: Committee, member_scores: Singles) -> Floats:
    space, nodes = committee.space, committee.nodes
    assert space is not None
    labelings = member_scores[:, :, nodes[len(space.known) :]].argmax(axis=1)
    return np.array([space.objective(labels) for labels in labelings])


def weights_by_name(weights: dict[MemberKind, float]) -> dict[str, float]:
    return {kind.name: weight for kind, weight in weights.items()}
