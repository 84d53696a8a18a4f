"""Who sits on the committee, and how each earns its weight."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ..arrays import Floats, Singles
from .labels import Labels

_LUCK = 0.1  # added to an error
_NEAR = 0.4  # a row is near a boundary if its lead is under this share of the mean
_LEAST_WEIGHT = 0.05  # as a share of the largest; a lighter member is not asked

SEARCH, OWN_KERNEL = "low-density search", "model's kernel"

# What each member finds, in a summary's words, and its weight before the labels are seen.
MEMBERS: dict[str, tuple[str, float]] = {
    SEARCH: ("a gap in which few rows lie", 1.6),
    OWN_KERNEL: ("the model's own kernel", 0.5),
    "whitened linear": ("a flat boundary", 1.5),
    "first axes": ("the directions in which the rows spread most", 1),
    "whitened radial": ("a curved boundary", 1),
    "city block": ("a curved boundary", 1),
    "shells": ("the distance from the center", 1),
    "steps": ("thresholds on single columns", 1.5),
    "graph": ("chains of close neighbours", 0.6),
    "raw graph": ("chains of close neighbours", 1),
    "weighted columns": ("some columns more than others", 1),
    "chosen columns": ("a few of the columns", 1),
    "mixed columns": ("combinations of the columns", 1),
}


class Trial(NamedTuple):
    """A member's scores of labels that it did not see, and of unlabeled rows."""

    left_out: Floats
    unlabeled: Singles

    @property
    def luck(self) -> float:
        """A few labels can be fitted by luck, but hardly by a boundary that no row lies near."""
        if not len(leads := np.diff(np.sort(self.unlabeled, axis=1)[:, -2:])):
            return _LUCK
        return min(0.01 + float(np.mean(leads <= _NEAR * leads.mean())), _LUCK)


def weigh(trials: dict[str, Trial], labels: Labels) -> dict[str, float]:
    """The likelihood of the left-out errors, tempered as the labels grow. The heaviest first."""
    errors = [labels.error(labels.clipped(own.left_out)) + own.luck for own in trials.values()]
    sharpness = 2.65 * labels.precision - 5.1
    weights = softmax(np.log([MEMBERS[name][1] for name in trials]) - sharpness * np.log(errors))
    weights[weights < _LEAST_WEIGHT * weights.max()] = 0
    named = zip(trials, (weights / weights.sum()).tolist(), strict=True)
    return dict(sorted(named, key=lambda item: -item[1]))
