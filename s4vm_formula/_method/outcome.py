"""What the five steps hand on, and what they report."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from .._base.arrays import NO_ROWS, Floats, Ints, Singles
from .predictors.interface import Predictor
from .safe.gain import Gain


@dataclass(frozen=True, eq=False)
class Labelings:
    """The separators, in order of rising objective."""

    labels: Ints  # (unlabeled rows, separators)
    objective: Floats
    weight: Floats
    n_searched: int  # the unlabeled rows that the search saw: a sample, if there are many
    kernel_weights: dict[str, float] | None = None  # by member, if there was a committee
    structures: dict[str, float] | None = None  # the same weights, by what the members look for


@dataclass(frozen=True)
class Safety:
    """What the method changed in the plain SVM's answers.

    Attributes:
        n_changed: Unlabeled rows whose label differs from the baseline's.
        worst_case_gain: The least J = earn - risk_aversion * lose over the separators, in rows.
            It holds if a separator is the truth, so it is no measured gain.
        fell_back: Whether new rows get the baseline's answer: either no label was worth changing,
            or nothing that could answer for new rows passed the check.
        reason: What happened, in a sentence.
    """

    n_changed: int
    worst_case_gain: float
    fell_back: bool
    reason: str


class Improvement(NamedTuple):
    """The result of steps 2 to 4, for the unlabeled rows."""

    gain: Gain  # has the baseline's labels and the separators
    labels: Ints  # the safe ones
    found: Labelings
    reason: str  # why, if no label changed
    imitate: Callable[[], Predictor]  # makes one that follows the safe labels, not yet checked
    fallback: Predictor  # gives the baseline's labels, with any probabilities of the committee
    certainty: Singles | None = None  # (2, rows): of the baseline's label, and of the proposed one
    uncovered: Ints = NO_ROWS  # columns that the committee left out, as the labels cover too little


class NewRows(NamedTuple):
    """The result of step 5."""

    predictor: Predictor
    fell_back: bool
    reason: str


class Outcome(NamedTuple):
    """The result of all five steps. Its classes are the response's codes."""

    baseline_transduction: Ints
    transduction: Ints
    predictor: Predictor
    safety: Safety
    separators: Labelings
    certainty: Singles | None  # the committee's probability of each `transduction` label
    uncovered: Ints
