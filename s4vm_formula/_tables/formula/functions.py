"""The only functions and operators that a formula can call, with R's meanings."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np

from ..._base.arrays import Floats
from ..._base.messages import quoted
from ..input.columns import Column, in_dictionary_order, logical, with_levels
from .arguments import flag, numbers, single_number, whole_number
from .splines import bs, cr
from .transforms import coefficients, poly, scale

FACTOR_MAKERS = ("factor", "as.factor", "ordered", "as.ordered")

TEXT = "text"  # `text(a)` is a term of its own, which the design encodes
GUESS = "guess"  # `guess(a)` is no term at all: it names a column of guesses
MISPLACED_GUESS = "guess() must be a term of its own, with the name of one column inside"
MISPLACED_TEXT = "text() must be a predictor of its own, with the name of one column inside"

_ONE = Column(np.array(1.0))
_ZERO = Column(np.array(0.0))


def _elementwise(function: Callable[..., Any]) -> Callable[..., Column]:
    return lambda x: Column(np.asarray(function(numbers(x))))


def _arithmetic(function: Callable[..., Any]) -> Callable[..., Column]:
    return lambda x, y: Column(np.asarray(function(numbers(x), numbers(y))))


def _signed(function: Callable[..., Any]) -> Callable[..., Column]:
    binary = _arithmetic(function)
    return lambda x, y=None: binary(_ZERO, x) if y is None else binary(x, y)


def _parallel(function: np.ufunc) -> Callable[..., Column]:
    return lambda x, *others: Column(
        np.asarray(function.reduce(np.broadcast_arrays(*map(numbers, (x, *others)))))
    )


def _compared(function: Callable[..., Any], x: Floats, y: Floats) -> Column:
    return logical(np.where(np.isnan(x) | np.isnan(y), np.nan, function(x, y)))


def _ordering(function: Callable[..., Any]) -> Callable[..., Column]:
    return lambda x, y: _compared(function, numbers(x), numbers(y))


def _equality(function: Callable[..., Any]) -> Callable[..., Column]:
    return lambda x, y: _compared(function, *_comparable(x, y))


def _comparable(x: Column, y: Column) -> tuple[Floats, Floats]:
    """Two columns as numbers that are equal where the cells are."""
    if x.is_numeric and y.is_numeric:
        return x.values, y.values
    for text, other in ((x, y), (y, x)):
        if text.kind == "text" and other.is_numeric and not other.missing.all():
            raise ValueError(f"the text {quoted(text.level_names[0])} is compared with a number")
    x, y = _factor_of(x), _factor_of(y)
    names = list(dict.fromkeys(x.level_names + y.level_names))
    return x.codes_among(names), y.codes_among(names)


def _factor_of(x: Column) -> Column:
    return replace(x, values=np.atleast_1d(x.values)).as_factor()


def _is_in(x: Column, table: tuple[Column, ...] | Column) -> Column:
    choices = table if isinstance(table, tuple) else (table,)
    found = np.zeros(x.values.shape, dtype=bool)
    for choice in choices:
        found = found | np.equal(*_comparable(x, choice))
    return logical(np.where(x.missing, np.nan, found))


def _connective(decisive: bool) -> Callable[..., Column]:
    """R's `|` and `&`: one decisive side settles the answer even if the other is missing."""

    def connect(x: Column, y: Column) -> Column:
        left, right = _truth(x), _truth(y)
        otherwise = np.where(np.isnan(left + right), np.nan, not decisive)
        return logical(np.where((left == decisive) | (right == decisive), decisive, otherwise))

    return connect


def _truth(x: Column) -> Floats:
    return np.asarray(np.abs(np.sign(numbers(x))))


def _ifelse(test: Column, yes: Column, no: Column) -> Column:
    if not (yes.is_numeric and no.is_numeric):
        levels = in_dictionary_order({*_factor_of(yes).level_names, *_factor_of(no).level_names})
        yes, no = (with_levels(_factor_of(side), levels, "text") for side in (yes, no))
    truth = _truth(test)
    values = np.where(np.isnan(truth), np.nan, np.where(truth == 1, yes.values, no.values))
    return replace(yes, values=values) if yes.kind == no.kind else Column(values)


def _log(x: Column, base: Column | None = None) -> Column:
    natural = np.log(numbers(x))
    return Column(np.asarray(natural if base is None else natural / np.log(numbers(base))))


def _round(x: Column, digits: Column = _ZERO) -> Column:
    return Column(np.asarray(np.round(numbers(x), whole_number(digits, "digits", -15, 15))))


def _factor(
    x: Column, levels: tuple[Column, ...] | None = None, *, ordered: Column | None = None
) -> Column:
    is_ordered = x.kind == "ordered" if ordered is None else flag(ordered, "ordered")
    factor = _factor_of(x).without_unused_levels()
    if levels is not None and not isinstance(levels, tuple):
        raise ValueError("levels must be given as c(...)")
    chosen = factor.levels if levels is None else [_single_level(level) for level in levels]
    return with_levels(factor, chosen, "ordered" if is_ordered else "factor")


def _single_level(level: Column) -> Any:
    if level.kind == "number":
        single_number(level, "a level")
    return _factor_of(level).without_unused_levels().levels[0]


def _as_factor(x: Column) -> Column:
    return x if x.kind in ("factor", "ordered") else _factor(x)


def _text(*_: Any, **__: Any) -> NoReturn:
    raise ValueError(MISPLACED_TEXT)


def _guess(*_: Any, **__: Any) -> NoReturn:
    raise ValueError(MISPLACED_GUESS)


def _constants(*values: Column) -> tuple[Column, ...]:
    if any(value.values.ndim or value.missing for value in values):
        raise ValueError("c() takes only constants that are not missing")
    return values


OPERATORS: dict[str, Callable[..., Any]] = {
    "(": lambda x: x,
    "+": _signed(np.add),
    "-": _signed(np.subtract),
    "*": _arithmetic(np.multiply),
    "/": _arithmetic(np.divide),
    "^": _arithmetic(np.power),
    "%%": _arithmetic(np.mod),
    "%/%": _arithmetic(np.floor_divide),
    "%in%": _is_in,
    "==": _equality(np.equal),
    "!=": _equality(np.not_equal),
    "<": _ordering(np.less),
    "<=": _ordering(np.less_equal),
    ">": _ordering(np.greater),
    ">=": _ordering(np.greater_equal),
    "&": _connective(decisive=False),
    "|": _connective(decisive=True),
    "!": lambda x: logical(1 - _truth(x)),
}

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "I": lambda x: x,
    "abs": _elementwise(np.abs),
    "as.factor": _as_factor,
    "as.integer": _elementwise(np.trunc),
    "as.numeric": _elementwise(np.positive),
    "as.ordered": lambda x: _factor(x, ordered=_ONE),
    "bs": bs,
    "c": _constants,
    "ceiling": _elementwise(np.ceil),
    "cos": _elementwise(np.cos),
    "cr": cr,
    "exp": _elementwise(np.exp),
    "expm1": _elementwise(np.expm1),
    "factor": _factor,
    "floor": _elementwise(np.floor),
    "ifelse": _ifelse,
    "is.na": lambda x: logical(x.missing),
    "list": coefficients,
    "log": _log,
    "log10": _elementwise(np.log10),
    "log1p": _elementwise(np.log1p),
    "log2": _elementwise(np.log2),
    "ordered": lambda x, levels=None: _factor(x, levels, ordered=_ONE),
    "pmax": _parallel(np.maximum),
    "pmin": _parallel(np.minimum),
    "poly": poly,
    "round": _round,
    "scale": scale,
    "sign": _elementwise(np.sign),
    "sin": _elementwise(np.sin),
    "sqrt": _elementwise(np.sqrt),
    "tan": _elementwise(np.tan),
    "tanh": _elementwise(np.tanh),
    TEXT: _text,
    GUESS: _guess,
}


def check_allowed(function: str) -> None:
    if function not in FUNCTIONS:
        raise ValueError(
            f"A formula cannot call {quoted(function)}; add the result to the data as a column, "
            f"or use one of {', '.join(name for name in FUNCTIONS if name not in ('c', 'list'))}."
        )
