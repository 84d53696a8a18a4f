"""Platt's sigmoid for each pair of classes, fitted to held-out decision values.

See Platt, "Probabilistic Outputs for Support Vector Machines" (1999), section 2.2. Each pair is a
problem in one variable, but 300 classes have 44,850 pairs. So all take their steps together.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import log_expit

from ..._base.arrays import Floats, Ints
from ..._base.blocks import blocks
from ..._method.constants import SIGMOID_PRIOR_SLOPE
from ..._method.svm.machine import class_pairs, pairs_of

_WIDEST_LOG_RATIO = 15.0  # of a slope to the prior's median
_GOLDEN_STEPS = 34  # they narrow that range to about 1e-6
_MOST_NEWTON_STEPS, _NEWTON_TOLERANCE = 100, 1e-10
_GOLDEN = (np.sqrt(5) - 1) / 2


class _Sides(NamedTuple):
    """The values of some pairs. Side 2 p has pair p's first class, and side 2 p + 1 its second."""

    margins: Floats  # side after side: the decision values, positive for the row's true class
    sizes: Ints  # of each side

    def of_pairs(self, pairs: slice) -> "_Sides":
        sizes = self.sizes[2 * pairs.start : 2 * pairs.stop]
        start = self.sizes[: 2 * pairs.start].sum()
        return _Sides(self.margins[start : start + sizes.sum()], sizes)

    def log_odds(self, slopes: Floats, intercepts: Floats) -> Floats:
        """Of each row's true class, under the sigmoid of its pair."""
        shifts = np.column_stack([intercepts, -intercepts]).repeat(self.sizes)
        return np.asarray(slopes.repeat(2).repeat(self.sizes) * self.margins + shifts)


def fit_sigmoids(values: Floats, classes: Ints, population: Floats | None) -> tuple[Floats, Floats]:
    """Each pair's slope and intercept: the log odds of its first class, given a decision value.

    `values` is (rows, classes - 1): a row's decision values in the `pairs_of` its class, or NaN.
    The intercepts are 0, unless the probabilities are to average to the sizes in `population`.
    """
    sides = _sides_of(values, classes, fill_empty=population is not None)
    first, second = class_pairs(values.shape[1] + 1).T
    slopes, intercepts = np.empty(len(first)), np.zeros(len(first))
    for pairs in blocks(len(first), 8 * len(sides.margins) // len(first), cached=True):
        some = sides.of_pairs(pairs)
        slopes[pairs] = _fit_slopes(some, has_intercepts=population is not None)
        if population is not None:
            prior_log_odds = np.log(population[first[pairs]]) - np.log(population[second[pairs]])
            intercepts[pairs] = _fit_intercepts(some, slopes[pairs], prior_log_odds)
    return slopes, intercepts


def _sides_of(values: Floats, classes: Ints, fill_empty: bool) -> _Sides:
    n_classes = values.shape[1] + 1
    n_sides = n_classes * (n_classes - 1)
    is_second, is_known = classes[:, None] > np.arange(n_classes - 1), ~np.isnan(values)
    side_of = (2 * pairs_of(n_classes)[classes] + is_second)[is_known]
    margins = np.where(is_second, -values, values)[is_known]
    if fill_empty:  # a class with one label has no held-out value: take it to lie on its margin
        empty = np.flatnonzero(np.bincount(side_of, minlength=n_sides) == 0)
        side_of, margins = np.r_[side_of, empty], np.r_[margins, np.ones(len(empty))]
    order = np.argsort(side_of, kind="stable")
    return _Sides(margins[order], np.bincount(side_of, minlength=n_sides))


def _fit_slopes(sides: _Sides, has_intercepts: bool) -> Floats:
    """By least cross entropy, plus a log-normal prior that decides when the rows say little.

    Platt's target for a class of n rows is not 1 but (n + 1) / (n + 2).
    """
    n_firsts, n_seconds = sides.sizes.reshape(-1, 2).T
    one_less_target = (1 / (sides.sizes + 2)).repeat(sides.sizes)
    pair_of = np.arange(len(n_firsts)).repeat(n_firsts + n_seconds)

    def losses(log_ratios: Floats) -> Floats:
        slopes, intercepts = SIGMOID_PRIOR_SLOPE * np.exp(log_ratios), np.zeros(len(log_ratios))
        if has_intercepts:
            intercepts = _fit_intercepts(sides, slopes, np.log(n_firsts / n_seconds))
        log_odds = sides.log_odds(slopes, intercepts)
        entropies = one_less_target * log_odds - log_expit(log_odds)
        return np.bincount(pair_of, entropies, len(log_ratios)) + log_ratios**2 / 2

    return np.asarray(SIGMOID_PRIOR_SLOPE * np.exp(_minimize_each(losses, len(n_firsts))))


def _minimize_each(losses: Callable[[Floats], Floats], n_problems: int) -> Floats:
    """Golden-section search. The best point so far lies between `near` and `far`, nearer `near`."""
    far: Floats = np.full(n_problems, _WIDEST_LOG_RATIO)
    near = -far
    best = far + _GOLDEN * (near - far)
    least = losses(best)
    for _ in range(_GOLDEN_STEPS):
        tried = near + _GOLDEN * (far - near)
        loss = losses(tried)
        is_better = loss < least
        near, far = np.where(is_better, best, tried), np.where(is_better, far, near)
        best, least = np.where(is_better, tried, best), np.where(is_better, loss, least)
    return np.asarray(best)


def _fit_intercepts(sides: _Sides, slopes: Floats, prior_log_odds: Floats) -> Floats:
    """What makes each pair's mean probability right, where its first class has these log odds.

    There, the probability that its rows lose is what the other class's rows give it. That equation
    is solved by Newton's method, or by bisection where a step would leave the root's bracket. No
    side may be empty.
    """
    starts = np.cumsum(sides.sizes) - sides.sizes
    widest = slopes * np.maximum.reduceat(abs(sides.margins), starts[::2])
    high = 2 * widest + abs(prior_log_odds) + 2
    low, intercepts = -high, np.zeros(len(slopes))
    for _ in range(_MOST_NEWTON_STEPS):
        log_wrong = log_expit(-sides.log_odds(slopes, intercepts))
        largest = np.maximum.reduceat(log_wrong, starts)
        relative = np.exp(log_wrong - largest.repeat(sides.sizes))  # no side's sum can underflow
        totals = np.add.reduceat(relative, starts)
        lost, given = (largest + np.log(totals / sides.sizes)).reshape(-1, 2).T
        excess = given - lost - prior_log_odds
        is_open = abs(excess) > _NEWTON_TOLERANCE * (1 + abs(lost))
        if not is_open.any():
            break
        low, high = np.where(excess < 0, intercepts, low), np.where(excess > 0, intercepts, high)
        rates = np.add.reduceat(relative * -np.expm1(log_wrong), starts) / totals
        with np.errstate(all="ignore"):
            stepped = intercepts - excess / (rates[::2] + rates[1::2])
        stepped = np.where((low < stepped) & (stepped < high), stepped, (low + high) / 2)
        intercepts = np.where(is_open, stepped, intercepts)
    return intercepts
