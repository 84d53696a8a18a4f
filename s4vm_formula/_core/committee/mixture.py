"""The learned kernel: the candidates, weighted by how well each predicts left-out labels."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Matrix, Singles, spaced
from ..blocks import blocks
from ..svm.geometry import padded_square
from ..workers import Workers
from .candidate import LANDMARKS, Candidate
from .ridge import NOISES, Ridge
from .views import supervised_candidates, unsupervised_candidates

_MOST_SCORED = 256  # labeled rows
_FOLDS = 4
_ERROR_FLOOR = 0.1  # a few labels can be fitted perfectly by luck
_SUPERVISED_HANDICAP = 1.5  # in log weight, since among many columns some fit by luck
_PLAUSIBLE = 0.5  # as a share of the largest weight
_LEAST_WEIGHT = 0.1  # as a share of the largest; a lighter candidate is never built


@dataclass(frozen=True, eq=False)
class Mixture:
    """Over some rows, of which the first are the `ridge`'s.

    `errors` are the candidates' in leaving out one label at a time, as shares of the error of a
    constant. `noises` are the ridge's noises that gave those.
    """

    ridge: Ridge
    candidates: list[Candidate]
    weights: Floats
    errors: Floats
    noises: Floats

    @property
    def n_rows(self) -> int:
        return len(self.candidates[0].view.norms)

    @cached_property
    def with_labeled(self) -> Singles:
        """The kernel between all rows and the labeled ones."""
        return self.between(np.arange(self.n_rows), np.arange(len(self.ridge.classes)))

    @cached_property
    def inverse(self) -> Floats:
        """Of the labeled rows' kernel with their noise."""
        weights = self.ridge.weights
        return np.asarray(
            np.linalg.inv(self.with_labeled[: len(weights)] + np.diag(self.noise / weights))
        )

    @cached_property
    def _duals(self) -> Floats:
        return self.inverse @ (self.ridge.targets - self.ridge.shares)

    @cached_property
    def scores(self) -> Floats:
        """The ridge's, in this kernel: rows by classes."""
        return self.with_labeled @ self._duals + self.ridge.shares

    @property
    def left_out_scores(self) -> Floats:
        """Labeled rows by classes: what the other rows say of each."""
        return np.asarray(self.ridge.targets - self._duals / self.inverse.diagonal()[:, None])

    def plausible(self) -> list["Mixture"]:
        """Each candidate whose weight is near the largest, alone; the heaviest first."""
        ranked = np.argsort(-self.weights, kind="stable")
        near = ranked[self.weights[ranked] >= _PLAUSIBLE * self.weights.max()]
        return [replace(self, weights=np.eye(len(ranked))[one]) for one in near]

    @property
    def noise(self) -> float:
        return float(np.exp(self.weights @ np.log(self.noises)))

    def between(self, rows: Ints, columns: Ints) -> Singles:
        return np.asarray(sum(weight * own.between(rows, columns) for weight, own in self._used()))

    def matrix(self, workers: Workers) -> Singles:
        """For the solver: padded with idle rows, and off by terms that the bias absorbs."""
        matrix = padded_square(self.n_rows)

        def fill(block: slice) -> None:
            before, products = slice(block.stop), {}
            below = matrix[block, before]
            for weight, own in self._used():
                if own.view not in products:
                    products[own.view] = own.view.products(block, before)
                values = own.view.kernel(own.width, products[own.view], block, before)
                below += weight * own.factor * values
            matrix[: block.start, block] = below[:, : block.start].T

        workers.map(fill, blocks(self.n_rows, self.n_rows, cached=True)[::-1], "Kernel")
        return matrix

    def _used(self) -> list[tuple[np.float32, Candidate]]:
        return [(np.float32(w), c) for w, c in zip(self.weights, self.candidates, strict=True) if w]


def learn_mixture(x: Matrix, classes: Ints, row_weights: Floats, linear_only: bool) -> Mixture:
    """The first rows of `x` have these `classes` and `row_weights`."""
    ridge = Ridge(classes, row_weights / row_weights.mean())
    labeled = np.arange(len(ridge.classes))
    by_class = np.argsort(ridge.classes, kind="stable")
    rows = by_class[spaced(len(labeled), _MOST_SCORED)]
    scored = Ridge(ridge.classes[rows], ridge.weights[rows])

    def residuals(candidate: Candidate, rows: Ints) -> Floats:
        return scored.left_out_residuals(candidate.between(rows, rows))

    candidates = list(unsupervised_candidates(x, linear_only))
    found = [residuals(candidate, rows) for candidate in candidates]
    supervised = list(supervised_candidates(x, labeled, ridge.targets, linear_only))
    # These look at labels, so a row is scored in a kernel that was made without it.
    honest = np.empty((len(supervised), *found[0].shape))
    sample, first = x[np.r_[rows, spaced(x.shape[0], LANDMARKS)]], np.arange(len(rows))
    for fold in range(min(_FOLDS, len(rows))):
        kept = np.flatnonzero(first % _FOLDS != fold)
        partial = supervised_candidates(sample, kept, scored.targets[kept], linear_only)
        for own, candidate in zip(honest, partial, strict=True):
            own[:, fold::_FOLDS] = residuals(candidate, first)[:, fold::_FOLDS]

    by_noise = scored.errors(np.array([*found, *honest]))
    errors = by_noise.min(axis=1)
    # The likelihood of the left-out errors, tempered by the square root of the labels' number.
    evidence = -np.sqrt(10 * len(rows)) / 2 * np.log(errors + _ERROR_FLOOR)
    evidence[len(found) :] -= _SUPERVISED_HANDICAP
    weights = np.exp(evidence - evidence.max())
    weights[weights < _LEAST_WEIGHT] = 0
    noises = NOISES[by_noise.argmin(axis=1)]
    return Mixture(ridge, candidates + supervised, weights / weights.sum(), errors, noises)
