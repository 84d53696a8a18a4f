"""What each member declares of itself, and how it earns its weight."""

from enum import Enum, Flag, auto
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ..._base.arrays import Floats, Singles, top_leads
from .. import constants
from .labeled import LabeledSet


class Reads(Enum):
    """The part of the table that a member looks at."""

    COLUMNS = auto()  # numbers and factors
    EMBEDDINGS = auto()  # texts and vectors, perhaps beside the other columns
    WHOLE_ROWS = auto()


class Learns(Flag):
    """What is learned in a member's kernel beside the labels, if a fit has it."""

    NOTHING = 0
    GUESSES = auto()
    DESCRIPTIONS = auto()


class MemberKind(NamedTuple):
    name: str  # in `model.search_kernel`
    reads: Reads
    phrase: str  # what ends a summary's sentence "The classes are best told apart by ..."
    learns: Learns = Learns.NOTHING


SEARCH = MemberKind("low-density search", Reads.WHOLE_ROWS, "a gap in which few rows lie")
MODEL_KERNEL = MemberKind("model's kernel", Reads.WHOLE_ROWS, "the model's own kernel")


class Evidence(NamedTuple):
    """What a member is judged by. Both arrays are (rows, classes)."""

    left_out: Floats  # its scores of labeled rows, each from a fit that did not see that label
    unlabeled: Singles  # its scores of some unlabeled rows

    def luck(self, error: float) -> float:
        """Added to the `error`, since a few labels can be fitted by luck.

        That hardly happens with a boundary that no unlabeled row lies near. But such a boundary
        means nothing if it does not predict the labels, as when all rows get the same scores.
        """
        leads = top_leads(self.unlabeled)
        if not len(leads):
            return constants.MOST_LUCK
        share_near = float(np.mean(leads <= constants.NEAR_BOUNDARY * leads.mean()))
        credit = max(constants.MOST_LUCK - constants.LEAST_LUCK - share_near, 0)
        return constants.MOST_LUCK - credit * float(
            np.clip((1 - error) / constants.SKILL_FOR_CREDIT, 0, 1)
        )


def weigh(evidence: dict[MemberKind, Evidence], labeled: LabeledSet) -> dict[MemberKind, float]:
    """Each member's weight, the heaviest first. They sum to 1, and the lightest are 0."""
    share = _share_of_wrong_labels(labeled.n_classes)

    def error(left_out: Floats) -> float:
        wrong = np.average(left_out.argmax(axis=1) != labeled.classes, weights=labeled.weights)
        return float((1 - share) * labeled.error(labeled.clipped(left_out)) + share * wrong)

    errors = [error(member.left_out) for member in evidence.values()]
    errors = [e + member.luck(e) for e, member in zip(errors, evidence.values(), strict=True)]
    priors = _priors(list(evidence))
    sharpness = constants.SHARPNESS_SLOPE * labeled.root_of_count - constants.SHARPNESS_OFFSET
    sharpness *= 1 - (1 - constants.WRONG_LABELS_SHARPNESS) * share  # a count is coarser evidence
    weights = softmax(np.log(priors) - sharpness * np.log(errors))
    weights[weights < constants.LEAST_WEIGHT * weights.max()] = 0
    named = zip(evidence, (weights / weights.sum()).tolist(), strict=True)
    return dict(sorted(named, key=lambda item: -item[1]))


def _share_of_wrong_labels(n_classes: int) -> float:
    """How far the error is the share of wrong labels, in place of the squared error.

    Among many classes a ridge's scores are all small, so its squared error hides that the right
    class leads. It would lose to a member that is bold and often wrong.
    """
    odds = ((n_classes - 2) / constants.WRONG_LABELS_MIDPOINT) ** 2
    return odds / (1 + odds)


def _priors(kinds: list[MemberKind]) -> list[float]:
    """Beside a text or a vector, the many experts for the other columns must not crowd it out."""
    has_embedding = any(kind.reads is Reads.EMBEDDINGS for kind in kinds)
    for_columns = constants.COLUMNS_BESIDE_EMBEDDINGS if has_embedding else 1
    return [
        constants.MEMBER_PRIORS.get(kind.name, 1)
        * (for_columns if kind.reads is Reads.COLUMNS else 1)
        for kind in kinds
    ]
