"""The arguments of a fit, checked once."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from difflib import get_close_matches
from numbers import Real
from types import MappingProxyType
from typing import Any

import numpy as np

TYPES = (
    "C-classification",
    "nu-classification",
    "one-classification",
    "eps-regression",
    "nu-regression",
)
KERNELS = ("linear", "polynomial", "radial", "sigmoid")
SEARCHES = ("sampling", "annealing")
MAX_STARTS = 10_000
_OTHER_NAMES = {"C": "cost", "tol": "tolerance", "seed": "random_state", "cv": "cross"}

PAPER: Mapping[str, Any] = MappingProxyType(
    {"cost": 100, "cost_unlabeled": 0.1, "balance": 0.1, "scale": "range", "gamma": "distance"}
)


@dataclass(frozen=True)
class Options:
    """Build one with `Options.checked`. Classes are named by their text."""

    type: str | None = None
    kernel: str = "radial"
    degree: int = 3
    gamma: float | str | None = None
    coef0: float = 0.0
    cost: float = 1.0
    nu: float = 0.5
    epsilon: float = 0.1
    tolerance: float = 0.001
    shrinking: bool = True
    cachesize: float = 40.0
    scale: bool | str | tuple[bool, ...] = True
    class_weights: dict[str, float] | str | None = None
    cross: int = 0
    probability: bool = False
    fitted: bool = True
    cost_unlabeled: float | str = "auto"
    balance: float | str = "auto"
    class_prior: dict[str, float] | None = None
    risk_aversion: float = 3.0
    search: str = "sampling"
    n_starts: int = 100
    n_separators: int | None = None
    search_rows: int = 2500
    random_state: int | None = None
    n_jobs: int | None = None
    progress: bool | None = None

    @classmethod
    def checked(cls, **arguments: Any) -> "Options":
        defaults = {field.name: field.default for field in fields(cls)}
        for name in arguments.keys() - defaults.keys():
            known = {*defaults, "formula", "data", "unlabeled", "subset", "na_action"} - {name}
            guess = get_close_matches(_OTHER_NAMES.get(name, name), known, 1)
            hint = f" Did you mean `{guess[0]}`?" if guess else ""
            raise TypeError(f"There is no argument `{name}`.{hint}")
        return cls(
            **{
                name: _check(name, value)
                for name, value in arguments.items()
                if value is not None or defaults[name] is not None
            }
        )

    @property
    def classifies(self) -> bool:
        return self.type in TYPES[:2]

    @property
    def regresses(self) -> bool:
        return self.type in TYPES[3:]


def _check(name: str, value: Any) -> Any:
    word = value if isinstance(value, str) else None
    match name, word:
        case "type", _:
            return _choice(name, value, TYPES)
        case "kernel", _:
            return "radial" if word == "rbf" else _choice(name, value, KERNELS)
        case "search", _:
            return _choice(name, value, SEARCHES)
        case (
            ("gamma", "distance")
            | ("scale", "range")
            | ("class_weights", "inverse")
            | ("balance" | "cost_unlabeled", "auto")
        ):
            return word
        case "scale", _:
            return _flags(value)
        case "shrinking" | "probability" | "fitted" | "progress", _:
            _require(_is_flag(value), name, "true or false", value)
            return bool(value)
        case "class_weights" | "class_prior", _:
            return _by_class(name, value)
        case _:
            kind, allowed, wording = _NUMBERS[name]
            fits = _is_number(value) and (kind is float or value % 1 == 0) and allowed(value)
            _require(fits, name, wording, value)
            return kind(value)


_POSITIVE = (float, lambda v: v > 0, "a positive number")
_COUNT = (int, lambda v: 1 <= v <= MAX_STARTS, f"a whole number from 1 to {MAX_STARTS}")
_NUMBERS: dict[str, tuple[type, Any, str]] = {
    "degree": (int, lambda v: 0 <= v <= 1000, "a whole number from 0 to 1000"),
    "gamma": (float, lambda v: v >= 0, 'a number of at least 0, or "distance"'),
    "coef0": (float, lambda v: True, "a number"),
    "cost": _POSITIVE,
    "nu": (float, lambda v: 0 < v <= 1, "above 0 and at most 1"),
    "epsilon": (float, lambda v: v >= 0, "a number of at least 0"),
    "tolerance": _POSITIVE,
    "cachesize": _POSITIVE,
    "cross": (int, lambda v: v == 0 or v >= 2, "0, or a whole number of at least 2"),
    "cost_unlabeled": (float, lambda v: v > 0, 'a positive number, or "auto"'),
    "balance": (float, lambda v: 0 <= v <= 2, 'a number from 0 to 2, or "auto"'),
    "risk_aversion": (float, lambda v: 1 <= v <= 1e6, "a number from 1 to 1000000"),
    "n_starts": _COUNT,
    "n_separators": _COUNT,
    "search_rows": (int, lambda v: v >= 10, "a whole number of at least 10"),
    "random_state": (int, lambda v: v >= 0, "a whole number of at least 0"),
    "n_jobs": (int, lambda v: v != 0, "a whole number other than 0"),
}


def _require(holds: bool, name: str, wording: str, value: Any) -> None:
    if not holds:
        raise ValueError(f"`{name}` must be {wording}, not {value!r:.80}.")


def _is_flag(value: Any) -> bool:
    return isinstance(value, bool | np.bool_)


def _is_number(value: Any) -> bool:
    try:
        return isinstance(value, Real) and not _is_flag(value) and math.isfinite(value)
    except OverflowError:  # an integer beyond any float
        return False


def _choice(name: str, value: Any, choices: tuple[str, ...]) -> str:
    """Resolve a unique prefix, as R's match.arg does."""
    matches = [c for c in choices if isinstance(value, str) and c.lower().startswith(value.lower())]
    _require(len(matches) == 1, name, "one of " + ", ".join(f'"{c}"' for c in choices), value)
    return matches[0]


def _flags(value: Any) -> bool | tuple[bool, ...]:
    if _is_flag(value):
        return bool(value)
    flags = list(value) if isinstance(value, Iterable) else []
    wording = 'true, false, "range" or one flag per column'
    _require(bool(flags) and all(map(_is_flag, flags)), "scale", wording, value)
    return tuple(map(bool, flags))


def _by_class(name: str, value: Any) -> dict[str, float]:
    or_word = ', or "inverse"' if name == "class_weights" else ""
    _require(hasattr(value, "items"), name, f"numbers named by class{or_word}", value)
    positive = all(_is_number(number) and number > 0 for _, number in value.items())
    _require(positive, name, "positive for every class", value)
    return {str(key): float(number) for key, number in value.items()}
