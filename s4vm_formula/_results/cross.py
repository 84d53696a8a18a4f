"""The figures of a cross-validation, under e1071's names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._core.arrays import Floats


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
        hits = [100.0 * (a == b) for a, b in zip(true, predicted, strict=True)]
        return cls(*_means(hits))

    @classmethod
    def of_numbers(cls, true: Sequence[Floats], predicted: Sequence[Floats]) -> "CrossValidation":
        with np.errstate(all="ignore"):  # a constant has no correlation
            squares = [(a - b) ** 2 for a, b in zip(true, predicted, strict=True)]
            correlation = np.corrcoef(np.concatenate(true), np.concatenate(predicted))[0, 1]
            return cls(None, None, *_means(squares), float(correlation**2))


def _means(folds: list[Floats]) -> tuple[Floats, float]:
    """Of each fold, and of all rows."""
    return np.array([fold.mean() for fold in folds]), float(np.concatenate(folds).mean())
