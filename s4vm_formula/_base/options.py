"""The arguments of a fit, each declared and checked once."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from numbers import Integral, Real
from types import MappingProxyType, NoneType
from typing import Any, TypeAlias, get_args

import numpy as np

from .messages import Fix, Message, require

TYPES = (
    "C-classification",
    "nu-classification",
    "one-classification",
    "eps-regression",
    "nu-regression",
)
KERNELS = ("linear", "polynomial", "radial", "sigmoid")
MAX_STARTS = 10_000
# These are read with the table, not here.
ROW_ARGUMENTS = (
    "data",
    "unlabeled",
    "subset",
    "na_action",
    "weights",
    "groups",
    "unlabeled_label",
    "text_model",
    "text_tuning",
    "guesses",
    "classes",
)
_OTHER_NAMES = {
    "C": "cost",
    "tol": "tolerance",
    "seed": "random_state",
    "cv": "cross",
    "sample_weight": "weights",
}

PAPER: Mapping[str, Any] = MappingProxyType(
    {"cost": 100, "cost_unlabeled": 0.1, "balance": 0.1, "scale": "range", "gamma": "distance"}
)

# What is allowed, in words, and a function that gives the value to keep, or None to refuse it.
Rule: TypeAlias = tuple[str, Callable[[Any], Any]]


def _option(default: Any, rule: Rule, *words: str) -> Any:
    """`words` are allowed beside what the `rule` allows."""
    return field(default=default, metadata={"rule": rule, "words": words})


def _is_flag(value: Any) -> bool:
    return isinstance(value, bool | np.bool_)


def _is_number(value: Any) -> bool:
    try:
        return isinstance(value, Real) and not _is_flag(value) and math.isfinite(value)
    except OverflowError:  # an integer beyond any float
        return False


def checked_flag(name: str, value: Any) -> bool:
    return bool(_check(name, value, _FLAG, ()))


def is_count(value: object, least: int) -> bool:
    return isinstance(value, Integral) and not _is_flag(value) and int(value) >= least


def _number(wording: str, allowed: Callable[[Any], bool]) -> Rule:
    return wording, lambda v: float(v) if _is_number(v) and allowed(v) else None


def _whole(wording: str, allowed: Callable[[Any], bool]) -> Rule:
    return wording, lambda v: int(v) if _is_number(v) and v % 1 == 0 and allowed(v) else None


def _choice(*choices: str, **aliases: str) -> Rule:
    """Takes a unique prefix, as R's match.arg does."""

    def read(value: Any) -> str | None:
        start = aliases.get(value, value).lower() if isinstance(value, str) else None
        matches = [c for c in choices if start is not None and c.lower().startswith(start)]
        return matches[0] if len(matches) == 1 else None

    return "one of " + ", ".join(f'"{choice}"' for choice in choices), read


def _read_flags(value: Any) -> bool | tuple[bool, ...] | None:
    if _is_flag(value):
        return bool(value)
    flags = list(value) if isinstance(value, Iterable) else []
    return tuple(map(bool, flags)) if flags and all(map(_is_flag, flags)) else None


def _read_by_class(value: Any) -> dict[str, float] | None:
    if hasattr(value, "items") and all(_is_number(v) and v > 0 for _, v in value.items()):
        return {str(name): float(number) for name, number in value.items()}
    return None


_EITHER = Message(Fix("value", True), " or ", Fix("value", False))
_FLAG: Rule = _EITHER, lambda v: bool(v) if _is_flag(v) else None
_FLAGS: Rule = Message(_EITHER, ", or one flag per column"), _read_flags
_BY_CLASS: Rule = "numbers named by class, positive for every class", _read_by_class
_POSITIVE = _number("a positive number", lambda v: v > 0)
_NOT_NEGATIVE = _number("a number of at least 0", lambda v: v >= 0)
_COUNT = _whole(f"a whole number from 1 to {MAX_STARTS}", lambda v: 1 <= v <= MAX_STARTS)


@dataclass(frozen=True)
class Options:
    """Build one with `Options.checked`. Classes are named by their text."""

    type: str | None = _option(None, _choice(*TYPES))
    kernel: str = _option("radial", _choice(*KERNELS, rbf="radial"))
    degree: int = _option(3, _whole("a whole number from 0 to 1000", lambda v: 0 <= v <= 1000))
    gamma: float | str | None = _option(None, _NOT_NEGATIVE, "distance", "scale")
    coef0: float = _option(0.0, _number("a number", math.isfinite))
    cost: float | None = _option(None, _POSITIVE)
    nu: float = _option(0.5, _number("above 0 and at most 1", lambda v: 0 < v <= 1))
    epsilon: float = _option(0.1, _NOT_NEGATIVE)
    tolerance: float = _option(0.001, _POSITIVE)
    shrinking: bool = _option(True, _FLAG)
    cachesize: float = _option(40.0, _POSITIVE)
    scale: bool | str | tuple[bool, ...] = _option(True, _FLAGS, "range")
    class_weights: dict[str, float] | str | None = _option(None, _BY_CLASS, "inverse", "balanced")
    cross: int = _option(0, _whole("0, or a whole number of at least 2", lambda v: 1 != v >= 0))
    probability: bool = _option(False, _FLAG)
    fitted: bool = _option(True, _FLAG)
    cost_unlabeled: float | str = _option("auto", _POSITIVE, "auto")
    balance: float | str = _option(
        "auto", _number("a number from 0 to 2", lambda v: 0 <= v <= 2), "auto"
    )
    class_prior: dict[str, float] | None = _option(None, _BY_CLASS)
    risk_aversion: float = _option(
        3.0, _number("a number from 1 to 1000000", lambda v: 1 <= v <= 1e6)
    )
    search: str = _option("sampling", _choice("sampling", "annealing"))
    search_kernel: str = _option("auto", _choice("auto", "learned", "same"))
    predictor: str = _option("auto", _choice("auto", "svm", "committee"))
    metric: str = _option("accuracy", _choice("accuracy", "balanced_accuracy"))
    n_starts: int | None = _option(None, _COUNT)
    n_separators: int | None = _option(None, _COUNT)
    search_rows: int = _option(2500, _whole("a whole number of at least 10", lambda v: v >= 10))
    random_state: int | None = _option(0, _whole("a whole number of at least 0", lambda v: v >= 0))
    n_jobs: int | None = _option(None, _whole("a whole number other than 0", lambda v: v != 0))
    progress: bool | None = _option(None, _FLAG)

    @classmethod
    def checked(cls, **arguments: Any) -> "Options":
        declared = {option.name: option for option in fields(cls)}
        for name in arguments.keys() - declared.keys():
            known = {*declared, "formula", *ROW_ARGUMENTS} - {name}
            guess = get_close_matches(_OTHER_NAMES.get(name, name), known, 1)
            hint = f" Did you mean `{guess[0]}`?" if guess else ""
            raise TypeError(f"There is no argument `{name}`.{hint}")

        def kept(name: str, value: Any) -> Any:
            if value is None and NoneType in get_args(declared[name].type):
                return None
            return _check(name, value, **declared[name].metadata)

        return cls(**{name: kept(name, value) for name, value in arguments.items()})

    @property
    def classifies(self) -> bool:
        return self.type in TYPES[:2]

    @property
    def regresses(self) -> bool:
        return self.type in TYPES[3:]

    @property
    def label_cost(self) -> float:
        """`cost`, or e1071's default. A fit with a text has set a default of its own."""
        return self.cost or 1.0

    @property
    def uses_committee(self) -> bool:
        """A number for one of the paper's parameters asks for the paper's method."""
        if self.search_kernel == "auto":
            return self.balance == self.cost_unlabeled == "auto"
        return self.search_kernel == "learned"

    @property
    def of_committee(self) -> "Options":
        """With those that only the baseline and the guard read at their defaults."""
        cost = None if self.cost_unlabeled == "auto" else self.cost
        return replace(self, cost=cost, nu=Options.nu, risk_aversion=Options.risk_aversion)

    def predicts_by_committee(self, has_text: bool) -> bool:
        """Whether new rows are to get the committee's answer, if there is a committee."""
        if self.predictor == "auto":  # a linear model of columns is wanted for its coefficients
            return has_text or self.kernel != "linear"
        return self.predictor == "committee"

    @property
    def is_balanced(self) -> bool:
        return self.metric == "balanced_accuracy"

    @property
    def measure(self) -> str:
        """What predictions are scored by."""
        return "squared" if self.regresses else self.metric if self.classifies else "accuracy"


BY_CLASS = tuple(o.name for o in fields(Options) if o.metadata["rule"] is _BY_CLASS)


def _check(name: str, value: Any, rule: Rule, words: tuple[str, ...]) -> Any:
    wording, read = rule
    kept = value if isinstance(value, str) and value in words else read(value)
    require(kept is not None, name, Message(wording, *(f', or "{word}"' for word in words)), value)
    return kept
