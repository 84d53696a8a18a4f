"""What a random sample of checked rows proves about all rows, with 95% confidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from .._base.arrays import Flags, Floats, Ints

RISK = 0.05


class Interval(NamedTuple):
    """An estimate, and the ends of its 95% interval."""

    estimate: float
    low: float
    high: float

    def clipped(self, lowest: float, highest: float) -> "Interval":
        return Interval(*np.clip(self, lowest, highest).tolist())


class _Total(NamedTuple):
    """An uncertain number of rows, as a gamma distribution."""

    mean: float
    variance: float

    @property
    def shape(self) -> float:
        return self.mean**2 / self.variance

    @property
    def scale(self) -> float:
        return self.variance / self.mean


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows drawn at random from a table, or `by_class`: at random among the rows of each label.

    A share is hits / (hits + misses), with each sampled row weighted by the rows it stands for.
    For an upper end, the hits get one more row of the largest weight that a hit could have, and
    both totals are taken as gamma distributions (Fay and Feuer 1997). With equal weights, that is
    Clopper and Pearson's exact interval.

    A blank may be any row: a hit for the upper end, and a miss for the lower one. The estimate
    leaves it out.

    Attributes:
        sizes: (n_labels,) How many rows of the table have each label.
        labels: (n_sampled,) The label of each sampled row.
        is_blank: (n_sampled,) Whether it has no answer.
    """

    sizes: Ints
    labels: Ints
    is_blank: Flags
    by_class: bool

    @cached_property
    def weights(self) -> Floats:
        """(n_labels,) How many rows a sampled one stands for; infinite if none was sampled."""
        n_labels = len(self.sizes)
        if self.by_class:
            sizes, counts = self.sizes, np.bincount(self.labels, minlength=n_labels)
        else:
            sizes, counts = np.full(n_labels, self.sizes.sum()), np.full(n_labels, len(self.labels))
        return np.where(counts > 0, sizes / np.maximum(counts, 1), np.inf)

    @property
    def is_unchecked(self) -> Flags:
        """(n_labels,) The labels that some rows have, but for which no sampled row stands."""
        return np.asarray(np.isinf(self.weights) & (self.sizes > 0))

    def within(self, sizes: Ints, is_inside: Flags) -> "Sample":
        """The sample of a known part of the table, which has `sizes` rows of each label."""
        return Sample(sizes, self.labels[is_inside], self.is_blank[is_inside], self.by_class)

    def share(self, is_hit: Flags, risk: float = RISK) -> Interval:
        """The share of the table's rows that are hits."""
        if not len(self.labels):
            return Interval(math.nan, 0.0, 1.0)
        return self.ratio(is_hit, ~is_hit, self.sizes, self.sizes, risk)

    def ratio(
        self, is_hit: Flags, is_miss: Flags, could_hit: Ints, could_miss: Ints, risk: float = RISK
    ) -> Interval:
        """The share of hits among hits and misses, where a row may be neither.

        `could_hit` and `could_miss` count, for each label, the table's rows that could be one.
        """
        if not could_hit.any():
            return Interval(0.0, 0.0, 0.0)
        if not could_miss.any():
            return Interval(1.0, 1.0, 1.0)
        is_hit, is_miss = is_hit & ~self.is_blank, is_miss & ~self.is_blank
        hits, misses = self._total(is_hit), self._total(is_miss)
        found = hits.mean + misses.mean
        return Interval(
            hits.mean / found if found else math.nan,
            1 - _upper_end(self._generous_total(is_miss, could_miss), hits, risk / 2),
            _upper_end(self._generous_total(is_hit, could_hit), misses, risk / 2),
        )

    def p_value(self, is_hit: Flags, share: float) -> float:
        """The chance of so few hits in the sample, if they were `share` of the table's rows."""
        hits, misses = (
            self._generous_total(is_hit, self.sizes),
            self._total(~is_hit & ~self.is_blank),
        )
        if not misses.mean:
            return 1.0
        unscaled = share / hits.scale / (share / hits.scale + (1 - share) / misses.scale)
        return float(special.betainc(misses.shape, hits.shape, 1 - unscaled))

    def _total(self, flags: Flags) -> _Total:
        weights = self.weights[self.labels[flags]]
        return _Total(float(weights.sum()), float(weights @ weights))

    def _generous_total(self, flags: Flags, possible: Ints) -> _Total:
        """With one more sampled row, the blanks, and all rows of a label that was never sampled."""
        is_sampled = np.isfinite(self.weights)
        heaviest = float(self.weights[is_sampled & (possible > 0)].max(initial=1))
        mean, variance = self._total(flags | (self.is_blank & (possible[self.labels] > 0)))
        return _Total(mean + heaviest + int(possible[~is_sampled].sum()), variance + heaviest**2)


def _upper_end(hits: _Total, misses: _Total, risk: float) -> float:
    """A quantile of hits / (hits + misses). At equal scales, that has a beta distribution."""
    if not misses.mean:
        return 1.0
    unscaled = float(special.betaincinv(hits.shape, misses.shape, 1 - risk))
    return hits.scale * unscaled / (hits.scale * unscaled + misses.scale * (1 - unscaled))


def difference(wins: Interval, losses: Interval) -> Interval:
    """It holds whenever both intervals do."""
    return Interval(wins.estimate - losses.estimate, wins.low - losses.high, wins.high - losses.low)


def mean_over_classes(
    parts: Sequence[Interval], without_blanks: Sequence[Interval], n_answers: Ints
) -> Interval:
    """The mean of one figure for each class, of which each rests on its `n_answers`.

    A class without an answer gets the others' mean, as far as its own interval allows. It may also
    have no row at all, and then it would not count, so the interval covers both cases. Blanks may
    all lean one way, so what they add to each class's interval does not cancel in the mean.
    """
    estimates, lows, highs = np.array(without_blanks).T
    is_seen = n_answers > 0
    of_seen = _mean_of(estimates[is_seen], lows[is_seen], highs[is_seen], n_answers[is_seen])
    guessed = np.where(is_seen, estimates, np.clip(of_seen.estimate, lows, highs))
    of_all = _mean_of(guessed, lows, highs, n_answers)
    _, wide_lows, wide_highs = np.array(parts).T
    return Interval(
        of_all.estimate,
        min(of_all.low, of_seen.low) - float(np.maximum(lows - wide_lows, 0).mean()),
        max(of_all.high, of_seen.high) + float(np.maximum(wide_highs - highs, 0).mean()),
    )


def _mean_of(estimates: Floats, lows: Floats, highs: Floats, n_answers: Ints) -> Interval:
    below, above = (
        joint_distance(distances, n_answers) / len(estimates)
        for distances in (estimates - lows, highs - estimates)
    )
    mean = float(estimates.mean())
    return Interval(mean, mean - below, mean + above)


def joint_distance(distances: Floats, n_answers: Ints) -> float:
    """From a sum of independent figures to an end of its interval, given their own `distances`.

    These add in squares (Zou and Donner 2008). But a ratio from n answers has a bias of the order
    1 / n, which does not cancel between the figures. So that part of each distance adds up whole.
    """
    shared = 1 / (1 + n_answers)
    return math.sqrt((1 - shared**2) @ distances**2 + (shared @ distances) ** 2)
