"""Splits of the labeled rows for tuning. Unlabeled rows join every training set."""

import numpy as np

from ..._base.arrays import Ints
from ..._fitting.folds import (
    Split,
    draw_folds,
    each_class_first,
    most_folds,
    one_per_group,
    whole_groups,
)
from ..._fitting.rows.dataset import Dataset
from .control import TuneControl


def draw_splits(
    dataset: Dataset, control: TuneControl, has_validation: bool, random: np.random.Generator
) -> list[Split]:
    """The splits that `control` asks for. With a validation set, no rows need to be held out."""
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
    return splits_of(dataset, samples, has_validation)


def splits_of(dataset: Dataset, samples: list[Ints], has_validation: bool) -> list[Split]:
    """A split for each sample of training rows that leaves some to score."""
    splits = [Split(sample, np.setdiff1d(dataset.labeled, sample)) for sample in samples]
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
    """That `share` of the labeled rows, beginning with one of each class."""
    size = max(int(share * len(dataset.labeled)), _fewest(dataset))
    return each_class_first(dataset, random)[:size]


def _bootstrap(dataset: Dataset, share: float, random: np.random.Generator) -> Ints:
    """One row of each class, and the rest of the `share` drawn with replacement."""
    sample, kept = _part(dataset, share, random), _fewest(dataset)
    sample[kept:] = random.choice(dataset.labeled, len(sample) - kept)
    return sample


def _fewest(dataset: Dataset) -> int:
    """The rows that a training set needs: one of each class."""
    return len(np.unique(dataset.y[dataset.labeled])) if dataset.level_names else 1
