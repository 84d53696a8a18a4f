"""A parser for the R expressions inside terms, which formulaic would hand to Python."""

import math
import re

from ..._core.messages import quoted
from .expressions import Call, Constant, Expression, Name, children
from .functions import check_allowed

MAX_DEPTH = 100
QUOTED = r"""`(?:[^`\\]|\\.)*`|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""

_NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?")
_WORD = re.compile(r"[\w.]+")
_TOKEN = re.compile(
    rf"{QUOTED}|{_NUMBER.pattern}|{_WORD.pattern}|%in%|%/%|%%|\*\*|[<>=!]=|\S", re.DOTALL
)
_CONSTANTS = {"TRUE": True, "FALSE": False, "NA": math.nan, "Inf": math.inf}

# How tightly each operator binds, as in R's ?Syntax.
_PREFIX = {"!": 3, "-": 8, "+": 8}
_INFIX = {
    "|": 1, "&": 2, "==": 4, "!=": 4, "<": 4, ">": 4, "<=": 4, ">=": 4,
    "+": 5, "-": 5, "*": 6, "/": 6, "%%": 7, "%/%": 7, "%in%": 7, "^": 9,
}  # fmt: skip


def parse_expression(text: str) -> Expression:
    parser = _Parser(text)
    expression = parser.expression(binding=0, depth=0)
    parser.expect("")
    _check_height(expression)
    return expression


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ValueError(f"The formula is nested too deep; the limit is {MAX_DEPTH} levels.")


def unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL)


def _check_height(expression: Expression) -> None:
    """A long chain such as `a + b + ...` makes a tall tree without any recursion in parsing."""
    level, height = [expression], 0
    while level := [child for node in level for child in children(node)]:
        height += 1
        check_depth(height)


class _Parser:
    """Precedence climbing over a stack of tokens, with "" for the end."""

    def __init__(self, text: str) -> None:
        self.text = text
        tokens = ["^" if token == "**" else token for token in _TOKEN.findall(text)]
        self.tokens: list[str] = ["", "", *reversed(tokens)]

    def expression(self, binding: int, depth: int) -> Expression:
        check_depth(depth)
        left = self.operand(depth + 1)
        while _INFIX.get(self.tokens[-1], 0) > binding:
            operator = self.tokens.pop()
            groups_rightward = operator == "^"
            right = self.expression(_INFIX[operator] - groups_rightward, depth + 1)
            left = Call(operator, (left, right))
        return left

    def operand(self, depth: int) -> Expression:
        token = self.tokens.pop()
        if token in _PREFIX:
            return Call(token, (self.expression(_PREFIX[token], depth),))
        if token == "(":
            inner = self.expression(0, depth)
            self.expect(")")
            return Call("(", (inner,))
        if len(token) > 1 and token[0] in "`\"'":
            return (Name if token[0] == "`" else Constant)(unescaped(token[1:-1]))
        if _NUMBER.fullmatch(token):
            return Constant(float(token.removesuffix("L")))
        if not _WORD.fullmatch(token):
            raise self.unexpected(token)
        if self.tokens[-1] == "(":
            return self.call(token, depth)
        return Constant(_CONSTANTS[token]) if token in _CONSTANTS else Name(token)

    def call(self, function: str, depth: int) -> Call:
        check_allowed(function)
        self.expect("(")
        arguments: list[Expression] = []
        keywords: list[tuple[str, Expression]] = []
        while self.tokens[-1] != ")":
            if arguments or keywords:
                self.expect(",")
            if self.tokens[-2] == "=" and _WORD.fullmatch(self.tokens[-1]):
                keyword, _ = self.tokens.pop(), self.tokens.pop()
                keywords.append((keyword, self.expression(0, depth)))
            else:
                arguments.append(self.expression(0, depth))
        self.expect(")")
        return Call(function, tuple(arguments), tuple(keywords))

    def expect(self, wanted: str) -> None:
        if (token := self.tokens.pop()) != wanted:
            raise self.unexpected(token)

    def unexpected(self, token: str) -> ValueError:
        problem = f"{quoted(token)} is out of place" if token else "it ends too soon"
        return ValueError(
            f"Cannot read {quoted(self.text.strip())} in the formula: {problem} "
            "(put `backticks` around unusual column names)."
        )
