"""What a random sample of checked rows proves about all rows, with 95% confidence."""

import math
from typing import NamedTuple

import numpy as np
from scipy import stats

from ..._core.arrays import Flags, Ints

RISK = 0.05
_STEPS = 40  # the shares of the rows that may be accepted
_MARGIN = 1.4  # over the fewest rows that could pass, since a sample may hold fewer than its share
_GROWTH = 1.25  # between the sizes of audit that are tried out


class Interval(NamedTuple):
    """An estimate, and the ends of its 95% interval."""

    estimate: float
    low: float
    high: float


def share_of(found: int, n: int, risk: float = RISK) -> Interval:
    """Clopper and Pearson's exact interval."""
    if not n:
        return Interval(math.nan, 0.0, 1.0)
    ends = stats.binomtest(int(found), int(n)).proportion_ci(1 - risk)
    return Interval(float(found / n), float(ends.low), float(ends.high))


def gain_of(won: Flags, lost: Flags, is_changed: Flags, share_changed: float) -> Interval:
    """Only a changed row can be won or lost, and their share of all rows is known."""
    wins, losses = (share_of(own.sum(), is_changed.sum(), RISK / 2) for own in (won, lost))
    low, high = share_changed * (wins.low - losses.high), share_changed * (wins.high - losses.low)
    estimate = float(won.mean() - lost.mean())
    return Interval(estimate, min(low, estimate) + 0.0, max(high, estimate))


def n_accepted(ranks: Ints, is_wrong: Flags, n_rows: int, precision: float) -> int:
    """How many of the surest rows are proven to have that precision. `ranks` are in order.

    Ever more rows get an exact test. The risk is dealt out beforehand among a few of the steps; one
    that passes hands its share on to the next, and one that fails loses it (Wiens's fallback
    procedure). So the chance that any step passes wrongly is at most the whole risk.
    """
    steps = np.unique(-(-np.arange(1, _STEPS + 1) * n_rows // _STEPS))
    too_many = steps - np.ceil(precision * steps - 1e-9).astype(int) + 1
    checked = np.searchsorted(ranks, steps)
    wrong = np.r_[0, is_wrong.cumsum()][checked]
    p_values = stats.hypergeom.cdf(wrong, steps, too_many, np.minimum(checked, steps))

    could_pass = stats.hypergeom.cdf(0, steps, too_many, len(ranks) * steps // n_rows) <= RISK
    starts = _MARGIN * steps[could_pass].min(initial=n_rows) * 2.0 ** np.arange(_STEPS)
    places = np.searchsorted(steps, starts[starts < n_rows] if starts[0] < n_rows else [n_rows])
    dealt = np.bincount(places, minlength=len(steps)) * RISK / len(places)

    accepted, risk = 0, 0.0
    for step, own, p_value in zip(steps, dealt, p_values, strict=True):
        accepted, risk = (int(step), risk + own) if p_value <= risk + own else (accepted, 0.0)
    return accepted


def n_more_needed(ranks: Ints, is_wrong: Flags, n_rows: int, precision: float) -> int | None:
    """The further rows with which some would be accepted, if they came out as these did."""
    size = len(ranks)
    while size < min(n_rows, 100 * len(ranks)):
        size = min(math.ceil(_GROWTH * size), n_rows)
        alike = np.arange(size) * len(ranks) // size
        if n_accepted(ranks[alike], is_wrong[alike], n_rows, precision):
            return size - len(ranks)
    return None
