"""The first views of a table, on which the others build.

They undo what the design matrix did, so they depend neither on `scale` nor on a factor's contrasts.
"""

from typing import Any, NamedTuple

import numpy as np

from ..._base.arrays import Flags, Floats, Ints, Matrix, Singles, dense, ends_of, varies
from ..._base.variables import of_kind
from .. import constants
from .views import Block, View, normal_scores, normalized, unscaled

_FARTHEST = 1e4  # ranges, so that squares stay within single precision


class ColumnViews(NamedTuple):
    """Three views with the same features: the numbers, then one for each level of a factor."""

    standardized: View
    ranks: View
    raw: View | None  # in the numbers' unit, if they share one as pixels do
    variable_of: Ints  # for each feature; the levels of a factor share one


def learn_columns(sample: Block, kept: Ints) -> ColumnViews:
    """The views of the `kept` columns of the design matrix."""
    low, high = ends_of(sample[unscaled][:, kept])
    with np.errstate(over="ignore"):
        span = np.where(varies(low, high), high - low, 1e300)

    def within_range(block: Block) -> Any:
        """The kept columns, from 0 to 1 on the sample."""
        cells = dense(block[unscaled][:, kept])
        with np.errstate(over="ignore"):
            return np.clip((cells - low) / span, -_FARTHEST, _FARTHEST, dtype=np.float32)

    x = sample[within_range]
    is_number = sample.x.scalable[kept] | (span > 2)
    is_indicator = ((x == 0) | (x == 1)).all(axis=0) & (is_number | (low == 0))
    is_contrast = ~is_number & ~is_indicator & x.any(axis=0)
    numbers = np.flatnonzero(is_number & ~is_indicator)
    runs = _runs_of_indicators(x, is_indicator, _factor_numbers(sample)[kept])
    to_levels, factor_of = _level_features(x, runs, span * is_contrast)
    center, spread = x.mean(axis=0), x[:, numbers].std(axis=0)

    def centered(block: Block) -> Singles:
        return np.asarray(block[within_range] - center)

    def z_scores(block: Block) -> Singles:
        return np.asarray(block[centered][:, numbers] / spread)

    def levels(block: Block) -> Singles:
        return np.asarray(block[centered] @ to_levels)

    def with_levels(view: View) -> View:
        return normalized(lambda block: np.hstack([view(block), block[levels]]), sample)

    sizes = (spread * (span[numbers] / span[numbers].max(initial=1e-300))).astype(np.float32)
    share_a_unit = (sizes @ sizes) ** 2 > constants.SHARED_UNIT * len(sizes) * (sizes**4).sum()

    def in_shared_unit(block: Block) -> Singles:
        return np.asarray(block[z_scores] * (sizes / sizes.mean()))

    views = ColumnViews(
        standardized=with_levels(lambda block: block[z_scores]),
        ranks=with_levels(normal_scores(z_scores, sample)),
        raw=with_levels(in_shared_unit) if share_a_unit else None,
        variable_of=np.r_[np.arange(len(numbers)), len(numbers) + factor_of],
    )
    for spent in unscaled, within_range, centered, z_scores, levels:
        sample.pop(spent, None)
    return views


def _level_features(
    x: Singles, runs: list[list[int]], contrast_spans: Floats
) -> tuple[Matrix, Ints]:
    """A matrix (columns, features) that makes a feature for every level, and each one's factor.

    Each of the `runs` has the indicators of one factor. An ordered factor's contrasts, whose
    `contrast_spans` are not 0, already set its levels equally far apart, so each stays one feature.
    """
    # For each factor, each feature's columns and the size by which their sum is multiplied.
    factors = [
        [([column], constants.LEVEL_SIZE * span)]
        for column, span in enumerate(contrast_spans.tolist())
        if span
    ]
    for run in runs:
        features = [([column], constants.LEVEL_SIZE) for column in run]
        if not x[:, run].any(axis=1).all():  # the reference level has no column
            features.append((run, -constants.LEVEL_SIZE))
        factors.append(features if len(features) > 2 else [(run[:1], constants.TWO_LEVEL_SIZE)])

    matrix = np.zeros((x.shape[1], sum(map(len, factors))), dtype=np.float32)
    for place, (columns, size) in enumerate(feature for factor in factors for feature in factor):
        matrix[columns, place] = size
    return matrix, np.repeat(np.arange(len(factors)), list(map(len, factors)))


def _factor_numbers(sample: Block) -> Ints:
    """For each column of the design matrix, a number for its factor, or 0 if none is known."""
    numbers = np.zeros(sample.x.shape[1], dtype=np.intp)
    for number, factor in enumerate(of_kind(sample.x.variables, "factor"), start=1):
        numbers[factor.columns] = number
    return numbers


def _runs_of_indicators(x: Singles, is_indicator: Flags, factor_numbers: Ints) -> list[list[int]]:
    """The columns of each factor.

    Where no factor is known, as in a bare matrix, neighbouring indicators that never overlap are
    taken for one.
    """
    runs: list[list[int]] = []
    has_level = np.ones(len(x), dtype=bool)
    for column in np.flatnonzero(is_indicator).tolist():
        follows = bool(runs) and runs[-1][-1] == column - 1
        is_same_factor = follows and factor_numbers[column] == factor_numbers[column - 1]
        if not is_same_factor or x[has_level, column].any():
            runs.append([])
            has_level[:] = False
        runs[-1].append(column)
        has_level |= x[:, column] > 0
    return runs
