"""R's requests for `tune.s4vm`. R sums up the errors, as its control holds R functions.

Rows count from 0, among the labeled ones.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .._core.arrays import Floats
from .._core.messages import warn
from .._fitting.out_of_fold import Answers, plan_folds
from .._fitting.pooled import check_measure, constant_answers, no_skill, pooled_error, split_errors
from .._fitting.resampling.control import TuneControl
from .._fitting.resampling.splits import describe_splits, draw_splits, splits_of
from .._fitting.scoring.scores import POOLED
from .._fitting.trials import run_trials
from .values import RList, plain, read_dataset, read_matrix, read_options


def splits(dataset: RList, options: RList, control: RList, has_validation: Any) -> RList:
    """The splits and the seeds that Python's `tune` draws."""
    rows, read = read_dataset(dataset), TuneControl(**plain(control))
    random = np.random.default_rng(read_options(options).random_state)
    drawn = draw_splits(rows, read, plain(has_validation), random)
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
    if len({(own.classifies, own.regresses) for own in candidates}) > 1:
        raise ValueError("The types in `ranges` must all classify, or all regress.")
    plan_folds(rows, candidates[0])  # so that the best model's `cross` cannot fail after the search
    samples = [rows.labeled[own.astype(np.intp)] for own in train.values()]
    drawn = splits_of(rows, samples, has_validation=validation is not None)
    truths = [validation["y"] if validation else rows.y[split.held_out] for split in drawn]
    is_own = plain(error_fun) is True
    named = None if is_own else TuneControl(error_fun=plain(error_fun)).error_fun
    measure = str(named or candidates[0].measure)
    check_measure(measure, candidates[0], truths)

    def describe(repeats: Iterable[list[Answers]]) -> RList:
        return _numbered(
            {"predicted": _numbered(own.predicted for own in answers)}
            if is_own
            else _errors(measure, truths, answers)
            for answers in repeats
        )

    def describe_setting(by_split: list[list[Any]]) -> RList:
        for failure in (each for repeats in by_split for each in repeats if isinstance(each, str)):
            return {"failure": failure}
        return {
            name: describe([pair[side] for pair in own] for own in zip(*by_split, strict=True))
            for side, name in enumerate(("model", "baseline"))
        }

    x = read_matrix(validation["x"]) if validation else None
    answers = run_trials(rows, drawn, x, candidates, seeds.astype(np.int64).tolist())
    constants = constant_answers(rows, drawn, truths)
    return {
        "truths": _numbered(truths),
        "settings": _numbered(map(describe_setting, answers)),
        "constants": {name: describe([own]) for name, own in constants.items()},
    }


def check_skill(best: Floats, constants: RList, options: RList) -> None:
    if caution := no_skill(plain(best), plain(constants), read_options(options)):
        warn(caution)


def _errors(measure: str, truths: list[Floats], answers: list[Answers]) -> RList:
    return {
        "splits": split_errors(measure, truths, answers),
        "pooled": pooled_error(measure, truths, answers) if measure in POOLED else None,
    }


def _numbered(items: Iterable[Any]) -> RList:
    return {str(number): item for number, item in enumerate(items, 1)}


TASKS: dict[str, Callable[..., RList | None]] = {
    "splits": splits,
    "trials": trials,
    "check_skill": check_skill,
}
