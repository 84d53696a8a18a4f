"""A level for a row that has none: the likeliest one, given the row's other predictors.

A fit has seen no row with all of a factor's columns at 0, or at the levels' shares, and gives most
such rows one class. A guessed level keeps the row among those that the fit knows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..._core.arrays import Flags, Floats, Ints, spaced
from .predictors import Predictor, Values

# These bound the time that a fit spends here, and the size of what it saves.
_SAMPLE, _MOST_LEVELS, _MOST_FEATURES = 2000, 256, 1500

_PENALTY = 3.0  # of the ridge regression, in which each predictor has a variance of 1
_ROUNDING = 1e-9  # a spread so small beside the mean is that of a constant
_DIGITS = 6  # of the scores, so that R and Python break a tie alike

_FEWEST_TELLING, _CHANCE = 3, 0.01
_MOST_CLASSES = 20  # a response with more values is cut into quarters


@dataclass(frozen=True, eq=False)
class LevelGuesser:
    """A ridge regression of each factor's indicators on the other inputs. It reads no label.

    The features are the columns of the `inputs`, with an indicator for every level. The factors
    that are guessed come first, and `weights` has a column for each of their features.
    """

    inputs: Ints  # positions among the predictors
    center: Floats  # (features,)
    weights: Floats  # (features, levels)

    @classmethod
    def fit(cls, inputs: Ints, widths: Ints, n_levels: int, features: Floats) -> "LevelGuesser":
        """`features` has `widths` columns for the `inputs`, and NaN where a level is not known."""
        owner, is_known = np.repeat(np.arange(len(inputs)), widths), np.isfinite(features)
        with np.errstate(all="ignore"):
            center = _finite(np.where(is_known, features, 0).sum(axis=0) / is_known.sum(axis=0))
            x = _finite(features - center)
            spread = np.sqrt(np.bincount(owner, np.mean(x**2, axis=0)))[owner]
            scale = np.where(spread > _ROUNDING * abs(center), 1 / spread, 0)
        x *= scale
        # One block column of the inverse gives the regression of that block on all the others.
        gram = x.T @ x + _PENALTY * np.eye(len(owner))
        inverse = np.linalg.solve(gram, np.eye(len(owner), n_levels))
        weights = np.zeros_like(inverse)
        for factor in np.unique(owner[:n_levels][scale[:n_levels] > 0]):
            own = np.flatnonzero(owner == factor)
            slopes = -np.linalg.solve(inverse[np.ix_(own, own)], inverse[:, own].T).T
            slopes[own] = 0
            known_share = is_known[:, own].mean()  # the other rows pull the slopes towards 0
            weights[:, own] = slopes * scale[:, None] / (scale[own] * known_share)
        return cls(inputs, center, weights)

    def fill(self, predictors: Sequence[Predictor], values: Sequence[Values]) -> list[Values]:
        """Each predictor's `values`, with a guess in place of the code after the last level."""
        widths = np.array([len(predictors[i].levels) for i in self.inputs])
        stops, values = np.cumsum(widths), list(values)
        guessed = self.inputs[stops <= self.weights.shape[1]]
        unknown = np.array([values[i] == len(predictors[i].levels) for i in guessed])
        for rows in _runs(np.flatnonzero(unknown.any(axis=0))):
            features = _features(predictors, values, self.inputs, rows)
            with np.errstate(all="ignore"):
                scores = _finite(features - self.center) @ self.weights
                scores = np.round(scores + self.center[: scores.shape[1]], _DIGITS)
            for i, lacks, width, stop in zip(
                guessed, unknown[:, rows], widths, stops, strict=False
            ):
                values[i][rows[lacks]] = scores[lacks, stop - width : stop].argmax(axis=1)
        return values


def learn_guesser(predictors: Sequence[Predictor], values: Sequence[Values]) -> LevelGuesser | None:
    """From the labeled and unlabeled rows alike. None if there is no factor to guess."""
    widths = np.array([len(predictor.levels) for predictor in predictors])
    is_factor = np.array([predictor.has_levels for predictor in predictors])
    inputs, n_levels, rows = plan_guesser(widths, is_factor, len(values[0]))
    if not n_levels:
        return None
    features = _features(predictors, values, inputs, rows)
    return LevelGuesser.fit(inputs, widths[inputs], n_levels, features)


def plan_guesser(widths: Ints, is_factor: Flags, n_rows: int) -> tuple[Ints, int, Ints]:
    """The inputs, the levels to guess and the rows to learn from. Narrow predictors go first."""
    order = np.argsort(widths, kind="stable")
    factors = order[is_factor[order] & (widths[order] > 0)]
    guessed = factors[np.cumsum(widths[factors]) <= (_MOST_LEVELS if n_rows else 0)]
    inputs = np.r_[guessed, order[~np.isin(order, guessed)]]
    inputs = inputs[np.cumsum(widths[inputs]) <= _MOST_FEATURES]
    return inputs, int(widths[guessed].sum()), spaced(n_rows, _SAMPLE)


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


def _features(
    predictors: Sequence[Predictor], values: Sequence[Values], inputs: Ints, rows: Ints
) -> Floats:
    def columns(predictor: Predictor, cells: Values) -> Floats:
        block = predictor.block(cells, contrasts=False)
        if predictor.has_levels:
            block[~block.any(axis=1)] = np.nan
        return block

    return np.hstack([columns(predictors[i], values[i][rows]) for i in inputs])


def _runs(rows: Ints) -> list[Ints]:
    return [rows[start : start + _SAMPLE] for start in range(0, len(rows), _SAMPLE)]


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, 0.0)
