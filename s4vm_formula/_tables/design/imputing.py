"""A value for a cell that has none, from the row's other predictors.

One fill for all, such as the median or a factor's columns at 0, gives most such rows one class if
the fit leans on that predictor. A guess keeps each row among the rows that are like it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._base.arrays import Flags, Floats, Ints, spaced
from ..._base.blocks import blocks
from ..._base.workers import one_blas_thread
from .predictors import FormulaVariable, Values

# These bound the time that a fit spends here, and the size of what it saves.
_SAMPLE, _SAMPLED_LABELS, _MOST_TARGETS, _MOST_FEATURES = 2000, 500, 256, 1500

_FEWEST_ROWS = 20  # with fewer, a number keeps its median
_PENALTY = 3.0  # of the ridge regression, in which each predictor has a variance of 1
_WILD = 20  # a cell so many interquartile ranges from the median teaches nothing
_ROUNDING = 1e-9  # a spread so small beside the mean is that of a constant
_DIGITS = 6  # of the levels' scores, so that R and Python break a tie alike

_FEWEST_TELLING, _CHANCE = 3, 0.01
_MOST_CLASSES = 20  # a response with more values is cut into quarters


class Cells(NamedTuple):
    """A predictor's `values` for some rows, and which of them are only stand-ins."""

    predictor: FormulaVariable
    values: Values
    is_blank: Flags

    def features(self, rows: Ints) -> Floats:
        block = self.predictor.block(self.values[rows], contrasts=False)
        return np.where(self.is_blank[rows, None], np.nan, block[:, : self.predictor.n_features])


@dataclass(frozen=True, eq=False)
class Imputer:
    """A ridge regression of each factor and each number on the other inputs. It reads no label.

    The features are the columns of the `inputs`, with an indicator for every level. Those that are
    guessed, the targets, come first.
    """

    inputs: Ints  # positions among the predictors
    center: Floats  # (features,)
    weights: Floats  # (features, targets)
    bounds: Floats  # (2, targets): the least and the greatest value that was seen

    @classmethod
    @one_blas_thread()
    def fit(cls, inputs: Ints, widths: Ints, n_targets: int, features: Floats) -> "Imputer":
        """`features` has `widths` columns for the `inputs`, and NaN where a cell is blank."""
        owner, is_known = np.repeat(np.arange(len(inputs)), widths), _are_usual(features)
        features = np.where(is_known, features, np.nan)
        n_known = is_known.sum(axis=0)
        with np.errstate(all="ignore"):
            center = _finite(np.where(is_known, features, 0).sum(axis=0) / n_known)
            x = _finite(features - center)
            spread = np.sqrt(np.bincount(owner, np.mean(x**2, axis=0)))[owner]
            scale = np.where(spread > _ROUNDING * abs(center), 1 / spread, 0)
        x *= scale
        # One block column of the inverse gives the regression of that block on all the others.
        gram = x.T @ x + _PENALTY * np.eye(len(owner))
        inverse = np.linalg.solve(gram, np.eye(len(owner), n_targets))
        weights = np.zeros_like(inverse)
        for target in np.unique(owner[:n_targets][scale[:n_targets] > 0]):
            columns = np.flatnonzero(owner == target)
            slopes = -np.linalg.solve(inverse[np.ix_(columns, columns)], inverse[:, columns].T).T
            slopes[columns] = 0
            # Blank rows pull the slopes towards 0. Undo that as far as the known rows bear it.
            known_share = n_known[columns[0]] / len(x)
            pull = known_share + (1 - known_share) * min(len(owner) / len(x), 1)
            weights[:, columns] = slopes * scale[:, None] / (scale[columns] * pull)
        seen = np.where(is_known, features, center)[:, :n_targets]
        return cls(inputs, center, _finite(weights), np.array([seen.min(axis=0), seen.max(axis=0)]))

    @one_blas_thread()
    def estimates(self, features: Floats) -> Floats:
        with np.errstate(all="ignore"):
            offsets = _finite(_finite(features - self.center) @ self.weights)
        return np.asarray(self.center[: offsets.shape[1]] + offsets)

    def fill(self, predictors: Sequence[Cells]) -> None:
        """Put guesses in place of the targets' stand-ins."""
        inputs = [predictors[i] for i in self.inputs]
        stops = np.cumsum([cells.predictor.n_features for cells in inputs])
        targets = inputs[: np.sum(stops <= self.weights.shape[1])]
        lacking = np.flatnonzero(np.any([cells.is_blank for cells in targets], axis=0))
        for some in blocks(len(lacking), len(self.center)) if len(lacking) else ():
            rows = lacking[some]
            found = self.estimates(np.hstack([cells.features(rows) for cells in inputs]))
            for (predictor, values, is_blank), stop in zip(targets, stops, strict=False):
                own, lacks = slice(stop - len(predictor.levels), stop), is_blank[rows]
                if predictor.has_levels:
                    values[rows[lacks]] = np.round(found[lacks, own], _DIGITS).argmax(axis=1)
                elif lacks.any():  # a column with no blank may be the caller's own memory
                    values[rows[lacks]] = np.clip(found[lacks, own], *self.bounds[:, own])

    def fill_numbers(self, x: Floats) -> None:
        """The same where each predictor is a column of `x`, with NaN for a blank."""
        targets = self.inputs[: self.weights.shape[1]]
        for some in blocks(*x.shape):
            if (is_blank := np.isnan(x[some])).any():
                rows = some.start + np.flatnonzero(is_blank.any(axis=1))
                found = np.clip(self.estimates(x[np.ix_(rows, self.inputs)]), *self.bounds)
                cells = np.ix_(rows, targets)
                x[cells] = np.where(np.isnan(x[cells]), found, x[cells])


def learn_imputer(predictors: Sequence[Cells], imputes: bool, y: Floats) -> Imputer | None:
    """None if there is nothing to guess. Unless it `imputes`, only an unseen level can be."""
    widths = np.array([cells.predictor.n_features for cells in predictors])
    is_factor = np.array([cells.predictor.has_levels for cells in predictors])
    is_number = np.array([imputes and cells.predictor.kind == "number" for cells in predictors])
    rows = sampled_rows(y)
    has_blanks = np.array([cells.is_blank[rows].any() for cells in predictors])
    inputs, n_targets = plan_imputer(widths, is_factor, is_number, has_blanks, len(rows))
    if not n_targets:
        return None
    features = np.hstack([predictors[i].features(rows) for i in inputs])
    return Imputer.fit(inputs, widths[inputs], n_targets, features)


def learn_number_imputer(x: Floats, y: Floats) -> Imputer | None:
    """The same where each predictor is a column of `x`, with NaN for a blank."""
    sample, is_number = x[sampled_rows(y)], np.ones(x.shape[1], dtype=bool)
    widths, has_blanks = is_number.astype(np.intp), np.asarray(np.isnan(sample).any(axis=0))
    inputs, n_targets = plan_imputer(widths, ~is_number, is_number, has_blanks, len(sample))
    return Imputer.fit(inputs, widths[inputs], n_targets, sample[:, inputs]) if n_targets else None


def sampled_rows(y: Floats) -> Ints:
    """With some labeled ones, since a column may have been filled in for those alone."""
    labeled = np.flatnonzero(~np.isnan(y))
    return np.union1d(spaced(len(y), _SAMPLE), labeled[spaced(len(labeled), _SAMPLED_LABELS)])


def plan_imputer(
    widths: Ints, is_factor: Flags, is_number: Flags, has_blanks: Flags, n_rows: int
) -> tuple[Ints, int]:
    """The inputs, and how many of their features are targets. Narrow predictors go first.

    Among very many numbers no single one matters much, so only those that have blanks are guessed.
    """
    is_number = is_number & (widths == 1) & (n_rows >= _FEWEST_ROWS) & (len(widths) > 1)
    is_wanted = is_factor | (is_number & (has_blanks | (is_number.sum() <= _MOST_TARGETS)))
    order = np.lexsort((widths, ~is_factor))
    wanted = order[is_wanted[order] & (widths[order] > 0) & (widths[order] <= _MOST_TARGETS)]
    targets = wanted[np.cumsum(widths[wanted]) <= (_MOST_TARGETS if n_rows else 0)]
    others = np.setdiff1d(order, targets)
    inputs = np.r_[targets, others[np.argsort(widths[others], kind="stable")]]
    return inputs[np.cumsum(widths[inputs]) <= _MOST_FEATURES], int(widths[targets].sum())


def blanks_tell(is_blank: Flags, y: Floats) -> bool:
    """Whether the labels show that a blank means something, as a question that was skipped does.

    It is Pearson's test on the labeled rows. `y` is NaN in the others.
    """
    is_blank, y = is_blank[~np.isnan(y)], y[~np.isnan(y)]
    if min(is_blank.sum(), (~is_blank).sum()) < _FEWEST_TELLING:
        return False
    from scipy.stats import chi2_contingency  # slow to import

    if len(np.unique(y)) > _MOST_CLASSES:
        y = np.digitize(y, np.quantile(y, [0.25, 0.5, 0.75])).astype(float)
    return bool(chi2_contingency(pd.crosstab(is_blank, y)).pvalue < _CHANCE)


def _are_usual(features: Floats) -> Flags:
    """Neither blank nor wild: one code such as 9999 would spoil every guess in its column."""
    is_known = np.isfinite(features)
    ordered = np.sort(np.where(is_known, features, np.inf), axis=0)  # the known cells first
    places = np.outer([0.25, 0.5, 0.75], is_known.sum(axis=0)).astype(np.intp)
    low, middle, high = np.take_along_axis(ordered, places, axis=0)
    with np.errstate(all="ignore"):
        is_wild = (high > low) & (abs(features - middle) > _WILD * (high - low))
    return np.asarray(is_known & ~is_wild)


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, 0.0)
