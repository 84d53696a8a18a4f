"""Scores of all held-out rows together, and the score of a constant answer to set beside them."""

from collections.abc import Sequence

import numpy as np

from ..._base.arrays import Floats
from ..._base.messages import Fix, Message
from ..._base.options import Options
from ..._fitting.folds import Split
from ..._fitting.predictions import Predictions
from ..._fitting.rows.dataset import Dataset
from ..._fitting.scoring.scores import POOLED, error


def check_measure(measure: object, options: Options, truths: Sequence[Floats]) -> None:
    if options.regresses and measure in POOLED:
        raise ValueError(f'`error_fun` "{measure}" needs classes, not a regression.')
    if measure in ("f1", "auc") and np.ptp(np.concatenate(truths)) == 0:
        raise ValueError(f'"{measure}" needs two classes among the rows that are scored.')


def pooled_error(measure: str, truths: Sequence[Floats], answers: Sequence[Predictions]) -> float:
    """The error of all scored rows together. Both lists have an entry for each split."""
    return _error_of(measure, _scored(measure, truths, answers))


def _scored(
    measure: str, truths: Sequence[Floats], answers: Sequence[Predictions]
) -> list[tuple[Floats, Floats]]:
    """For each split, the `true` and the `predicted` that `error` takes for this `measure`."""
    splits = zip(truths, answers, strict=True)
    if measure != "auc":
        return [(true, answer.predicted) for true, answer in splits]
    classes = np.unique(np.concatenate(truths)).astype(np.intp)
    return [
        (
            classes.searchsorted(true).astype(float),
            answer.values_of_true_class(true, classes, np.inf),
        )
        for true, answer in splits
    ]


def _error_of(measure: str, splits: list[tuple[Floats, Floats]]) -> float:
    truths, predictions = zip(*splits, strict=True)
    return error(measure, np.concatenate(truths), np.concatenate(predictions))


def split_errors(measure: str, truths: list[Floats], answers: list[Predictions]) -> Floats:
    """Each split's error, or its part in a pooled one, which needs no positive row in the split.

    The parts are the jackknife's pseudo-values: for a simple mean, they are the splits' errors.
    """
    splits = _scored(measure, truths, answers)
    if measure not in POOLED or len(splits) == 1:
        return np.array([_error_of(measure, [split]) for split in splits])
    whole, n = _error_of(measure, splits), len(splits)
    others = [_error_of(measure, splits[:i] + splits[i + 1 :]) for i in range(n)]
    return np.asarray(whole + (n - 1) * (whole - np.array(others)))


def constant_answers(
    dataset: Dataset, splits: list[Split], truths: list[Floats], measure: object
) -> dict[str, list[Predictions]]:
    """By name, what needs no predictor: each class, or the mean of a split's training rows."""
    if dataset.level_names:
        codes = np.unique(dataset.y[dataset.labeled])
        if measure == "auc":  # every class scores one half
            codes = codes[:1]
        constants = {f'"{dataset.level_names[int(code)]}"': [code] * len(splits) for code in codes}
    else:
        constants = {"the mean": [dataset.y[split.train].mean() for split in splits]}
    sizes = [len(true) for true in truths]
    return {
        name: list(map(Predictions.constant, values, sizes)) for name, values in constants.items()
    }


def no_skill(best: float, constants: dict[str, float], options: Options) -> Message | None:
    """The warning, if the `best` error is no lower than one of the constant answers'."""
    as_good = {name: value for name, value in constants.items() if value <= best}
    if not as_good:
        return None
    name = min(as_good, key=as_good.__getitem__)
    rare = (" If a class is rare, set `metric` to ", Fix("value", "balanced_accuracy"), ".")
    return Message(
        f"The best setting, with an error of {best:.3g}, does no better than always answering "
        f"{name}, with {as_good[name]:.3g}. Try other values of `cost` and `gamma`.",
        *(rare if options.measure == "accuracy" else ()),
    )
