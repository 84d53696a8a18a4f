"""Who sits on the committee, and how each earns its weight."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from .. import tuned
from ..arrays import Floats, Singles
from .labeled import LabeledSet

SEARCH, MODEL_KERNEL = "low-density search", "model's kernel"


class Description(NamedTuple):
    finds: str  # ends a summary's sentence "The classes are best told apart by ..."


MEMBERS = {
    SEARCH: Description("a gap in which few rows lie"),
    MODEL_KERNEL: Description("the model's own kernel"),
    "whitened linear": Description("a flat boundary"),
    "first axes": Description("the directions in which the rows spread most"),
    "whitened radial": Description("a curved boundary"),
    "city block": Description("a curved boundary"),
    "shells": Description("the distance from the center"),
    "steps": Description("thresholds on single columns"),
    "graph": Description("chains of close neighbours"),
    "raw graph": Description("chains of close neighbours"),
    "weighted columns": Description("some columns more than others"),
    "chosen columns": Description("a few of the columns"),
    "mixed columns": Description("combinations of the columns"),
}


class Evidence(NamedTuple):
    """What a member is judged by. Both arrays are (rows, classes)."""

    left_out: Floats  # its scores of labeled rows, each from a fit that did not see that label
    unlabeled: Singles  # its scores of some unlabeled rows

    @property
    def luck(self) -> float:
        """Added to the error, since a few labels can be fitted by luck.

        That hardly happens with a boundary that no unlabeled row lies near.
        """
        leads = np.diff(np.sort(self.unlabeled, axis=1)[:, -2:])
        if not len(leads):
            return tuned.MOST_LUCK
        share_near = float(np.mean(leads <= tuned.NEAR_BOUNDARY * leads.mean()))
        return min(tuned.LEAST_LUCK + share_near, tuned.MOST_LUCK)


def weigh(evidence: dict[str, Evidence], labeled: LabeledSet) -> dict[str, float]:
    """Each member's weight, the heaviest first. They sum to 1, and the lightest are 0."""
    errors = [labeled.error(labeled.clipped(e.left_out)) + e.luck for e in evidence.values()]
    priors = [tuned.MEMBER_PRIORS.get(name, 1) for name in evidence]
    sharpness = tuned.SHARPNESS_SLOPE * labeled.root_of_count - tuned.SHARPNESS_OFFSET
    weights = softmax(np.log(priors) - sharpness * np.log(errors))
    weights[weights < tuned.LEAST_WEIGHT * weights.max()] = 0
    named = zip(evidence, (weights / weights.sum()).tolist(), strict=True)
    return dict(sorted(named, key=lambda item: -item[1]))
