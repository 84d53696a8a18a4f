"""The batch of `next_labels`: a row of each unfamiliar group, then those that settle most doubt."""

import numpy as np

from .._base.arrays import NO_ROWS, Floats, Ints
from .._base.options import Options
from .._fitting.rows.dataset import Dataset
from .adviser import rows_to_label
from .unfamiliar import Familiarity


def rows_to_ask(dataset: Dataset, options: Options, n: int, exclude: Ints) -> tuple[Ints, Floats]:
    """The `n` rows, best first, and their scores. No row of `exclude` is among them."""
    first = NO_ROWS
    if options.classifies and len(dataset.unlabeled):
        for group in Familiarity.before_a_fit(dataset, options).groups():
            first = np.r_[first, group.rows[~np.isin(group.rows, exclude)][:1]]
    return rows_to_label(dataset, options, n, exclude=exclude, first=first)
