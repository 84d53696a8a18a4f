"""A parser for R's expressions: the arithmetic inside calls, and the terms around them."""

import math
import re
from typing import NamedTuple

from ..._core.messages import quoted
from .expressions import Call, Constant, Expression, Name, children
from .functions import check_allowed

MAX_DEPTH = 100
QUOTED = r"""`(?:[^`\\]|\\.)*`|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""

_NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?")
_LETTER = r"(?:[\w.]|[^\s\x00-\x7f])"  # \w lacks the combining marks of many scripts
_WORD = re.compile(f"{_LETTER}+")
_TOKEN = re.compile(
    rf"{QUOTED}|{_NUMBER.pattern}(?!{_LETTER})|{_WORD.pattern}|%in%|%/%|%%|\*\*|[<>=!]=|\S",
    re.DOTALL,
)


class Grammar(NamedTuple):
    """How tightly each operator binds, as in R's ?Syntax, and the words that are not names."""

    prefix: dict[str, int]
    infix: dict[str, int]
    words: dict[str, Expression]
    rightward: tuple[str, ...]


_CONSTANTS = {"TRUE": True, "FALSE": False, "NA": math.nan, "Inf": math.inf}
_ARITHMETIC = Grammar(
    prefix={"!": 3, "-": 8, "+": 8},
    infix={
        "|": 1, "&": 2, "==": 4, "!=": 4, "<": 4, ">": 4, "<=": 4, ">=": 4,
        "+": 5, "-": 5, "*": 6, "/": 6, "%%": 7, "%/%": 7, "%in%": 7, "^": 9,
    },
    words={word: Constant(value) for word, value in _CONSTANTS.items()},
    rightward=("^",),
)  # fmt: skip


def parse_expression(text: str) -> Expression:
    return checked_height(Parser(text).whole(_ARITHMETIC))


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ValueError(f"The formula is nested too deep; the limit is {MAX_DEPTH} levels.")


def unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL)


def checked_height(expression: Expression) -> Expression:
    """A long chain such as `a + b + ...` makes a tall tree without any recursion in parsing."""
    level, height = [expression], 0
    while level := [child for node in level for child in children(node)]:
        height += 1
        check_depth(height)
    return expression


class Parser:
    """Precedence climbing over a stack of tokens, with "" for the end."""

    def __init__(self, text: str) -> None:
        self.text = text
        tokens = ["^" if token == "**" else token for token in _TOKEN.findall(text)]
        self.tokens: list[str] = ["", "", *reversed(tokens)]

    def whole(self, grammar: Grammar) -> Expression:
        expression = self.expression(grammar, binding=0, depth=0)
        self.expect("")
        return expression

    def expression(self, grammar: Grammar, binding: int, depth: int) -> Expression:
        check_depth(depth)
        left = self.operand(grammar, depth + 1)
        while grammar.infix.get(self.tokens[-1], 0) > binding:
            operator = self.tokens.pop()
            tightness = grammar.infix[operator] - (operator in grammar.rightward)
            left = Call(operator, (left, self.expression(grammar, tightness, depth + 1)))
        if (operator := self.tokens[-1]) in _ARITHMETIC.infix and operator not in grammar.infix:
            raise ValueError(
                f"{quoted(operator)} is not an operator between terms; put arithmetic inside I(), "
                "and `backticks` around unusual column names."
            )
        return left

    def operand(self, grammar: Grammar, depth: int) -> Expression:
        token = self.tokens.pop()
        if token in grammar.prefix:
            return Call(token, (self.expression(grammar, grammar.prefix[token], depth),))
        if token == "(":
            inner = self.expression(grammar, 0, depth)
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
        return grammar.words.get(token, Name(token))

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
                keywords.append((keyword, self.expression(_ARITHMETIC, 0, depth)))
            else:
                arguments.append(self.expression(_ARITHMETIC, 0, depth))
        self.expect(")")
        return Call(function, tuple(arguments), tuple(keywords))

    def expect(self, wanted: str) -> None:
        if (token := self.tokens.pop()) != wanted:
            raise self.unexpected(token)

    def unexpected(self, token: str) -> ValueError:
        if token == "[":
            return ValueError("A formula cannot index with [ ]; name the columns instead.")
        problem = f"{quoted(token)} is out of place" if token else "it ends too soon"
        return ValueError(
            f"Cannot read {quoted(self.text.strip())} in the formula: {problem} "
            "(put `backticks` around unusual column names)."
        )
