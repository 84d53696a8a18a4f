"""A parser for what stands inside a call, and for the response: R's arithmetic."""

import math
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..._base.messages import quoted
from .expressions import Call, Constant, Expression, Name, children
from .functions import check_allowed

MAX_DEPTH = 100
CONSTANTS = {"TRUE": True, "FALSE": False, "NA": math.nan, "Inf": math.inf}

# An open quote runs to the end, or the search would start again at each quote within it.
_QUOTED = r"""(?P<quote>[`"'])(?:\\.|(?!(?P=quote)).)*+(?P<closed>(?P=quote))?"""
_NUMBER = re.compile(r"(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?L?")
_LETTER = r"(?:[\w.]|[^\s\x00-\x7f])"  # \w lacks the combining marks of many scripts
_WORD = re.compile(f"(?:splines::)?{_LETTER}+")
_TOKEN = re.compile(
    rf"{_QUOTED}|{_NUMBER.pattern}(?!{_LETTER})|{_WORD.pattern}|%(?:\w*|/)%|\*\*|//|[<>=!]=|\S",
    re.DOTALL,
)

# How tightly each operator binds, as in R's ?Syntax. Python's % and // bind as * does.
_PREFIX = {"!": 3, "-": 8, "+": 8}
_INFIX = {
    "|": 1, "&": 2, "==": 4, "!=": 4, "<": 4, ">": 4, "<=": 4, ">=": 4, "+": 5, "-": 5,
    "*": 6, "/": 6, "%": 6, "//": 6, "%%": 7, "%/%": 7, "%in%": 7, "^": 9,
}  # fmt: skip
_FROM_PYTHON = {"%": "%%", "//": "%/%"}
_BRACKETS = {"(": (")", "("), "{": ("}", "I"), "[": ("]", "c")}  # the closer, and the call made


class Dialect(NamedTuple):
    """The words that are no columns, and the calls that are other names for R's."""

    constants: Mapping[str, float | bool] = CONSTANTS
    calls: Mapping[str, Callable[[Call], Expression]] = {}


_R = Dialect()


def parse_expression(text: str, vocabulary: Dialect = _R) -> Expression:
    parser = _Parser(text, vocabulary)
    expression = parser.expression(binding=0, depth=0)
    parser.expect("")
    # A long chain such as `a + b + ...` makes a tall tree without any recursion in parsing.
    level, height = [expression], 0
    while level := [child for node in level for child in children(node)]:
        check_depth(height := height + 1)
    return expression


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ValueError(f"The formula is nested too deep; the limit is {MAX_DEPTH} levels.")


def masked(text: str) -> str:
    """With `_` for each character that R reads as part of a name or a call, and Python not."""
    foreign = rf"{_QUOTED}|[^\s\x00-\x7f]|splines::|(?<=\w)\s+(?=\()"
    return re.sub(foreign, lambda match: "_" * len(match[0]), text, flags=re.DOTALL)


def unreadable(text: str, problem: str) -> ValueError:
    return ValueError(
        f"Cannot read {quoted(text.strip())} in the formula: {problem} "
        "(put `backticks` around unusual column names)."
    )


def out_of_place(text: str, token: str) -> ValueError:
    if token == "[":
        return ValueError("A formula cannot index with [ ]; name the columns instead.")
    return unreadable(text, f"{quoted(token)} is out of place" if token else "it ends too soon")


class _Parser:
    """Precedence climbing over a stack of tokens, with "" for the end."""

    def __init__(self, text: str, vocabulary: Dialect) -> None:
        self.text, self.vocabulary = text, vocabulary
        matches = list(_TOKEN.finditer(text))
        if matches and matches[-1]["quote"] and not matches[-1]["closed"]:
            raise unreadable(text, "a quote is not closed")
        self.tokens = ["", "", *("^" if m[0] == "**" else m[0] for m in reversed(matches))]

    def expression(self, binding: int, depth: int) -> Expression:
        check_depth(depth)
        left = self.operand(depth + 1)
        while _INFIX.get(self.tokens[-1], 0) > binding:
            operator = self.tokens.pop()
            sides = left, self.expression(_INFIX[operator] - (operator == "^"), depth + 1)
            if operator in _FROM_PYTHON:
                left = Call(_FROM_PYTHON[operator], tuple(map(_kept_together, sides)))
            else:
                left = Call(operator, sides)
        return left

    def operand(self, depth: int) -> Expression:
        token = self.tokens.pop()
        if token in _PREFIX:
            return Call(token, (self.expression(_PREFIX[token], depth),))
        if token in _BRACKETS:
            closer, function = _BRACKETS[token]
            inner = self.call(function, closer, depth)
            if function != "c" and (inner.keywords or not inner.arguments):
                raise out_of_place(self.text, "=" if inner.keywords else closer)
            return Call("c", inner.arguments) if token == "(" and inner.arguments[1:] else inner
        if token.startswith(("`", '"', "'")):
            text = re.sub(r"\\(.)", r"\1", token[1:-1], flags=re.DOTALL)
            return Name(text) if token[0] == "`" else Constant(text)
        if _NUMBER.fullmatch(token):
            return Constant(float(token.removesuffix("L")))
        if not _WORD.fullmatch(token):
            raise out_of_place(self.text, token)
        constants, calls = self.vocabulary
        if self.tokens[-1] != "(":
            return Constant(constants[token]) if token in constants else Name(token)
        if (function := token.removeprefix("splines::")) not in calls:
            check_allowed(function)
        self.expect("(")
        call = self.call(function, ")", depth)
        return calls[function](call) if function in calls else call

    def call(self, function: str, closer: str, depth: int) -> Call:
        arguments: list[Expression] = []
        keywords: list[tuple[str, Expression]] = []
        while self.tokens[-1] != closer:
            if arguments or keywords:
                self.expect(",")
            if self.tokens[-2] == "=" and _WORD.fullmatch(self.tokens[-1]):
                keyword, _ = self.tokens.pop(), self.tokens.pop()
                keywords.append((keyword, self.expression(0, depth)))
            else:
                arguments.append(self.expression(0, depth))
        self.expect(closer)
        return Call(function, tuple(arguments), tuple(keywords))

    def expect(self, wanted: str) -> None:
        if (token := self.tokens.pop()) != wanted:
            raise out_of_place(self.text, token)


def _kept_together(side: Expression) -> Expression:
    """So that its text means the same beside R's %%, which binds more tightly than Python's %."""
    is_loose = isinstance(side, Call) and _INFIX.get(side.function) in (6, 7)
    return Call("(", (side,)) if is_loose else side
