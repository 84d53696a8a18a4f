"""Steps 3 and 4 for the committee.

A row changes only if the committee's class leads the baseline's by a margin, and, clearest first,
only as many rows change as keep J positive under every separator.
"""

from typing import NamedTuple

import numpy as np

from ..._base.arrays import Flags, Ints, Singles
from ..._base.blocks import blocks
from .. import constants
from .gain import Gain
from .verdicts import Judge, Verdicts


class Guarded(NamedTuple):
    verdicts: Verdicts
    gain: Gain
    labels: Ints  # the safe ones
    margin: float  # the lead that a change needed in the end, and that a new row will need


def least_lead(uncertainty: float, risk_aversion: float) -> float:
    """It is 0 for a user to whom a loss counts no more than a gain."""
    return float(constants.GUARD_MARGIN * uncertainty * np.log(risk_aversion))


def guard(judge: Judge, margin: float, risk_aversion: float, balanced: bool) -> Guarded:
    """The safe labels of the `judge`'s rows. `margin` is in logits."""
    verdicts = judge.verdicts()

    def guarded() -> Guarded:
        gain = Gain(verdicts.baseline, verdicts.separators, risk_aversion, balanced)
        labels = guarded_labels(gain, verdicts.best, verdicts.lead, margin)
        needed = _between(verdicts.lead, labels != gain.baseline, margin)
        return Guarded(verdicts, gain, labels, needed)

    judge.settle(verdicts, guarded().margin)
    return guarded()


def _between(lead: Singles, is_changed: Flags, margin: float) -> float:
    """The `margin`, or if J refused some rows beyond it, a lead between theirs and the others'."""
    refused = float(lead[~is_changed].max(initial=0))
    if refused <= margin or not is_changed.any():
        return max(refused, margin)
    return (refused + float(lead[is_changed].min())) / 2


def guarded_labels(gain: Gain, best: Ints, lead: Singles, margin: float) -> Ints:
    """The safe labels, from each row's `best` class and its `lead` over the baseline's class."""
    clear = np.flatnonzero(lead > margin)
    if not len(clear):
        return gain.baseline
    clear = clear[np.argsort(-lead[clear], kind="stable")]
    may_stop = np.append(np.diff(lead[clear]) < 0, True)  # copies of a row share its label
    so_far, n_taken = np.zeros(gain.separators.shape[1]), 0
    for block in blocks(len(clear), len(so_far)):
        totals = so_far + gain.of_changes(clear[block], best[clear[block]]).cumsum(axis=0)
        if len(positive := np.flatnonzero((totals.min(axis=1) > 1e-6) & may_stop[block])):
            n_taken = block.start + positive[-1] + 1
        so_far = totals[-1]
    labels = gain.baseline.copy()
    labels[clear[:n_taken]] = best[clear[:n_taken]]
    return labels if gain.worst_case(labels) > 0 else gain.baseline
