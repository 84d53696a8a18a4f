"""The tree of an R expression such as `log(a + 1)`, and its text as R would print it."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from ..input.columns import level_name

_SYNTACTIC_NAME = re.compile(r"(?:[^\W\d_]|\.(?![\d.]))[\w.]*\Z")
_RESERVED = frozenset({
    "if", "else", "repeat", "while", "function", "for", "in", "next", "break", "TRUE", "FALSE",
    "NULL", "Inf", "NaN", "NA", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_", ".",
})  # fmt: skip
_PRINTED_TIGHT = ("/", "^", "%%", "%/%")


@dataclass(frozen=True)
class Name:
    name: str

    def __str__(self) -> str:
        return backticked(self.name)


@dataclass(frozen=True)
class Constant:
    value: float | bool | str

    def __str__(self) -> str:
        if isinstance(self.value, str):
            return _enclosed(self.value, '"')
        if not math.isfinite(self.value):
            return "NA" if math.isnan(self.value) else "Inf"
        short = level_name(self.value)
        is_exact = isinstance(self.value, bool) or float(short) == self.value
        return short if is_exact else repr(self.value)


@dataclass(frozen=True)
class Call:
    """A function, an operator or a pair of parentheses, applied to its arguments."""

    function: str
    arguments: tuple["Expression", ...]
    keywords: tuple[tuple[str, "Expression"], ...] = ()

    @property
    def is_operator(self) -> bool:
        return not (self.function[0].isalnum() or self.function[0] in "._")

    def __str__(self) -> str:
        parts = [str(argument) for argument in self.arguments]
        if not self.is_operator:
            parts += [f"{keyword} = {argument}" for keyword, argument in self.keywords]
            return f"{self.function}({', '.join(parts)})"
        if len(parts) == 1:
            return f"({parts[0]})" if self.function == "(" else self.function + parts[0]
        return (self.function if self.function in _PRINTED_TIGHT else f" {self.function} ").join(
            parts
        )


Expression: TypeAlias = Name | Constant | Call


def backticked(name: str) -> str:
    is_plain = _SYNTACTIC_NAME.match(name) and name not in _RESERVED
    return name if is_plain else _enclosed(name, "`")


def _enclosed(text: str, quote: str) -> str:
    return quote + text.replace("\\", "\\\\").replace(quote, "\\" + quote) + quote


def children(expression: Expression) -> tuple[Expression, ...]:
    if not isinstance(expression, Call):
        return ()
    return (*expression.arguments, *(argument for _, argument in expression.keywords))


def calls_in(expression: Expression) -> Iterator[Call]:
    """Every function and operator that is applied, the innermost first."""
    for child in children(expression):
        yield from calls_in(child)
    if isinstance(expression, Call):
        yield expression


def names_in(expression: Expression, *, except_within: tuple[str, ...] = ()) -> Iterator[str]:
    """The columns that an expression reads, in order, with repeats."""
    if isinstance(expression, Name):
        yield expression.name
    elif isinstance(expression, Call) and expression.function not in except_within:
        for child in children(expression):
            yield from names_in(child, except_within=except_within)
