"""How `tune` splits the labeled rows and sums up the errors, as e1071's tune.control."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from ..._base.arrays import Floats
from ..._base.messages import require
from ..._base.options import is_count
from ..._fitting.scoring.scores import POOLED

Aggregate = Callable[[Floats], Any]

_SAMPLINGS = ("cross", "fix", "bootstrap")


def sd(errors: Floats) -> float:
    """R's standard deviation, which is missing for a single value."""
    return float(np.std(errors, ddof=1)) if len(errors) > 1 else np.nan


@dataclass(frozen=True, kw_only=True)
class TuneControl:
    """Options for `tune`, with e1071's names and defaults.

    Attributes:
        random: Try only this many settings, drawn at random from the grid.
        nrepeat: Fit each setting this often on each split, with different seeds.
        repeat_aggregate: Turns the errors of those repeats into one.
        sampling: "cross", "fix" or "bootstrap", or a prefix of one.
        sampling_aggregate: Turns the errors of the splits into `error`.
        sampling_dispersion: Turns them into `dispersion`.
        cross: The number of folds; fewer if there are fewer labeled rows.
        fix: The share of labeled rows that "fix" trains on; with a validation set, all.
        nboot: The number of bootstrap samples.
        boot_size: The size of each, as a share of the labeled rows.
        best_model: Whether to fit the best setting to all rows.
        performances: Whether to keep the table of all settings.
        error_fun: `error_fun(true, predicted)`, to be minimized, on two Series of the response's
            own values. Or "balanced_accuracy", "f1" or "auc", for 1 less that score on all
            held-out rows together. By default it follows `metric`, or is the mean squared error.
            F1 is that of the rarer class, and the AUC that of the decision values. With more than
            two classes, they are the means over the classes and over their pairs. As a fold may
            lack a class, these three ignore `sampling_aggregate`, and their `dispersion` comes from
            the jackknife's pseudo-values.

    Example:
        >>> tune_control(sampling="boot", nboot=20).sampling
        'bootstrap'
    """

    random: int = False
    nrepeat: int = 1
    repeat_aggregate: Aggregate = np.mean
    sampling: str = "cross"
    sampling_aggregate: Aggregate = np.mean
    sampling_dispersion: Aggregate = sd
    cross: int = 10
    fix: float = 2 / 3
    nboot: int = 10
    boot_size: float = 9 / 10
    best_model: bool = True
    performances: bool = True
    error_fun: Callable[[Any, Any], Any] | str | None = None

    def __post_init__(self) -> None:
        matches = [name for name in _SAMPLINGS if name.startswith(str(self.sampling))]
        self._require("sampling", len(matches) == 1, '"cross", "fix" or "bootstrap"')
        object.__setattr__(self, "sampling", matches[0])
        self._require("random", not self.random or is_count(self.random, 1), "a number of settings")
        for name, least in {"nrepeat": 1, "cross": 2, "nboot": 1}.items():
            holds = is_count(getattr(self, name), least)
            self._require(name, holds, f"a whole number of at least {least}")
        for name in ("fix", "boot_size"):
            share = getattr(self, name)
            holds = isinstance(share, Real) and 0 < float(share) <= 1
            self._require(name, holds, "above 0 and at most 1")
        for name in ("repeat_aggregate", "sampling_aggregate", "sampling_dispersion"):
            self._require(name, callable(getattr(self, name)), "a function")
        holds = callable(self.error_fun) or self.error_fun in (None, *POOLED)
        self._require("error_fun", holds, 'a function, "balanced_accuracy", "f1" or "auc"')

    def _require(self, name: str, holds: bool, wording: str) -> None:
        require(holds, name, wording, getattr(self, name))


tune_control = TuneControl
