"""The right-hand side of a formula as a tree, in which operators combine terms."""

import re

from ..._core.messages import quoted
from .expressions import Call, Expression
from .syntax import QUOTED, Grammar, Parser

MAX_LENGTH = 200_000

DOT = Call(".", ())

_TERMS = Grammar(
    prefix={"+": 5, "-": 5},
    infix={"+": 1, "-": 1, "*": 2, "/": 2, "%in%": 3, ":": 4, "^": 6},
    words={".": DOT},
    rightward=(),
)


def split_sides(formula: str) -> tuple[str, str]:
    if len(formula) > MAX_LENGTH:
        raise ValueError(
            f"The formula is too long; the limit is {MAX_LENGTH:,} characters ('.' stands for "
            "all other columns)."
        )
    tildes = [m.start() for m in re.finditer(f"{QUOTED}|~", formula, re.DOTALL) if m[0] == "~"]
    if len(tildes) != 1:
        raise ValueError(f"A formula must have one '~', as in 'y ~ .', but got {quoted(formula)}.")
    return formula[: tildes[0]], formula[tildes[0] + 1 :]


def parse_right_side(text: str) -> Expression:
    """A long sum makes a tree too tall to print or compare; only its terms are checked."""
    if not text.strip():
        raise ValueError("The formula needs predictors after '~'; '.' stands for all columns.")
    return Parser(text).whole(_TERMS)
