"""Every setting fitted to every split, and its predictions for the rows that score it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, groupby, product, starmap
from operator import attrgetter
from typing import Literal, NamedTuple

import numpy as np

from ..._base.arrays import Matrix
from ..._base.options import Options
from ..._base.workers import with_progress
from ..._fitting.folds import Split, rows_outside, with_feasible_nu
from ..._fitting.parallel import jobs_per_task, run_tasks
from ..._fitting.pipeline import answer_held_out, thinned
from ..._fitting.predictions import Predictions
from ..._fitting.rows.dataset import Dataset
from ..._fitting.text_tuning.columns import with_tuned
from ..._fitting.text_tuning.for_fits import tune_part


class Trial(NamedTuple):
    """One setting fitted to one split with one seed: a row of the table that `run_trials` returns.

    It has the answers of the model and of its baseline, or the message of the error that ended it.
    """

    setting: int
    split: int
    repeat: int
    model: Predictions | None = None
    baseline: Predictions | None = None
    failure: str | None = None


class _Task(NamedTuple):
    """Trials of one split and seed that can share a committee."""

    trials: list[tuple[Trial, Options]]  # with no answers yet
    fold: Dataset
    x: Matrix  # the rows to predict


def run_trials(
    dataset: Dataset,
    splits: list[Split],
    validation: Dataset | None,
    settings: list[Options],
    seeds: list[int],
) -> list[Trial]:
    """All trials, split after split. Without `validation` rows, held-out rows are predicted."""
    tasks = _Tasks(dataset, splits, validation, settings, seeds)
    done = run_tasks(_run, tasks, settings[0].n_jobs, settings[0].progress, "Tuning")
    return sorted(chain(*done), key=attrgetter("split", "repeat", "setting"))


def by_setting(trials: list[Trial]) -> list[list[Trial]]:
    return _grouped(trials, "setting")


def first_failure(trials: list[Trial]) -> str | None:
    return next((trial.failure for trial in trials if trial.failure), None)


def by_repeat(trials: list[Trial], fit: Literal["model", "baseline"]) -> list[list[Predictions]]:
    """For each repeat of a setting that did not fail, that `fit`'s answers on each split."""
    return [[getattr(trial, fit) for trial in repeat] for repeat in _grouped(trials, "repeat")]


def _grouped(trials: list[Trial], column: str) -> list[list[Trial]]:
    key = attrgetter(column)
    return [list(group) for _, group in groupby(sorted(trials, key=key), key)]


class _Tasks(Sequence[_Task]):
    """Made on demand, split after split.

    The trials of a split share one Dataset, and so its scaling and distances. Those are freed as
    soon as the last of them ends.
    """

    def __init__(
        self,
        dataset: Dataset,
        splits: list[Split],
        validation: Dataset | None,
        settings: list[Options],
        seeds: list[int],
    ) -> None:
        def fold_of(split: Split) -> Dataset:
            others = rows_outside(dataset, split.held_out)
            return dataset.take(np.sort(np.r_[split.train, others[np.isnan(dataset.y[others])]]))

        # A sentence model is tuned once for each split, whatever the settings.
        progress = settings[0].progress if dataset.texts else False
        tuned = [
            tune_part(fold_of(split), settings[0]) if dataset.texts else []
            for split in with_progress(splits, len(splits), "Tuning the sentence model", progress)
        ]

        @lru_cache(maxsize=1)
        def rows_of(split: int) -> tuple[Dataset, Matrix]:
            fold, asked = fold_of(splits[split]), validation or dataset.take(splits[split].held_out)
            return with_tuned(fold, tuned[split]), with_tuned(asked, tuned[split]).x

        self._dataset, self._rows_of = dataset, rows_of
        self._settings, self._seeds = settings, seeds
        self._plan = list(product(range(len(splits)), range(len(seeds)), _sharing(settings)))

    def __len__(self) -> int:
        return len(self._plan)

    def __getitem__(self, position: int) -> _Task:  # type: ignore[override]
        split, repeat, settings = self._plan[position]
        fold, x = self._rows_of(split)

        def options_of(setting: int) -> Options:
            options = self._settings[setting]
            return replace(
                with_feasible_nu(fold, options, self._dataset),
                random_state=self._seeds[repeat] + (options.random_state or 0),  # it may be tuned
                n_jobs=jobs_per_task(len(self), options.n_jobs),
            )

        trials = [(Trial(setting, split, repeat), options_of(setting)) for setting in settings]
        return _Task(trials, thinned(fold, self._settings[settings[0]]), x)


def _sharing(settings: list[Options]) -> list[list[int]]:
    """The settings in groups, each of which needs one committee at most."""
    keys = [
        options.of_committee if options.classifies and options.uses_committee else place
        for place, options in enumerate(settings)
    ]
    groups = defaultdict(list)
    for place, key in enumerate(keys):
        groups[keys.index(key)].append(place)
    return list(groups.values())


def _run(task: _Task) -> list[Trial]:
    def answered(trial: Trial, options: Options) -> Trial:
        try:
            model, baseline = answer_held_out(task.fold, options, task.x)
        except (ValueError, ArithmeticError, MemoryError) as error:
            return trial._replace(failure=str(error) or type(error).__name__)
        return trial._replace(model=model, baseline=baseline)

    return list(starmap(answered, task.trials))
