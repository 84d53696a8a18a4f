"""From the trials' predictions to the table of performances."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..._base.arrays import Floats
from ..._fitting.predictions import Predictions
from ..._fitting.scoring.scores import POOLED
from .control import TuneControl
from .grid import Setting
from .pooled import pooled_error, split_errors
from .trials import Trial, by_repeat, by_setting, first_failure


@dataclass(frozen=True, eq=False)
class Scorer:
    """Turns answers into errors, as `control` asks.

    `truths` has the response of each split's scored rows, and `decode` gives it as users see it.
    `measure` is the name of an error, or the user's `error_fun`.
    """

    truths: list[Floats]
    control: TuneControl
    measure: str | Callable[[Any, Any], Any]
    decode: Callable[[Floats], "pd.Series[Any]"]

    def __post_init__(self) -> None:
        if callable(self.measure):  # a faulty `error_fun` fails before the fits
            self._error(self.measure, self.truths[0], self.truths[0])

    def of_constants(self, constants: dict[str, list[Predictions]]) -> dict[str, float]:
        """The error of each constant answer that has one: a correlation, for one, has none."""
        errors = {}
        for name, answers in constants.items():
            with suppress(Exception), warnings.catch_warnings(action="ignore"):
                errors[name] = self._sum_up([answers])[0]
        return errors

    def table(self, settings: list[Setting], trials: list[Trial]) -> pd.DataFrame:
        """`Tuning.performances`: a row for each setting, with its errors."""
        scores = map(self._score, by_setting(trials))
        table = pd.DataFrame(
            setting | score for setting, score in zip(settings, scores, strict=True)
        )
        if table["error"].isna().all():
            reason = (
                table["failure"].dropna().iloc[0] if "failure" in table else "Its error is NaN."
            )
            raise ValueError(f"Every setting failed. {reason}")
        return table

    def _score(self, trials: list[Trial]) -> dict[str, Any]:
        """The figures of one setting."""
        if failure := first_failure(trials):
            figures = dict.fromkeys(("error", "dispersion", "baseline_error"), np.nan)
            return {**figures, "failure": failure}
        error, errors_of_splits = self._sum_up(by_repeat(trials, "model"))
        return {
            "error": error,
            "dispersion": float(self.control.sampling_dispersion(errors_of_splits)),
            "baseline_error": self._sum_up(by_repeat(trials, "baseline"))[0],
        }

    def _sum_up(self, repeats: list[list[Predictions]]) -> tuple[float, Floats]:
        """The error and each split's, from the answers by repeat and split."""
        over_repeats = self.control.repeat_aggregate
        table = np.array([self._by_split(answers) for answers in repeats])
        errors = np.array([over_repeats(column) for column in table.T])
        if self.measure in POOLED:
            pooled = [pooled_error(str(self.measure), self.truths, answers) for answers in repeats]
            error = over_repeats(np.array(pooled))
        else:
            error = self.control.sampling_aggregate(errors)
        # Rounded, so that the order of a sum cannot break a tie between settings.
        return float(f"{float(error):.12g}"), errors

    def _by_split(self, answers: list[Predictions]) -> Floats:
        if isinstance(self.measure, str):
            return split_errors(self.measure, self.truths, answers)
        predicted = (split.predicted for split in answers)
        return np.array(list(map(partial(self._error, self.measure), self.truths, predicted)))

    def _error(self, error_fun: Callable[..., Any], true: Floats, predicted: Floats) -> float:
        error = error_fun(self.decode(true), self.decode(predicted))
        if np.ndim(error) or np.asarray(error).dtype.kind not in "biuf":
            raise TypeError(f"`error_fun` must return one number, not {type(error).__name__}.")
        return float(error)
