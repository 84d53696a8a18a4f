"""What the five steps report, beside an SVM and its labels."""

from dataclasses import dataclass

from .arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Labelings:
    """The separators in order of rising objective; `labels` is unlabeled rows by separators."""

    labels: Ints
    objective: Floats
    weight: Floats
    n_searched: int  # the unlabeled rows that the search saw: a sample, if there are many
    kernel_weights: dict[str, float] | None = None  # by member, if there was a committee


@dataclass(frozen=True)
class Safety:
    """What the unlabeled rows changed.

    Attributes:
        n_changed: Unlabeled rows whose label differs from the baseline's.
        worst_case_gain: The least J = earn - risk_aversion * lose over the separators, in rows.
        fell_back: Whether a safety check failed, so that new rows get the baseline.
        reason: What happened, in a sentence.
    """

    n_changed: int
    worst_case_gain: float
    fell_back: bool
    reason: str
