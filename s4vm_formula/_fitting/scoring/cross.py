"""The figures of a cross-validation, under e1071's names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..._base.arrays import Floats, Ints
from .scores import error, percent


@dataclass(frozen=True, eq=False)
class HeldOut:
    """What each scored row was given by the fit that left it out, in the order of the rows."""

    rows: Ints
    fold: Ints
    predicted: Floats
    probabilities: Floats | None  # a column for each class code


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """A regression has the last three figures, and the other types the first two.

    Those are percentages, of the accuracy that `metric` names.
    """

    accuracies: Floats | None = None
    tot_accuracy: float | None = None
    MSE: Floats | None = None
    tot_MSE: float | None = None
    scorrcoeff: float | None = None
    held_out: HeldOut | None = None  # not in every saved model

    @classmethod
    def of(
        cls, measure: str, true: Sequence[Floats], predicted: Sequence[Floats]
    ) -> "CrossValidation":
        """`true` and `predicted` have an array for each fold."""
        if measure != "squared":
            return cls(*_each_and_all(partial(percent, measure), true, predicted))
        with np.errstate(all="ignore"):  # a constant has no correlation
            correlation = np.corrcoef(np.concatenate(true), np.concatenate(predicted))[0, 1]
        errors = _each_and_all(partial(error, "squared"), true, predicted)
        return cls(None, None, *errors, float(correlation**2))


def _each_and_all(
    score: Callable[[Floats, Floats], float], true: Sequence[Floats], predicted: Sequence[Floats]
) -> tuple[Floats, float]:
    """The score of each fold, and that of all their rows together."""
    by_fold = np.array(list(map(score, true, predicted)))
    return by_fold, score(np.concatenate(true), np.concatenate(predicted))
