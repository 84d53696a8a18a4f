"""The experts. Each is a ridge regression in a kernel that stands for one kind of structure."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.utils.extmath import row_norms

from ..._base.arrays import NO_ROWS, Ints, Singles, sampled
from .. import constants
from ..svm.kernels import Kernel
from .columns import ColumnViews
from .embeddings import embedding_kernels
from .graph import Graph, graph_features
from .kernels import ViewKernel, city_block_kernel, laplace, model_kernel, radial_kernel
from .labeled import LabeledSet
from .members import MODEL_KERNEL, Evidence, Learns, MemberKind, Reads
from .metric import Metric, learn_metrics
from .ridge import Ridge, fit_ridge, last_left_out
from .views import Block, View, normalized, principal_axes, steps, stretched, whitened

_WHITENED_LINEAR = MemberKind("whitened linear", Reads.COLUMNS, "a flat boundary")
_FIRST_AXES = MemberKind(
    "first axes", Reads.COLUMNS, "the directions in which the rows spread most"
)
_WHITENED_RADIAL = MemberKind("whitened radial", Reads.COLUMNS, "a curved boundary")
_CITY_BLOCK = MemberKind("city block", Reads.COLUMNS, "a curved boundary", Learns.GUESSES)
_SHELLS = MemberKind("shells", Reads.COLUMNS, "the distance from the center")
_STEPS = MemberKind("steps", Reads.COLUMNS, "thresholds on single columns")
_GRAPH = MemberKind("graph", Reads.COLUMNS, "chains of close neighbours")
_RAW_GRAPH = MemberKind("raw graph", Reads.COLUMNS, "chains of close neighbours")
_LEARNED_METRICS = (
    MemberKind("weighted columns", Reads.COLUMNS, "a weighting of the columns"),
    MemberKind("chosen columns", Reads.COLUMNS, "a few of the columns"),
    MemberKind("mixed columns", Reads.COLUMNS, "combinations of the columns"),
)


class Expert(NamedTuple):
    """Its `ridge` was fitted in its `kernel` to these `rows` of the `sample`."""

    sample: Block
    rows: Ints
    kernel: ViewKernel
    ridge: Ridge

    @classmethod
    def fit(cls, sample: Block, rows: Ints, labeled: LabeledSet, kernel: ViewKernel) -> "Expert":
        return cls(sample, rows, kernel, fit_ridge(kernel.between(sample, rows, rows), labeled))

    def scores(self) -> View:
        """For any block, the scores (rows, classes)."""
        expansion = self.kernel.expansion(self.sample, self.rows, self.ridge.duals)
        intercept = self.ridge.duals.sum(axis=0).astype(np.float32)
        return lambda block: expansion(block) + intercept

    def evidence(self, unlabeled: Ints) -> Evidence:
        """`unlabeled` are positions in the sample."""
        gram = self.kernel.between(self.sample, unlabeled, self.rows)
        return Evidence(self.ridge.left_out, (gram + 1) @ self.ridge.duals.astype(np.float32))

    def refitted(self, labeled: LabeledSet) -> "Expert":
        """At the same noise, to all the `labeled` rows, which open the sample."""
        rows = np.arange(len(labeled))
        gram = self.kernel.between(self.sample, rows, rows)
        return self._replace(rows=rows, ridge=fit_ridge(gram, labeled, [self.ridge.noise]))


def fixed_kernels(
    sample: Block, columns: ColumnViews | None, graph: Graph, kernel: Kernel
) -> Iterator[tuple[MemberKind, ViewKernel]]:
    """The kernels of the experts that look at no label.

    `columns` is None if the table has only texts and vectors. `kernel` is the model's.
    """
    is_linear = kernel.name == "linear"  # such a model could not reproduce curved experts
    # A kernel that the user has tuned must not be overruled by worse ones.
    yield MODEL_KERNEL, model_kernel(sample, kernel)
    if columns:
        yield from column_kernels(sample, columns, graph, is_linear)
    yield from embedding_kernels(sample, columns.ranks if columns else None, graph, is_linear)


def column_kernels(
    sample: Block, columns: ColumnViews, graph: Graph, is_linear: bool
) -> Iterator[tuple[MemberKind, ViewKernel]]:
    """Those for numbers and factors."""
    standardized, ranks = columns.standardized, columns.ranks
    components, spreads = principal_axes(standardized, sample)
    white = whitened(components, spreads, sample)
    if ranks is not standardized:  # for a linear model they are the same view
        components, spreads = principal_axes(ranks, sample)
    first_axes = stretched(components, spreads**constants.FIRST_AXES_POWER, sample)

    learns = Learns.GUESSES if is_linear else Learns.NOTHING
    yield _WHITENED_LINEAR._replace(learns=learns), ViewKernel(white)
    yield _FIRST_AXES, ViewKernel(first_axes)
    if is_linear:  # only kernels that are linear in the columns belong above this line
        return
    yield _WHITENED_RADIAL, radial_kernel(white, constants.WHITENED_GAMMA, sample)
    yield _CITY_BLOCK, city_block_kernel(standardized, sample)
    yield _SHELLS, ViewKernel(_with_radius(standardized, sample))
    yield _STEPS, ViewKernel(steps(standardized, sample))
    yield _GRAPH, ViewKernel(graph_features(ranks, sample, graph))
    if columns.raw:
        yield _RAW_GRAPH, ViewKernel(graph_features(columns.raw, sample, graph))


def learned_experts(
    sample: Block, columns: ColumnViews, rows: Ints, labeled: LabeledSet, is_linear: bool
) -> Iterator[tuple[MemberKind, Expert]]:
    """The experts whose metric is learned from the `labeled` `rows` of the sample.

    A metric has seen the labels, so each fold's left-out scores come from one learned without it.
    """
    features = sample[columns.ranks]
    x, typical = features[rows], features[sampled(len(features), 4 * constants.N_LANDMARKS)]

    def metrics_without(fold: Ints) -> Iterator[Metric]:
        # If all labels are one group, there is one fold, and one of its rows must do.
        kept = np.delete(np.arange(len(x)), fold) if len(fold) < len(x) else fold[:1]
        return learn_metrics(
            x[kept], labeled.take(kept), typical, columns.variable_of, may_mix=not is_linear
        )

    def gram(metric: Metric, points: Singles) -> Singles:
        mapped = metric(points)
        return np.asarray(mapped @ mapped.T if is_linear else laplace(mapped, mapped))

    folds = labeled.folds(constants.N_FOLDS)
    # From all labels, and then without each fold. A linear model has no last metric.
    by_metric = zip(_LEARNED_METRICS, *map(metrics_without, [NO_ROWS, *folds]), strict=False)
    for kind, metric, *fold_metrics in by_metric:
        ridge = fit_ridge(gram(metric, x), labeled)
        for fold, fold_metric in zip(folds, fold_metrics, strict=True):
            order = np.r_[np.delete(np.arange(len(x)), fold), fold]
            kernel, reordered = gram(fold_metric, x[order]), labeled.take(order)
            ridge.left_out[fold] = last_left_out(kernel, reordered, ridge.noise, len(fold))
        view = partial(_in_metric, metric, columns.ranks)
        yield kind, Expert(sample, rows, ViewKernel(view, None if is_linear else laplace), ridge)


def _in_metric(metric: Metric, view: View, block: Block) -> Singles:
    return metric(block[view])


def _with_radius(view: View, sample: Block) -> View:
    """The features, and with as much variance as all of them, the distance from their center."""
    radius = normalized(lambda block: row_norms(block[view])[:, None], sample)
    return normalized(lambda block: np.hstack([block[view], block[radius]]), sample)
