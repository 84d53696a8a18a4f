"""The figures of a cross-validation, under e1071's names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from .._core.arrays import Floats
from .scores import error, percent


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """A regression has the last three figures, and the other types the first two, in percent."""

    accuracies: Floats | None = None
    tot_accuracy: float | None = None
    MSE: Floats | None = None
    tot_MSE: float | None = None
    scorrcoeff: float | None = None

    @classmethod
    def of_classes(cls, true: Sequence[Floats], predicted: Sequence[Floats]) -> "CrossValidation":
        """Both arguments have an array for each fold."""
        return cls(*_each_and_all(partial(percent, "accuracy"), true, predicted))

    @classmethod
    def of_numbers(cls, true: Sequence[Floats], predicted: Sequence[Floats]) -> "CrossValidation":
        with np.errstate(all="ignore"):  # a constant has no correlation
            correlation = np.corrcoef(np.concatenate(true), np.concatenate(predicted))[0, 1]
        errors = _each_and_all(partial(error, "squared"), true, predicted)
        return cls(None, None, *errors, float(correlation**2))


def _each_and_all(
    score: Callable[[Floats, Floats], float], true: Sequence[Floats], predicted: Sequence[Floats]
) -> tuple[Floats, float]:
    by_fold = np.array(list(map(score, true, predicted)))
    return by_fold, score(np.concatenate(true), np.concatenate(predicted))
