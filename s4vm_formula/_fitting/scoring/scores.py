"""How good predictions are. Every report and every choice among settings asks here."""

from itertools import combinations
from typing import Any

import numpy as np

from ..._base.arrays import Floats

POOLED = ("balanced_accuracy", "f1", "auc")  # these need every class, which a fold may lack


def error(measure: str, true: Any, predicted: Any, weights: Floats | None = None) -> float:
    """Lower is better: the mean "squared" error, or 1 less the "accuracy" or one of `POOLED`.

    For "auc", `predicted` has a row's decision values in the `pairs_of` its class, `true`.
    Only the two accuracies read `weights`.
    """
    if measure == "squared":
        with np.errstate(over="ignore"):
            return float(np.mean((true - predicted) ** 2))
    if measure == "accuracy":
        return float(np.average(true != predicted, weights=weights))
    if measure == "auc":
        return 1 - _auc(true, predicted)
    if measure == "f1":
        return 1 - _f1(true, predicted)
    return 1 - float(np.nanmean(by_class(true, predicted, weights)["recall"]))


def percent(measure: str, true: Any, predicted: Any) -> float:
    return round(100 - 100 * error(measure, true, predicted), 12)


def by_class(true: Any, predicted: Any, weights: Floats | None = None) -> dict[str, Any]:
    """The size, recall and precision of each class in `true`.

    One that is never predicted has no precision.
    """
    classes, codes = np.unique(true, return_inverse=True)
    weights = np.ones(len(true)) if weights is None else weights
    rows, right = np.bincount(codes, weights), np.bincount(codes, weights * (true == predicted))
    is_a_class = np.isin(predicted, classes)
    given = np.bincount(
        classes.searchsorted(predicted[is_a_class]), weights[is_a_class], len(classes)
    )
    with np.errstate(invalid="ignore"):
        return {"class": classes, "rows": rows, "recall": right / rows, "precision": right / given}


def _f1(true: Floats, predicted: Floats) -> float:
    """Of two classes, the rarer one's, or on a tie the second's. Of more, the mean."""
    table = by_class(true, predicted)
    recall, precision, rows = table["recall"], table["precision"], table["rows"]
    with np.errstate(invalid="ignore"):
        scores = np.nan_to_num(2 * recall * precision / (recall + precision))
    return float(scores[int(rows[1] <= rows[0])] if len(rows) == 2 else scores.mean())


def _auc(true: Floats, values: Floats) -> float:
    """The chance that a pair's value puts a row of its first class above one of its second.

    `values` is (rows, classes - 1), and `true` counts among those classes. The result is the mean
    over the pairs whose classes both have rows, and a tie counts half.
    """
    classes = np.unique(true).astype(np.intp).tolist()
    sorted_values = {each: np.sort(values[true == each].T) for each in classes}
    areas = []
    for first, second in combinations(classes, 2):
        high, low = sorted_values[first][second - 1], sorted_values[second][first]
        below = low.searchsorted(high, "left") + low.searchsorted(high, "right")
        areas.append(below.sum() / len(high) / (2 * len(low)))
    return float(np.mean(areas)) if areas else np.nan
