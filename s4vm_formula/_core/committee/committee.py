"""The committee: its members' scores, averaged by how well each predicts left-out labels."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from ..arrays import Floats, Ints, Singles, sampled
from ..options import Options
from ..roles import Roles
from ..separators.space import SearchSpace
from ..svm.geometry import Geometry, padded_square
from ..svm.kernels import Kernel
from ..workers import Workers
from .experts import Expert, Similarity, fixed_similarities, learned_experts
from .labels import Labels, distinct_labels
from .members import MEMBERS, OWN_KERNEL, SEARCH
from .ridge import fit_ridge
from .search import scores_of, search_by_folds
from .views import Block, View, learn_columns

MOST_SCORED = 300  # labels; of more, the others serve only the finalists
_FINALISTS = 4
_LEAST_NODES = 600  # unlabeled rows in the graphs and the search; or a quarter of `search_rows`
_COST_IN_SEARCH = 3.0
FEWEST_COUNTED = 10  # labels; below this, the formulas would distrust even a clear gap
_LUCK = 0.1  # added to an error
_NEAR = 0.4  # a row is near a boundary if its lead is under this share of the mean
_LEAST_WEIGHT = 0.05  # as a share of the largest; a lighter member is not asked
_OVERSHOOT = 0.3  # how far a score may lie beyond the targets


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
    kernels: list[tuple[float, Similarity]]  # of the experts that are asked, with their weights
    left_out: Floats  # the committee's scores of the `labels`
    places: Ints  # of each anchor among the `labels`
    nodes: Ints  # the rows of the `sample` that are in the `space`
    space: SearchSpace | None  # of the search, if there are unlabeled rows

    def opinions(self, block: Block) -> Singles:
        """Members by classes by rows."""
        n_classes, by_member = self.labels.n_classes, [block[m.scores].T for m in self.members]
        return np.asarray(_clipped(np.array(by_member, dtype=np.float32), n_classes))

    @property
    def error(self) -> float:
        """On left-out labels, as a share of a constant's."""
        return self.labels.error(self.left_out)

    @property
    def uncertainty(self) -> float:
        """Of a difference between two classes' scores."""
        root = np.sqrt(max(len(self.labels), FEWEST_COUNTED))
        return float(min(self.error, 1) / (self.labels.n_classes * root))

    def joint(self, opinions: Singles) -> Singles:
        """Classes by rows."""
        weights = np.array([member.weight for member in self.members], dtype=np.float32)
        return np.tensordot(weights, opinions, 1)


def convene(
    x: Geometry,
    roles: Roles,
    kernel: Kernel,
    options: Options,
    workers: Workers,
) -> Committee:
    random, anchors = np.random.default_rng([roles.seed, 1]), roles.anchors
    groups = None if roles.groups is None else roles.groups[anchors]
    given = x.unscaled(roles.labeled[anchors]), roles.known[anchors], roles.anchor_weights
    labels, kept, places = distinct_labels(*given, groups, len(roles.labels))
    roles = replace(roles, anchors=anchors[kept])
    sample, scored = Block(x, roles.in_search), _with_every_class(labels.classes, MOST_SCORED)
    n_nodes = max(_LEAST_NODES, options.search_rows // 4)
    others = random.permutation(len(roles.searched))[:n_nodes]
    nodes, judges = np.r_[scored, len(labels) + others], labels.take(scored)

    columns, is_linear = learn_columns(sample), kernel.name == "linear"
    if is_linear:
        columns = columns._replace(ranks=columns.standardized)
    experts = [
        Expert(name, own, fit_ridge(own.between(sample, scored, scored), judges))
        for name, own in fixed_similarities(sample, columns, nodes, kernel)
    ]
    # The search must not see a left-out label, even through a learned metric.
    trials = {own.name: _trial(own, sample, nodes) for own in experts}
    mixture = _asked(experts, _weigh(trials, judges))
    experts += learned_experts(sample, columns, scored, judges, is_linear)
    trials |= {own.name: _trial(own, sample, nodes) for own in experts if own.name not in trials}

    scores, space = {}, None
    if len(others):
        weights = np.zeros(len(roles.known))
        weights[roles.anchors[scored]] = judges.weights / roles.class_weights[judges.classes]
        in_search = replace(
            roles, anchors=roles.anchors[scored], searched=roles.searched[others], weights=weights
        )
        parts = [(weight, expert.similarity) for weight, expert in mixture]
        space = _search_space(sample, nodes, parts, in_search, options, workers)
        left_out = np.sum([weight * own.ridge.left_out for weight, own in mixture], axis=0)
        coefs, biases = search_by_folds(space, judges, left_out, random)
        values = space.matrix[len(scored) : len(nodes), : len(nodes)] @ coefs + biases
        trials[SEARCH] = _Trial(left_out, scores_of(values, labels.n_classes))
        scores[SEARCH] = _search_scores(sample, nodes, parts, coefs, biases, labels.n_classes)

    by_name = _weigh(trials, judges)
    if len(scored) < len(labels):
        finalists = {*list(by_name)[:_FINALISTS], OWN_KERNEL}
        experts = [_refitted(own, sample, labels) for own in experts if own.name in finalists]
        everywhere = {own.name: own.ridge.left_out for own in experts}
        everywhere |= {name: np.array(sample[own][: len(labels)]) for name, own in scores.items()}
        for name, own in everywhere.items():
            own[scored] = trials[name].left_out  # these labels shaped the metrics and the search
            trials[name] = trials[name]._replace(left_out=own)
        final = _weigh({name: trials[name] for name in everywhere}, labels)
        by_name = final | {name: 0.0 for name in by_name if name not in final}
    asked = _asked(experts, by_name)
    scores |= {expert.name: _expert_scores(expert, sample) for _, expert in asked}
    members = [Member(name, weight, scores[name]) for name, weight in by_name.items() if weight]
    joint = np.sum(
        [m.weight * _clipped(trials[m.name].left_out, labels.n_classes) for m in members], 0
    )
    kernels = [(weight, own.similarity) for weight, own in asked or mixture]
    return Committee(sample, labels, members, by_name, kernels, joint, places, nodes, space)


def _with_every_class(classes: Ints, most: int) -> Ints:
    return np.union1d(sampled(len(classes), most), np.unique(classes, return_index=True)[1])


def _clipped(scores: Any, n_classes: int) -> Any:
    return scores.clip(-1 / n_classes - _OVERSHOOT, 1 - 1 / n_classes + _OVERSHOOT)


class _Trial(NamedTuple):
    """A member's scores."""

    left_out: Floats
    unlabeled: Singles


def _trial(expert: Expert, sample: Block, nodes: Ints) -> _Trial:
    duals = expert.ridge.duals.astype(np.float32)
    kernel = expert.similarity.between(sample, nodes[len(duals) :], nodes[: len(duals)])
    return _Trial(expert.ridge.left_out, (kernel + 1) @ duals)


def _luck(scores: Singles) -> float:
    """A few labels can be fitted by luck, but hardly by a boundary that no row lies near."""
    leads = np.diff(np.sort(scores, axis=1)[:, -2:])
    return min(0.01 + float(np.mean(leads <= _NEAR * leads.mean())), _LUCK) if len(leads) else _LUCK


def _weigh(trials: dict[str, _Trial], labels: Labels) -> dict[str, float]:
    """The likelihood of the left-out errors, tempered as the labels grow. The heaviest first."""
    errors = [
        labels.error(_clipped(left_out, labels.n_classes)) + _luck(unlabeled)
        for left_out, unlabeled in trials.values()
    ]
    sharpness = 2.65 * np.sqrt(max(len(labels), FEWEST_COUNTED)) - 5.1
    weights = softmax(np.log([MEMBERS[name][1] for name in trials]) - sharpness * np.log(errors))
    weights[weights < _LEAST_WEIGHT * weights.max()] = 0
    named = zip(trials, (weights / weights.sum()).tolist(), strict=True)
    return dict(sorted(named, key=lambda item: -item[1]))


def _asked(experts: list[Expert], weights: dict[str, float]) -> list[tuple[float, Expert]]:
    return [(weights[expert.name], expert) for expert in experts if weights[expert.name]]


def _refitted(expert: Expert, sample: Block, labels: Labels) -> Expert:
    rows = np.arange(len(labels))
    kernel = expert.similarity.between(sample, rows, rows)
    return expert._replace(ridge=fit_ridge(kernel, labels, [expert.ridge.noise]))


def _expert_scores(expert: Expert, sample: Block) -> View:
    _, similarity, ridge = expert
    expansion = similarity.expansion(sample, np.arange(len(ridge.duals)), ridge.duals)
    intercept = ridge.duals.sum(axis=0).astype(np.float32)
    return lambda block: expansion(block) + intercept


def _search_space(
    sample: Block,
    nodes: Ints,
    parts: list[tuple[float, Similarity]],
    roles: Roles,
    options: Options,
    workers: Workers,
) -> SearchSpace:
    matrix = padded_square(len(nodes))
    for weight, similarity in parts:
        matrix[: len(nodes), : len(nodes)] += weight * similarity.between(sample, nodes, nodes)
    if options.cost_unlabeled == "auto":
        options = replace(options, cost=_COST_IN_SEARCH)
    return SearchSpace(roles, matrix, options, workers)


def _search_scores(
    sample: Block,
    nodes: Ints,
    parts: list[tuple[float, Similarity]],
    weights: Floats,
    biases: Floats,
    n_classes: int,
) -> View:
    support = np.union1d(0, np.flatnonzero(weights.any(axis=1)))
    terms = [
        own.expansion(sample, nodes[support], share * weights[support]) for share, own in parts
    ]
    return lambda block: scores_of(sum((term(block) for term in terms), biases), n_classes)
