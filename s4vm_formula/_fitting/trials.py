"""Every setting fitted to every split, and its predictions for the rows that score it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from .._core.arrays import Matrix
from .._core.options import Options
from .arrays import answer_held_out
from .out_of_fold import Answers
from .parallel import jobs_per_task, run_tasks
from .resampling.folds import Split, rows_outside, with_feasible_nu
from .rows.dataset import Dataset

# The answers of the model and its baseline, or for a failed trial its error's message.
Answer = tuple[Answers, Answers] | str


class _Trial(NamedTuple):
    fold: Dataset
    x: Matrix
    options: Options


def run_trials(
    dataset: Dataset,
    splits: list[Split],
    validation_x: Matrix | None,
    settings: list[Options],
    seeds: list[int],
) -> list[list[list[Answer]]]:
    """Answers by setting, split and seed. Without `validation_x`, held-out rows are predicted."""
    trials = _Trials(dataset, splits, validation_x, settings, seeds)
    answers = run_tasks(_run, trials, settings[0].n_jobs, settings[0].progress, "Tuning")
    by_setting = [answers[first :: len(settings)] for first in range(len(settings))]
    starts = range(0, len(splits) * len(seeds), len(seeds))
    return [[own[start : start + len(seeds)] for start in starts] for own in by_setting]


class _Trials(Sequence[_Trial]):
    """Made on demand, split after split.

    The trials of a split share one Dataset, and so its scaling and distances. Those are freed as
    soon as the last of them ends.
    """

    def __init__(
        self,
        dataset: Dataset,
        splits: list[Split],
        validation_x: Matrix | None,
        settings: list[Options],
        seeds: list[int],
    ) -> None:
        @lru_cache(maxsize=1)
        def rows_of(split: int) -> tuple[Dataset, Matrix]:
            train, held_out = splits[split]
            others = rows_outside(dataset, held_out)
            fold = dataset.take(np.sort(np.r_[train, others[np.isnan(dataset.y[others])]]))
            return fold, dataset.x[held_out] if validation_x is None else validation_x

        self._dataset, self._rows_of = dataset, rows_of
        self._plan = list(product(range(len(splits)), seeds, settings))

    def __len__(self) -> int:
        return len(self._plan)

    def __getitem__(self, position: int) -> _Trial:  # type: ignore[override]
        split, seed, options = self._plan[position]
        fold, x = self._rows_of(split)
        options = replace(
            with_feasible_nu(fold, options, self._dataset),
            random_state=seed + (options.random_state or 0),  # which may itself be tuned
            n_jobs=jobs_per_task(len(self), options.n_jobs),
        )
        return _Trial(fold, x, options)


def _run(trial: _Trial) -> Answer:
    try:
        return answer_held_out(trial.fold, trial.options, trial.x)
    except (ValueError, ArithmeticError, MemoryError) as error:
        return str(error) or type(error).__name__
