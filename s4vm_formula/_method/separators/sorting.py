"""Line 5 of Algorithm 3: fix f, and give the rows their cheapest labels within the balance.

With two classes this is the paper's sorting: cut as near zero as the constraint allows. With
more, each class has a price that is moved until its count is within bounds.
"""

import numpy as np

from ..._base.arrays import Floats, Ints, Singles
from ..._base.compiled import compiled, inner

_MAX_SWEEPS = 30
_SWEEPS_THAT_RELAX = 4  # after these, prices move only to restore the bounds, so they settle


def prices_for(losses: Floats | Singles, fewest: Ints, most: Ints) -> Singles:
    """What to add to each class's `losses` (classes by rows) to bring its count within bounds."""
    priced = np.array(losses, dtype=np.float32, order="C")
    cheapest_labels(priced, fewest, most, np.zeros(losses.shape[1], dtype=np.int32))
    return np.asarray((priced - losses).mean(axis=1), dtype=np.float32)


@compiled
def cheapest_labels(losses: Singles, fewest: Ints, most: Ints, labels: Ints) -> None:
    """Fill in `labels`. Prices are added to `losses` (classes by rows) in place."""
    n_classes, n_rows = losses.shape
    scratch, prices = np.empty(n_rows, np.float32), np.empty(n_classes, np.float32)
    for label in range(n_classes):
        prices[label] = 0
    _cheapest_except(n_classes, losses, scratch, labels)
    settled = 0
    for turn in range(_MAX_SWEEPS * n_classes):
        label, count = turn % n_classes, 0
        for row in range(n_rows):
            count += labels[row] == label
        low, high, price = fewest[label], most[label], prices[label]
        overpriced = (price > 0 and count < high) or (price < 0 and count > low)
        relax = overpriced and turn < _SWEEPS_THAT_RELAX * n_classes
        if relax or not low <= count <= high:
            prices[label] = _reprice(label, price, low, high, losses, scratch, labels)
            settled = 0
        settled += 1
        if settled == n_classes:
            return


@inner
def _reprice(
    label: int,
    price: np.float32,
    fewest: int,
    most: int,
    losses: Singles,
    premium: Singles,
    labels: Ints,
) -> np.float32:
    """Set the price nearest 0 at which an allowed number of rows prefer `label`, and return it.

    `premium` is room for each row's unpriced loss under `label`, less its least under another.
    """
    priced, wanted = losses[label], 0
    _cheapest_except(label, losses, premium, labels)
    for row in range(len(priced)):
        premium[row] = priced[row] - price - premium[row]
        wanted += premium[row] < 0
    cut, n_at_cut = np.float32(0), 0
    if not fewest <= wanted <= most:
        cut, n_at_cut = _cut(premium, min(max(wanted, fewest), most))
    for row in range(len(priced)):
        priced[row] -= price + cut
        labels[row] = label if premium[row] < cut else labels[row]
    for row in range(len(priced) if n_at_cut else 0):
        if n_at_cut and premium[row] == cut:
            labels[row] = label
            n_at_cut -= 1
    return -cut


@inner
def _cheapest_except(excluded: int, losses: Singles, least: Singles, labels: Ints) -> None:
    """Fill in each row's cheapest class but the `excluded` one, and its `least` loss."""
    for row in range(len(least)):
        least[row] = np.inf
    for label in range(len(losses)):
        if label != excluded:
            priced = losses[label]
            for row in range(len(least)):
                labels[row] = label if priced[row] < least[row] else labels[row]
                least[row] = min(priced[row], least[row])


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
