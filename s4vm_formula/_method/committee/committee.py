"""The committee: its members' scores, averaged by how well each predicts left-out labels."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ..._base.arrays import Floats, Ints, Singles, sampled
from ..._base.options import Options
from ..._base.workers import Workers
from .. import constants
from ..partition import RowPartition
from ..scaled_rows import ScaledRows
from ..separators.space import SearchSpace
from ..svm.kernels import Kernel
from .columns import learn_columns
from .embeddings import tuned_scores
from .experts import Expert, fixed_kernels, learned_experts
from .graph import Graph
from .kernels import Mixture, ViewKernel
from .labeled import LabeledSet, merge_copies
from .members import MODEL_KERNEL, SEARCH, Evidence, MemberKind, Reads, weigh
from .ridge_search import search_by_ridge
from .search import search_by_svms, search_space
from .selection import select_columns
from .views import Block, View


class Member(NamedTuple):
    kind: MemberKind
    weight: float
    scores: View  # (rows, classes)


@dataclass(frozen=True, eq=False)
class Committee:
    """The `sample` has the distinct `labeled` rows, and then the sampled unlabeled ones."""

    sample: Block
    labeled: LabeledSet
    merged_into: Ints  # for each sampled label, its position in `labeled`
    members: list[Member]  # those with a weight, the heaviest first
    weights: dict[MemberKind, float]  # of all that were tried
    mixture: Mixture  # the kernels of the experts with a weight
    kernels: dict[MemberKind, ViewKernel]  # of all the experts whose kernel looks at no label
    left_out: Floats  # (labeled rows, classes): the committee's scores of labels it did not see
    nodes: Ints  # the rows of the `sample` that are in the graphs and the `space`
    space: SearchSpace | None  # of the search, if there are unlabeled rows
    columns: Ints  # the numbers and indicators of the design matrix that the experts look at
    uncovered: Ints  # numbers that they do not, since the labels cover too little of their range
    tuned: View | None  # added to every member's scores; a labeled row's have not seen its label

    @cached_property
    def sample_scores(self) -> Singles:
        """The `member_scores` of the sample."""
        return self.member_scores(self.sample)

    def member_scores(self, block: Block) -> Singles:
        """(members, classes, rows). With so few classes, the rows are faster as the last axis."""
        scores = np.array([block[member.scores].T for member in self.members], dtype=np.float32)
        scores = self.labeled.clipped(scores)
        return np.asarray(scores + block[self.tuned].T if self.tuned else scores)

    def average(self, member_scores: Singles) -> Singles:
        """The committee's scores (classes, rows)."""
        weights = np.array([member.weight for member in self.members], dtype=np.float32)
        return np.tensordot(weights, member_scores, 1)

    @property
    def error(self) -> float:
        """The squared error on left-out labels, as a share of a constant's."""
        return self.labeled.error(self.left_out)

    @property
    def uncertainty(self) -> float:
        """Of a lead in scores. Less of it counts for texts, on which the plain SVM is weak."""
        share = 1 - (1 - constants.GUARD_FOR_EMBEDDINGS) * self.embedding_share
        return share * min(self.error, 1) / (self.labeled.n_classes * self.labeled.root_of_count)

    @property
    def embedding_share(self) -> float:
        """Of the experts' weight, the share that those for texts and vectors have."""
        experts = {kind: weight for kind, weight in self.weights.items() if kind != SEARCH}
        of_embeddings = sum(
            weight for kind, weight in experts.items() if kind.reads is Reads.EMBEDDINGS
        )
        if not (total := sum(experts.values())):  # then the search alone reads the rows
            return float(any(kind.reads is Reads.EMBEDDINGS for kind in experts))
        return of_embeddings / total


def fit_committee(
    x: ScaledRows, partition: RowPartition, kernel: Kernel, options: Options, workers: Workers
) -> Committee:
    """Fit and weigh the members on the partition's sample. `kernel` is the model's."""
    labeled, distinct, merged_into = merge_copies(x, partition)
    partition = replace(partition, labeled_sample=distinct)
    sample = Block(x, partition.sample_rows)
    random = np.random.default_rng([partition.seed, 1])

    # Positions in the sample: the labels that judge the members, and the graphs' unlabeled rows.
    judge_rows = _judges_among(labeled)
    for_classes = constants.GRAPH_ROWS_PER_CLASS * labeled.n_classes
    n_graph_rows = max(constants.LEAST_GRAPH_ROWS, for_classes, options.search_rows // 4)
    graph_rows = len(labeled) + random.permutation(len(partition.unlabeled_sample))[:n_graph_rows]
    judges, nodes = labeled.take(judge_rows), np.r_[judge_rows, graph_rows]

    # The experts.
    selection, is_linear = select_columns(sample, labeled), kernel.name == "linear"
    columns = learn_columns(sample, selection.kept) if len(selection.kept) else None
    if columns and is_linear:  # ranks are curved in the columns
        columns = columns._replace(ranks=columns.standardized)
    n_axes = max(constants.GRAPH_AXES, constants.GRAPH_AXES_PER_CLASS * labeled.n_classes)
    to_learn = learned_experts(sample, columns, judge_rows, judges, is_linear) if columns else ()
    learned = workers.beside(lambda: dict(to_learn))  # a generator, so the work happens here
    kernels = dict(fixed_kernels(sample, columns, Graph(nodes, n_axes), kernel))
    fixed = workers.map_values(partial(Expert.fit, sample, judge_rows, judges), kernels)
    experts = fixed | learned()
    evidence = workers.map_values(lambda expert: expert.evidence(graph_rows), experts)

    # The search. A learned metric would show it the labels that it leaves out, so it gets the fixed
    # kernels alone. Their few weights have seen those labels too, which we accept.
    fixed_weights = weigh({kind: evidence[kind] for kind in fixed}, judges)
    mixture, scorers, space = _mixture(fixed, _one_curved(fixed, fixed_weights)), {}, None
    if len(graph_rows):
        space = search_space(sample, nodes, mixture, judges, partition, options, workers)
        fallback = np.sum([fixed_weights[kind] * evidence[kind].left_out for kind in fixed], axis=0)
        search = (
            search_by_ridge if judges.has_many_classes else partial(search_by_svms, random=random)
        )
        evidence[SEARCH], scorers[SEARCH] = search(sample, nodes, mixture, space, judges, fallback)
    weights = weigh(evidence, judges)

    # If the judges are a sample, the best experts are fitted to all labels and weighed again.
    if len(judges) < len(labeled):
        finalists = {*list(weights)[: constants.N_FINALISTS], MODEL_KERNEL}
        experts = {kind: expert for kind, expert in experts.items() if kind in finalists}
        experts = workers.map_values(lambda expert: expert.refitted(labeled), experts)
        left_out = {kind: expert.ridge.left_out for kind, expert in experts.items()}
        left_out |= {kind: np.array(sample[view][: len(labeled)]) for kind, view in scorers.items()}
        evidence = {kind: _widened(evidence[kind], left_out[kind], judge_rows) for kind in left_out}
        weights = weigh(evidence, labeled) | {kind: 0.0 for kind in weights if kind not in evidence}

    scorers |= {kind: expert.scores() for kind, expert in experts.items() if weights[kind]}
    members = [Member(kind, weight, scorers[kind]) for kind, weight in weights.items() if weight]
    parts = [member.weight * labeled.clipped(evidence[member.kind].left_out) for member in members]
    if tuned := tuned_scores(sample, partition.class_codes):
        parts.append(sample[tuned][: len(labeled)])
    return Committee(
        sample=sample,
        labeled=labeled,
        merged_into=merged_into,
        members=members,
        weights=weights,
        mixture=_mixture(experts, weights) or mixture,
        left_out=np.sum(parts, axis=0),
        kernels=kernels,
        nodes=nodes,
        space=space,
        columns=selection.kept,
        uncovered=selection.uncovered,
        tuned=tuned,
    )


def _judges_among(labeled: LabeledSet) -> Ints:
    """A sample of the labels, with two of each class, since one alone cannot be left out."""
    for_classes = min(
        constants.JUDGES_PER_CLASS * labeled.n_classes, constants.MOST_JUDGES_FOR_CLASSES
    )
    most = max(constants.MOST_JUDGING_LABELS, for_classes)
    firsts = [np.flatnonzero(labeled.classes == k)[:2] for k in range(labeled.n_classes)]
    return np.union1d(sampled(len(labeled), most), np.concatenate(firsts))


def _mixture(experts: dict[MemberKind, Expert], weights: dict[MemberKind, float]) -> Mixture:
    return [(weights[kind], expert.kernel) for kind, expert in experts.items() if weights[kind]]


def _one_curved(
    experts: dict[MemberKind, Expert], weights: dict[MemberKind, float]
) -> dict[MemberKind, float]:
    """The heaviest curved kernel on the columns takes the weight of the others, which are like it.

    The search's scores need each such kernel between every row and every node, at most of the
    cost of labeling many rows.
    """
    of_columns = (kind for kind in weights if kind.reads is not Reads.EMBEDDINGS)
    curved = [kind for kind in of_columns if experts[kind].kernel.function]
    return weights | dict.fromkeys(curved, 0.0) | {curved[0]: sum(weights[kind] for kind in curved)}


def _widened(evidence: Evidence, left_out: Floats, judge_rows: Ints) -> Evidence:
    """To all labels. The judges shaped the metrics and the search, so they keep their scores."""
    left_out[judge_rows] = evidence.left_out
    return evidence._replace(left_out=left_out)
