"""The experts. Each is a ridge regression in a kernel that stands for one kind of structure."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from ..arrays import Floats, Ints, Matrix, Singles, sampled
from ..compiled import compiled
from ..svm.kernels import Kernel, decay, moved, offsets, squared_distances
from .graph import graph
from .labels import Labels
from .members import OWN_KERNEL, Trial
from .metric import Stretch, laplace, learn_stretches
from .ridge import Ridge, fit_ridge
from .views import Block, Columns, View, principal_axes, scaled, steps, unit

FOLDS = 5
_LEARNED = "weighted columns", "chosen columns", "mixed columns"
_LANDMARKS = 96  # rows that stand for all in a mean


@dataclass(frozen=True, eq=False)
class Similarity:
    """A kernel on a view. Without a `shape`, it is linear."""

    view: View
    shape: Callable[[Matrix, Matrix], Any] | None = None
    factor: float = 1.0

    def between(self, sample: Block, rows: Ints, columns: Ints) -> Singles:
        a, b = sample[self.view][rows], sample[self.view][columns]
        values = a @ b.T if self.shape is None else self.shape(a, b) * self.factor
        return np.asarray(values, dtype=np.float32)

    def expansion(self, sample: Block, rows: Ints, weights: Floats) -> View:
        """For any row, its kernel with these `rows` of the `sample`, times their `weights`."""
        basis, shape = sample[self.view][rows], self.shape
        singles = (weights * self.factor).astype(np.float32)
        if shape is None:
            planes = basis.T @ singles
            return lambda block: block[self.view] @ planes
        return lambda block: shape(block[self.view], basis) @ singles


class Expert(NamedTuple):
    """Its `ridge` was fitted to these `rows` of the `sample`."""

    sample: Block
    rows: Ints
    similarity: Similarity
    ridge: Ridge

    def scores(self) -> View:
        expansion = self.similarity.expansion(self.sample, self.rows, self.ridge.duals)
        intercept = self.ridge.duals.sum(axis=0).astype(np.float32)
        return lambda block: expansion(block) + intercept

    def trial(self, unlabeled: Ints) -> Trial:
        kernel = self.similarity.between(self.sample, unlabeled, self.rows)
        return Trial(self.ridge.left_out, (kernel + 1) @ self.ridge.duals.astype(np.float32))

    def refitted(self, labels: Labels) -> "Expert":
        """To all the `labels`, whose rows open the sample."""
        rows = np.arange(len(labels))
        kernel = self.similarity.between(self.sample, rows, rows)
        return self._replace(rows=rows, ridge=fit_ridge(kernel, labels, [self.ridge.noise]))


Mixture: TypeAlias = list[tuple[float, Similarity]]  # a weighted sum of kernels


def fixed_similarities(
    sample: Block, columns: Columns, nodes: Ints, kernel: Kernel
) -> Iterator[tuple[str, Similarity]]:
    """Those that look at no label. A linear model gets linear ones, which it can reproduce."""
    z, ranks = columns.standardized, columns.ranks
    scores, spreads = principal_axes(z, sample)
    whitened = _stretched(scores, (spreads**2 + np.mean(spreads**2) / 10) ** -0.5, sample)
    yield OWN_KERNEL, _in_model_kernel(sample, kernel)
    yield "whitened linear", Similarity(whitened)
    main, spreads = (scores, spreads) if ranks is z else principal_axes(ranks, sample)
    yield "first axes", Similarity(_stretched(main, spreads**3, sample))
    if kernel.name == "linear":
        return
    yield "whitened radial", _normalized(whitened, partial(_radial, 0.5), sample)
    some = sample[z][sampled(len(sample.rows), _LANDMARKS)]
    usual = max(float(_block_distances(some, some).mean()), 1e-9)
    yield (
        "city block",
        _normalized(z, lambda a, b: decay(_block_distances(a, b), 1 / usual), sample),
    )
    radius = unit(lambda block: row_norms(block[z])[:, None], sample)
    yield "shells", Similarity(unit(lambda block: np.hstack([block[z], block[radius]]), sample))
    yield "steps", Similarity(steps(z, sample))
    yield "graph", Similarity(graph(ranks, sample, nodes))
    if columns.own_units:
        yield "raw graph", Similarity(graph(columns.own_units, sample, nodes))


def learned_experts(
    sample: Block, columns: Columns, rows: Ints, labels: Labels, is_linear: bool
) -> Iterator[tuple[str, Expert]]:
    """These look at the `labels` of `rows`, so a row is scored in a metric made without it."""
    everything, view = sample[columns.ranks], columns.ranks
    x, some = everything[rows], everything[sampled(len(everything), 4 * _LANDMARKS)]

    def stretches(left_out: Ints) -> Iterator[Stretch]:
        kept = np.delete(np.arange(len(x)), left_out) if len(left_out) < len(x) else left_out[:1]
        return learn_stretches(x[kept], labels.take(kept), some, columns.variables, not is_linear)

    def kernel(stretch: Stretch) -> Singles:
        own = stretch(x)
        return np.asarray(own @ own.T if is_linear else laplace(own, own))

    folds = labels.folds(FOLDS)
    for name, whole, *parts in zip(_LEARNED, *map(stretches, [rows[:0], *folds]), strict=False):
        ridge = fit_ridge(kernel(whole), labels)
        for fold, part in zip(folds, parts, strict=True):
            ridge.left_out[fold] = fit_ridge(kernel(part), labels, [ridge.noise]).left_out[fold]
        stretched = partial(lambda stretch, block: stretch(block[view]), whole)
        similarity = Similarity(stretched, None if is_linear else laplace)
        yield name, Expert(sample, rows, similarity, ridge)


def _stretched(view: View, factors: Singles, sample: Block) -> View:
    return unit(lambda block: block[view] * factors, sample)


def _in_model_kernel(sample: Block, kernel: Kernel) -> Similarity:
    """So that a kernel which the user has tuned is not overruled by worse ones."""
    x = sample[scaled]
    if kernel.name == "linear":
        origin = offsets(x)
        shape = partial(_centered, moved(x, origin).mean(axis=0))
        return _normalized(lambda block: moved(block[scaled], origin), shape, sample)
    if kernel.name != "radial" or sparse.issparse(x):
        return _normalized(scaled, kernel.between, sample)
    center, root = x.mean(axis=0), min(kernel.gamma, 1e30) ** 0.5

    def in_widths(block: Block) -> Any:
        return np.clip((block[scaled] - center) * root, -1e9, 1e9, dtype=np.float32)

    return _normalized(in_widths, partial(_radial, 1), sample)


def _normalized(view: View, shape: Callable[[Matrix, Matrix], Any], sample: Block) -> Similarity:
    """With a variance of 1, as the linear kernels have."""
    some = sample[view][sampled(len(sample.rows), _LANDMARKS)]
    values = shape(some, some)
    size = float(abs(values.diagonal()).mean())
    return Similarity(view, shape, 1 / max(size - float(values.mean()), 1e-4 * size, 1e-30))


def _centered(center: Floats, a: Matrix, b: Matrix) -> Any:
    """The products of the rows less their `center`, which sparse rows cannot have subtracted."""
    products = safe_sparse_dot(a, b.T, dense_output=True)
    return products - (a @ center)[:, None] - (b @ center - center @ center)


def _radial(gamma: float, a: Singles, b: Singles) -> Singles:
    return decay(squared_distances(a, b), gamma)


def _block_distances(a: Singles, b: Singles) -> Singles:
    """Many times as fast as SciPy's `cdist`."""
    distances = np.zeros((len(a), len(b)), dtype=np.float32)
    _add_differences(np.ascontiguousarray(a), np.ascontiguousarray(b.T), distances)
    return distances


@compiled
def _add_differences(rows: Singles, columns: Singles, totals: Singles) -> None:
    for i in range(len(rows)):
        for k in range(len(columns)):
            cell = rows[i, k]
            for j in range(columns.shape[1]):
                totals[i, j] += abs(cell - columns[k, j])
