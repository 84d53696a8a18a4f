"""Line 5 of Algorithm 3: fix f, and give the rows their cheapest labels within the balance.

With two classes this is the paper's sorting: cut as near zero as the constraint allows. With
more, each class has a price that is moved until its count is within bounds.
"""

import numpy as np

from .arrays import Ints, Singles
from .compiled import compiled, inner

_MAX_SWEEPS = 30


@compiled
def cheapest_labels(losses: Singles, fewest: Ints, most: Ints, labels: Ints) -> None:
    """Fill in `labels`. Prices are added to `losses` (classes by rows) in place."""
    n_classes, n_rows = losses.shape
    scratch = np.empty(n_rows, np.float32)
    _cheapest_except(n_classes, losses, scratch, labels)
    settled = 0
    for turn in range(_MAX_SWEEPS * n_classes):
        label = turn % n_classes
        count = 0
        for row in range(n_rows):
            count += labels[row] == label
        allowed = min(max(count, fewest[label]), most[label])
        if allowed != count:
            _reprice(label, allowed, losses, scratch, labels)
            settled = 0
        settled += 1
        if settled == n_classes:
            return


@inner
def _reprice(label: int, count: int, losses: Singles, premium: Singles, labels: Ints) -> None:
    """Give `label` to the `count` rows that lose least by it, and the others their next best."""
    own = losses[label]
    _cheapest_except(label, losses, premium, labels)
    for row in range(len(own)):
        premium[row] = own[row] - premium[row]
    cut, n_at_cut = _cut(premium, count)
    for row in range(len(own)):
        own[row] -= cut
        if premium[row] < cut:
            labels[row] = label
    for row in range(len(own)):
        if n_at_cut and premium[row] == cut:
            labels[row] = label
            n_at_cut -= 1


@inner
def _cheapest_except(excluded: int, losses: Singles, least: Singles, labels: Ints) -> None:
    for row in range(len(least)):
        least[row] = np.inf
    for label in range(len(losses)):
        if label != excluded:
            own = losses[label]
            for row in range(len(least)):
                labels[row] = label if own[row] < least[row] else labels[row]
                least[row] = min(own[row], least[row])


@inner
def _cut(values: Singles, count: int) -> tuple[np.float32, int]:
    """A cut with `count` values below it, and how many ties at the cut complete that number.

    Bisecting by vectorized counts is faster than sorting, and compiles much faster.
    """
    low, high, n_below = values[0], values[0], 0
    for value in values:
        low, high = min(low, value), max(high, value)
    high += abs(high) + np.float32(1)
    while n_below < count:
        middle = (low + high) / np.float32(2)
        if not low < middle < high:
            break
        below = np.int32(0)
        for row in range(len(values)):
            below = np.int32(below + (values[row] < middle))
        if below <= count:
            low, n_below = middle, int(below)
        else:
            high = middle
    return low, count - n_below
