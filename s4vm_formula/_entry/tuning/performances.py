"""From the trials' predictions to the table of performances."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..._core.arrays import Floats
from ..._fitting.out_of_fold import Answers
from ..._fitting.scores import error as measured_error
from ..._fitting.trials import Answer
from .control import TuneControl
from .grid import Setting


@dataclass(frozen=True, eq=False)
class Scorer:
    """`truths` has the response of each split's scored rows; `decode` gives it as users see it."""

    truths: list[Floats]
    control: TuneControl
    classifies: bool
    decode: Callable[[Floats], "pd.Series[Any]"]

    def __post_init__(self) -> None:
        self._error(self.truths[0], self.truths[0])  # a faulty `error_fun` fails before the fits

    def table(self, settings: list[Setting], answers: list[list[list[Answer]]]) -> pd.DataFrame:
        table = pd.DataFrame(
            setting | self._score(own) for setting, own in zip(settings, answers, strict=True)
        )
        if table["error"].isna().all():
            reason = (
                table["failure"].dropna().iloc[0] if "failure" in table else "Its error is NaN."
            )
            raise ValueError(f"Every setting failed. {reason}")
        return table

    def _score(self, by_split: list[list[Any]]) -> dict[str, Any]:
        for failure in (each for repeats in by_split for each in repeats if isinstance(each, str)):
            return dict.fromkeys(("error", "dispersion", "baseline_error"), np.nan) | {
                "failure": failure
            }
        errors, baseline_errors = np.array(list(map(self._errors, self.truths, by_split))).T
        return {
            "error": self._aggregate(errors),
            "dispersion": float(self.control.sampling_dispersion(errors)),
            "baseline_error": self._aggregate(baseline_errors),
        }

    def _aggregate(self, errors: Floats) -> float:
        """Rounded, so that the order of a sum cannot break a tie between settings."""
        return float(f"{float(self.control.sampling_aggregate(errors)):.12g}")

    def _errors(self, true: Floats, repeats: list[tuple[Answers, Answers]]) -> list[float]:
        """On one split: the model's error and the baseline's."""
        errors = np.array(
            [[self._error(true, each.predicted) for each in repeat] for repeat in repeats]
        )
        return [self.control.repeat_aggregate(column) for column in errors.T]

    def _error(self, true: Floats, predicted: Floats) -> float:
        if self.control.error_fun is None:
            return measured_error("accuracy" if self.classifies else "squared", true, predicted)
        error = self.control.error_fun(self.decode(true), self.decode(predicted))
        if np.ndim(error) or np.asarray(error).dtype.kind not in "biuf":
            raise TypeError(f"`error_fun` must return one number, not {type(error).__name__}.")
        return float(error)
