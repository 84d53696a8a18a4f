"""How good predictions are. Every report and every choice among settings asks here."""

import numpy as np

from .._core.arrays import Floats, Ints


def error(measure: str, true: Floats, predicted: Floats | Ints) -> float:
    """Lower is better: the mean "squared" error, or 1 less the (balanced) "accuracy"."""
    if measure == "balanced_accuracy":
        return float(np.mean([np.mean(predicted[true == own] != own) for own in np.unique(true)]))
    with np.errstate(over="ignore"):
        return float(
            np.mean((true - predicted) ** 2 if measure == "squared" else true != predicted)
        )


def percent(measure: str, true: Floats, predicted: Floats | Ints) -> float:
    return round(100 - 100 * error(measure, true, predicted), 12)
