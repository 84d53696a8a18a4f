"""R's requests for `tune.s4vm`. R sums up the errors, as its control holds R functions.

Rows count from 0, among the labeled ones.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from .._base.arrays import Floats
from .._base.messages import warn
from .._base.warning_classes import FitWarning
from .._fitting.grouped_copies import with_copies_grouped
from .._fitting.out_of_fold import plan_folds
from .._fitting.predictions import Predictions
from .._fitting.rows.dataset import Dataset
from .._fitting.scoring.scores import POOLED
from .._selection.tune.control import TuneControl
from .._selection.tune.pooled import (
    check_measure,
    constant_answers,
    no_skill,
    pooled_error,
    split_errors,
)
from .._selection.tune.splits import describe_splits, draw_splits, splits_of
from .._selection.tune.trials import Trial, by_repeat, by_setting, first_failure, run_trials
from .records import RList, read_matrix
from .sentence_models import read_row_texts
from .values import as_python, read_dataset, read_options


def copies(dataset: RList) -> RList:
    """The `groups` that also hold the copies of each labeled row together, if there are any."""
    return {"groups": with_copies_grouped(read_dataset(dataset)).groups}


def splits(dataset: RList, options: RList, control: RList, has_validation: Any) -> RList:
    """The splits and the seeds that Python's `tune` draws."""
    rows, read = read_dataset(dataset), TuneControl(**as_python(control))
    random = np.random.default_rng(read_options(options).random_state)
    drawn = draw_splits(rows, read, as_python(has_validation), random)
    return {
        "train": _numbered(np.searchsorted(rows.labeled, split.train) for split in drawn),
        "sampling": describe_splits(drawn, read),
        "seeds": random.integers(2**32, size=read.nrepeat),
    }


def trials(
    dataset: RList,
    settings: RList,
    train: RList,
    seeds: Floats,
    validation: RList | None,
    error_fun: Any,
) -> RList:
    """`error_fun` is a name, NULL to follow `metric`, or TRUE if R has a function of its own."""
    rows, candidates = read_dataset(dataset), list(map(read_options, settings.values()))
    if len({(options.classifies, options.regresses) for options in candidates}) > 1:
        raise ValueError("The types in `ranges` must all classify, or all regress.")
    # So that the best model's `cross` cannot fail after the search.
    plan_folds(with_copies_grouped(rows, candidates[0].cross), candidates[0])
    samples = [rows.labeled[sample.astype(np.intp)] for sample in train.values()]
    drawn = splits_of(rows, samples, has_validation=validation is not None)
    truths = [validation["y"] if validation else rows.y[split.held_out] for split in drawn]
    is_r_function = as_python(error_fun) is True
    named = None if is_r_function else TuneControl(error_fun=as_python(error_fun)).error_fun
    measure = str(named or candidates[0].measure)
    check_measure(measure, candidates[0], truths)

    def describe(repeats: Iterable[list[Predictions]]) -> RList:
        return _numbered(
            {"predicted": _numbered(split.predicted for split in answers)}
            if is_r_function
            else _errors(measure, truths, answers)
            for answers in repeats
        )

    def describe_setting(trials: list[Trial]) -> RList:
        if failure := first_failure(trials):
            return {"failure": failure}
        return {
            "model": describe(by_repeat(trials, "model")),
            "baseline": describe(by_repeat(trials, "baseline")),
        }

    asked = _validation_rows(rows, validation) if validation else None
    table = run_trials(rows, drawn, asked, candidates, seeds.astype(np.int64).tolist())
    constants = constant_answers(rows, drawn, truths, measure)
    return {
        "truths": _numbered(truths),
        "settings": _numbered(map(describe_setting, by_setting(table))),
        "constants": {name: describe([answers]) for name, answers in constants.items()},
    }


def check_skill(best: Floats, constants: RList, options: RList) -> None:
    if caution := no_skill(as_python(best), as_python(constants), read_options(options)):
        warn(caution, FitWarning)


def _validation_rows(rows: Dataset, sent: RList) -> Dataset:
    x, texts = read_matrix(sent["x"]), read_row_texts(sent.get("texts"))
    return replace(rows, x=x, y=sent["y"], texts=texts, weights=None, groups=None, index=None)


def _errors(measure: str, truths: list[Floats], answers: list[Predictions]) -> RList:
    return {
        "splits": split_errors(measure, truths, answers),
        "pooled": pooled_error(measure, truths, answers) if measure in POOLED else None,
    }


def _numbered(items: Iterable[Any]) -> RList:
    return {str(number): item for number, item in enumerate(items, 1)}


TASKS: dict[str, Callable[..., RList | None]] = {
    "copies": copies,
    "splits": splits,
    "trials": trials,
    "check_skill": check_skill,
}
