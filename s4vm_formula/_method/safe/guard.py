"""Steps 3 and 4 for the committee.

A row changes only if the committee's class leads the baseline's by a margin, and, clearest first,
only as many rows change as keep J positive under every separator.
"""

import numpy as np

from ..._base.arrays import Ints, Singles
from ..._base.blocks import blocks
from .. import constants
from .gain import Gain


def least_lead(uncertainty: float, risk_aversion: float) -> float:
    """It is 0 for a user to whom a loss counts no more than a gain."""
    return float(constants.GUARD_MARGIN * uncertainty * np.log(risk_aversion))


def guarded_labels(gain: Gain, best: Ints, lead: Singles, margin: float) -> Ints:
    """The safe labels, from each row's `best` class and its `lead` over the baseline's class."""
    clear = np.flatnonzero(lead > margin)
    clear = clear[np.argsort(-lead[clear], kind="stable")]
    may_stop = np.append(np.diff(lead[clear]) < 0, True)  # copies of a row share its label
    so_far, n_taken = np.zeros(gain.separators.shape[1]), 0
    for block in blocks(len(clear), len(so_far)) if len(clear) else ():
        totals = so_far + gain.of_changes(clear[block], best[clear[block]]).cumsum(axis=0)
        if len(positive := np.flatnonzero((totals.min(axis=1) > 1e-6) & may_stop[block])):
            n_taken = block.start + positive[-1] + 1
        so_far = totals[-1]
    labels = gain.baseline.copy()
    labels[clear[:n_taken]] = best[clear[:n_taken]]
    return labels if gain.worst_case(labels) > 0 else gain.baseline
