"""The committee: its members' scores, averaged by how well each predicts left-out labels."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Singles, sampled, with_every_class
from ..options import Options
from ..partition import RowPartition
from ..scaled_rows import ScaledRows
from ..separators.space import SearchSpace
from ..svm.kernels import Kernel
from ..workers import Workers
from .experts import Expert, Mixture, fixed_similarities, learned_experts
from .labels import Labels, distinct_labels
from .members import OWN_KERNEL, SEARCH, Trial, weigh
from .ridge import fit_ridge
from .search import search_by_folds, search_scores, search_space
from .views import Block, View, learn_columns

MOST_SCORED = 300  # labels; of more, the others serve only the finalists
_FINALISTS = 4
_LEAST_NODES = 600  # unlabeled rows in the graphs and the search; or a quarter of `search_rows`


class Member(NamedTuple):
    name: str
    weight: float
    scores: View


@dataclass(frozen=True, eq=False)
class Committee:
    """The `sample` has the rows of the distinct `labels`, and then the searched ones."""

    sample: Block
    labels: Labels
    members: list[Member]  # the heaviest first
    weights: dict[str, float]  # of all, also those that are not asked
    kernels: Mixture  # of the experts that are asked
    left_out: Floats  # the committee's scores of the `labels`
    places: Ints  # of each anchor among the `labels`
    nodes: Ints  # the rows of the `sample` that are in the `space`
    space: SearchSpace | None  # of the search, if there are unlabeled rows

    def opinions(self, block: Block) -> Singles:
        """Members by classes by rows."""
        by_member = np.array([block[m.scores].T for m in self.members], dtype=np.float32)
        return np.asarray(self.labels.clipped(by_member))

    @property
    def error(self) -> float:
        """On left-out labels, as a share of a constant's."""
        return self.labels.error(self.left_out)

    @property
    def uncertainty(self) -> float:
        """Of a difference between two classes' scores."""
        return min(self.error, 1) / (self.labels.n_classes * self.labels.precision)

    def joint(self, opinions: Singles) -> Singles:
        """Classes by rows."""
        weights = np.array([member.weight for member in self.members], dtype=np.float32)
        return np.tensordot(weights, opinions, 1)


def fit_committee(
    x: ScaledRows, partition: RowPartition, kernel: Kernel, options: Options, workers: Workers
) -> Committee:
    # The `judges` are the labels that weigh the members.
    labels, kept, places = distinct_labels(x, partition)
    partition, random = (
        replace(partition, labeled_sample=kept),
        np.random.default_rng([partition.seed, 1]),
    )
    scored = with_every_class(sampled(len(labels), MOST_SCORED), labels.classes)
    n_others = max(_LEAST_NODES, options.search_rows // 4)
    others = len(labels) + random.permutation(len(partition.unlabeled_sample))[:n_others]
    sample, nodes, judges = (
        Block(x, partition.sample_rows),
        np.r_[scored, others],
        labels.take(scored),
    )

    columns = learn_columns(sample)
    if is_linear := kernel.name == "linear":
        columns = columns._replace(ranks=columns.standardized)
    fixed = {
        name: Expert(sample, scored, own, fit_ridge(own.between(sample, scored, scored), judges))
        for name, own in fixed_similarities(sample, columns, nodes, kernel)
    }
    experts = fixed | dict(learned_experts(sample, columns, scored, judges, is_linear))
    trials = {name: expert.trial(others) for name, expert in experts.items()}

    # The search must not see a left-out label, even through a learned metric.
    shares = weigh({name: trials[name] for name in fixed}, judges)
    kernels, scores, space = _mixture(fixed, shares), {}, None
    if len(others):
        space = search_space(sample, nodes, kernels, judges, partition, options, workers)
        left_out = np.sum([shares[name] * trials[name].left_out for name in fixed], axis=0)
        trials[SEARCH], coefs, biases = search_by_folds(space, judges, left_out, random)
        scores[SEARCH] = search_scores(sample, nodes, kernels, coefs, biases, labels.n_classes)

    weights = weigh(trials, judges)
    if len(judges) < len(labels):
        finalists = {*list(weights)[:_FINALISTS], OWN_KERNEL}
        experts = {name: own.refitted(labels) for name, own in experts.items() if name in finalists}
        everywhere = {name: own.ridge.left_out for name, own in experts.items()}
        everywhere |= {name: np.array(sample[own][: len(labels)]) for name, own in scores.items()}
        trials = {name: _widened(trials[name], own, scored) for name, own in everywhere.items()}
        weights = weigh(trials, labels) | {name: 0.0 for name in weights if name not in trials}

    scores |= {name: expert.scores() for name, expert in experts.items() if weights[name]}
    members = [Member(name, weight, scores[name]) for name, weight in weights.items() if weight]
    joint = np.sum([m.weight * labels.clipped(trials[m.name].left_out) for m in members], axis=0)
    kernels = _mixture(experts, weights) or kernels
    return Committee(sample, labels, members, weights, kernels, joint, places, nodes, space)


def _mixture(experts: dict[str, Expert], weights: dict[str, float]) -> Mixture:
    return [(weights[name], own.similarity) for name, own in experts.items() if weights[name]]


def _widened(trial: Trial, left_out: Floats, scored: Ints) -> Trial:
    """To all labels. The `scored` ones shaped the metrics and the search, so keep their scores."""
    left_out[scored] = trial.left_out
    return trial._replace(left_out=left_out)
