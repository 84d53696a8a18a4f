"""Splits of the labeled rows for `tune`. Unlabeled rows join every training set."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._core.arrays import Floats, Ints, Matrix
from ..._fitting.folds import (
    Split,
    draw_folds,
    each_class_first,
    most_folds,
    one_per_group,
    whole_groups,
)
from ..._tables.dataset import Dataset
from ..._tables.table import check_same_order
from ..._tables.training import Training
from .control import TuneControl


class Validation(NamedTuple):
    x: Matrix
    y: Floats


def read_validation(training: Training, x: Any, y: Any) -> Validation | None:
    """The complete, labeled rows of a validation set, coded as the training rows are."""
    if x is None and y is None:
        return None
    if x is None or (y is None and training.formula is None):
        raise TypeError("Give `validation_x`, and without a formula `validation_y` too.")
    rows = training.design.encode(x, times_as_numbers=False)
    true = training.response.read(x if y is None else y)
    if len(true) != len(rows.index):
        raise ValueError("`validation_x` and `validation_y` must have the same length.")
    if isinstance(x, pd.DataFrame):
        check_same_order(y, rows.index, "validation_y")
    true = true[rows.complete]
    if not len(labeled := np.flatnonzero(~np.isnan(true))):
        raise ValueError("The validation set has no complete row with a response to score.")
    return Validation(rows.x[labeled], true[labeled])


def draw_splits(
    dataset: Dataset, control: TuneControl, has_validation: bool, random: np.random.Generator
) -> list[Split]:
    """With a validation set, no rows need to be held out."""
    labeled, most = dataset.labeled, most_folds(dataset, "`tune` needs")
    if control.sampling == "cross":
        folds = draw_folds(dataset, min(control.cross, most), random)
        return [Split(np.setdiff1d(labeled, fold), fold) for fold in folds]
    units = one_per_group(dataset)
    if control.sampling == "fix":
        samples = [units.labeled if has_validation else _part(units, control.fix, random)]
    else:
        samples = [_bootstrap(units, control.boot_size, random) for _ in range(control.nboot)]
    samples = [whole_groups(dataset, sample) for sample in samples]
    splits = [Split(sample, np.setdiff1d(labeled, sample)) for sample in samples]
    if splits := [split for split in splits if has_validation or len(split.held_out)]:
        return splits
    raise ValueError(
        "No labeled row is left to score: lower `fix` or `boot_size`, or label more rows."
    )


def describe_splits(splits: list[Split], control: TuneControl) -> str:
    if control.sampling != "cross":
        return "fixed training/validation set" if control.sampling == "fix" else "bootstrapping"
    is_single = all(len(split.held_out) == 1 for split in splits)
    return "leave-one-out" if is_single else f"{len(splits)}-fold cross validation"


def _part(dataset: Dataset, share: float, random: np.random.Generator) -> Ints:
    size = max(int(share * len(dataset.labeled)), _fewest(dataset))
    return each_class_first(dataset, random)[:size]


def _bootstrap(dataset: Dataset, share: float, random: np.random.Generator) -> Ints:
    sample, kept = _part(dataset, share, random), _fewest(dataset)
    sample[kept:] = random.choice(dataset.labeled, len(sample) - kept)
    return sample


def _fewest(dataset: Dataset) -> int:
    """The rows that a training set needs: one of each class."""
    return len(np.unique(dataset.y[dataset.labeled])) if dataset.level_names else 1
