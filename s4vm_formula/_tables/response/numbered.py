"""A response of numbers, with no `type` given: are they classes, or a quantity?

The thresholds are rules of thumb. None was tuned on data.
"""

import numpy as np

from ..._base.arrays import Flags, Floats
from ..._base.messages import count, quoted
from ..input.columns import LARGEST_EXACT_INTEGER, Column
from ..input.misreads.labels import MAX_INFERRED_CLASSES, check_minus_one

_FEWEST_MEASUREMENTS = 5  # fewer distinct numbers are classes, however few rows they have
_STRAY_BLANKS = 0.1  # the share of rows in which any measurement may be missing
_CHOOSE = 'pass type="C-classification" if they are classes, or type="eps-regression" if not'


def are_classes(column: Column) -> bool:
    """Whether a response is taken for classes when no type is given."""
    if column.kind != "number":
        return True
    distinct = np.unique(column.values[~column.missing])
    return len(distinct) <= MAX_INFERRED_CLASSES and bool(is_whole(distinct).all())


def is_whole(values: Floats) -> Flags:
    return np.asarray((values == np.trunc(values)) & (np.abs(values) < LARGEST_EXACT_INTEGER))


def check_not_measurements(labels: Floats, name: str, n_unlabeled: int) -> None:
    """For whole numbers that are about to be taken for classes."""
    _check_not_marked(labels, name)
    values, counts = np.unique(labels, return_counts=True)
    # Beside unlabeled rows, a label or two for each of the classes 1, 2, 3, ... is as expected.
    are_few_codes = n_unlabeled and _count_up(values)
    if len(values) >= _FEWEST_MEASUREMENTS and (counts <= 2).mean() > 0.5 and not are_few_codes:
        raise ValueError(
            f"The response {quoted(name)} has {len(values)} different whole numbers, most in one "
            f"or two rows; {_CHOOSE}."
        )


def check_not_codes(labels: Floats, name: str, n_unlabeled: int) -> None:
    """For numbers that are about to be taken for a quantity."""
    if not is_whole(labels).all() or labels.min() < -1:
        return
    _check_not_marked(labels, name)
    if n_unlabeled and _may_be_codes(np.unique(labels), len(labels), n_unlabeled):
        raise ValueError(
            f"The response {quoted(name)} has whole numbers beside "
            f"{count(n_unlabeled, 'unlabeled row')}; {_CHOOSE}."
        )


def _check_not_marked(labels: Floats, name: str) -> None:
    if 2 * np.sum(labels == -1) > len(labels):
        check_minus_one(Column(labels).as_factor(), name, declared=False)


def _may_be_codes(values: Floats, n_labeled: int, n_unlabeled: int) -> bool:
    """The more rows are unlabeled, the less it takes, as a regression has no use for them."""
    if len(values) <= MAX_INFERRED_CLASSES or _count_up(values):
        return True
    if n_unlabeled >= n_labeled:  # only amounts that are far apart and seldom repeat are no codes
        return bool(len(values) < 0.9 * n_labeled or np.ptp(values) < 10 * len(values))
    are_many = n_unlabeled >= _STRAY_BLANKS * (n_labeled + n_unlabeled)
    return are_many and n_labeled >= 3 * len(values)


def _count_up(values: Floats) -> bool:
    """Whether sorted numbers start at 0 or 1, and leave few out."""
    return bool(values[0] in (0, 1) and values[-1] < 1.5 * len(values))
