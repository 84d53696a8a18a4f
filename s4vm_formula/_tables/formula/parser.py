"""The right-hand side of a formula as a tree, from formulaic's parser with R's operators."""

import re
from collections.abc import Iterator, MutableMapping
from typing import Any

from formulaic.errors import FormulaicError  # type: ignore[import-untyped]
from formulaic.parser.algos.tokenize import tokenize  # type: ignore[import-untyped]
from formulaic.parser.types import ASTNode, FormulaParser, Operator, OperatorResolver, Token  # type: ignore[import-untyped]

from ..._core.messages import quoted
from .syntax import QUOTED, check_depth

MAX_LENGTH = 200_000

_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "in": 3, ":": 4, "^": 6}
_SIGN_PRECEDENCE = 5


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


def parse_right_side(text: str) -> Token | ASTNode[Any]:
    try:
        tree = _RParser(_ROperators()).get_ast(text)
    except FormulaicError as error:
        reason = str(error).splitlines()[0][:200].replace("context marker", "parenthesis")
        raise ValueError(f"Cannot read {quoted(text.strip())} in the formula: {reason}") from None
    if tree is None:
        raise ValueError("The formula needs predictors after '~'; '.' stands for all columns.")
    return tree


class _RParser(FormulaParser):  # type: ignore[misc]
    """Skips formulaic's clean-up of tokens, which reads calls as Python."""

    def get_tokens_from_formula(
        self, formula: str, *, context: MutableMapping[str, Any]
    ) -> Iterator[Token]:
        text = re.sub(rf"{QUOTED}|(?<=\w)\s+(?=\()", _protect, formula, flags=re.DOTALL)
        depth, follows_operand = 0, False
        for token in tokenize(text):
            if token.kind is Token.Kind.OPERATOR:
                yield from _operators(token.token, follows_operand)
                follows_operand = False
                continue
            follows_operand = token.kind is not Token.Kind.CONTEXT or token.token == ")"
            if token.kind is Token.Kind.CONTEXT:
                if token.token not in "()":
                    raise ValueError("A formula cannot index with [ ]; name the columns instead.")
                depth += 1 if token.token == "(" else -1
                check_depth(depth)
            yield token


def _operators(run: str, follows_operand: bool) -> Iterator[Token]:
    """Split operators that the tokenizer ran together, as in `a + -b`, and mark the signs."""
    for symbol in ["in"] if run == "in" else run.replace("**", "^"):
        if symbol not in _PRECEDENCE:
            raise ValueError(
                f"{quoted(run)} is not an operator between terms; put arithmetic inside I(), and "
                "`backticks` around unusual column names."
            )
        is_sign = symbol in "+-" and not follows_operand
        yield Token(f"unary {symbol}" if is_sign else symbol, kind=Token.Kind.OPERATOR)
        follows_operand = False


def _protect(match: re.Match[str]) -> str:
    """Join `log (a)`, and escape the brackets in strings, which the tokenizer would count."""
    text = match[0].strip()
    if text.startswith("`"):
        return text
    return re.sub(r"(\\.)|([][()`])", lambda m: m[1] or "\\" + m[2], text)


class _ROperators(OperatorResolver):  # type: ignore[misc]
    @property
    def operators(self) -> list[Operator]:
        infix = [
            Operator(s, arity=2, precedence=p, associativity="left", accepts_context=_is_shallow)
            for s, p in _PRECEDENCE.items()
        ]
        signs = [
            Operator(
                s,
                arity=1,
                precedence=_SIGN_PRECEDENCE,
                fixity="prefix",
                accepts_context=_is_shallow,
            )
            for s in ("unary +", "unary -")
        ]
        return infix + signs


def _is_shallow(pending: list[Any]) -> bool:
    check_depth(len(pending))
    return True
