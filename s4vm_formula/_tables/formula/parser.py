"""The right-hand side of a formula as terms, by formulaic's parser with R's operators.

Importing formulaic is slow, so this module is loaded when a formula is first read.
"""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

from formulaic.errors import FormulaicError
from formulaic.parser import DefaultOperatorResolver
from formulaic.parser.algos.tokenize import tokenize
from formulaic.parser.types import (
    Factor,
    FormulaParser,
    Operator,
    OperatorResolver,
    OrderedSet,
    Term,
    Token,
)

from ..._base.messages import quoted
from .expressions import Constant, Expression, Name, names_in
from .syntax import (
    CONSTANTS,
    Dialect,
    check_depth,
    masked,
    out_of_place,
    parse_expression,
    unreadable,
)

MAX_TERMS = 200_000
_LONG_TERM = 40  # each further predictor in a product counts as a term

_DEFAULT = DefaultOperatorResolver().operator_table
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "%in%": 3, ":": 4, "sign +": 5, "sign -": 5, "^": 6}

_TermSet: TypeAlias = Any  # an OrderedSet of Terms, whose factors are positions of predictors


class RParser(FormulaParser):  # type: ignore[misc]
    """Reads one formula. formulaic finds each name or call, and we read its inside."""

    def __init__(self, dot: Sequence[str], words: Dialect) -> None:
        super().__init__(_ROperators(MAX_TERMS + len(dot)))
        self.dot, self.words = dot, words
        self.positions: dict[Expression, int] = {}  # in order of first mention, as in R
        self.spelled_out: dict[str, None] = {}

    def expand(self, text: str) -> list[tuple[int, ...]]:
        try:
            tree = self.get_ast(text)
        except FormulaicError:
            raise unreadable(text, "its brackets or % signs do not pair up") from None
        if isinstance(tree, _Operand) and not isinstance(tree.meaning, Constant):
            return [(position,) for position in tree.meaning]  # so that a bare `.` is quick
        terms = _as_terms(tree.to_terms())
        return [tuple(sorted(int(factor.expr) for factor in term.factors)) for term in terms]

    def get_tokens_from_formula(self, formula: str, **_: Any) -> Iterator[Token]:
        """In place of formulaic's clean-up of tokens, which reads calls as Python."""
        depth, follows_operand = 0, False
        for text, is_operator in _pieces(formula):
            if is_operator and text not in _PRECEDENCE:
                raise ValueError(
                    f"{quoted(text)} is not an operator between terms; put arithmetic inside I(), "
                    "and `backticks` around unusual column names."
                )
            if text in ("+", "-") and not follows_operand:
                text = f"sign {text}"
            elif follows_operand != (is_operator or text == ")"):
                raise out_of_place(formula, text)
            follows_operand = not is_operator and text != "("
            check_depth(depth := depth + (text == "(") - (text == ")"))
            if is_operator or text in ("(", ")"):
                yield Token(text, kind="operator" if is_operator else "context")
            else:
                yield _Operand(text, self._meaning(text))
        if not follows_operand:
            raise out_of_place(formula, "")

    def _meaning(self, text: str) -> list[int] | Constant:
        predictors: list[Expression]
        if text == ".":
            self.operator_resolver.spend(len(self.dot))
            predictors = list(map(Name, self.dot))
        else:
            expression = Name(text) if text in CONSTANTS else parse_expression(text, self.words)
            if isinstance(expression, Constant):
                return expression
            self.spelled_out |= dict.fromkeys(names_in(expression))
            predictors = [expression]
        return [self.positions.setdefault(p, len(self.positions)) for p in predictors]


def _pieces(formula: str) -> Iterator[tuple[str, bool]]:
    """The text of each token, and whether it is an operator. Those run together are parted."""
    tokens = list(tokenize(masked(formula).replace("%%", "@@")))  # it skips an empty %...%
    edges = [0, *(token.source_start for token in tokens[1:]), len(formula)]
    for token, (start, end) in zip(tokens, itertools.pairwise(edges), strict=False):
        text = formula[start:end].strip()
        if token.kind is Token.Kind.OPERATOR:
            symbols = re.findall(r"%[^%]*%|[<>=!]=|\S", text.replace("**", "^"))
            yield from ((symbol, True) for symbol in symbols)
        else:
            yield text, False


class _Operand(Token):  # type: ignore[misc]
    def __init__(self, text: str, meaning: list[int] | Constant) -> None:
        super().__init__(text, kind="name")
        self.meaning = meaning

    def to_terms(self) -> _TermSet | Constant:
        if isinstance(self.meaning, Constant):
            return self.meaning
        return OrderedSet(Term([Factor(str(position))]) for position in self.meaning)


class _ROperator(Operator):  # type: ignore[misc]
    def __init__(self, symbol: str, apply: Callable[..., _TermSet]) -> None:
        form = (
            {"arity": 1, "fixity": "prefix"}
            if "sign" in symbol
            else {"arity": 2, "associativity": "left"}
        )
        super().__init__(symbol, precedence=_PRECEDENCE[symbol], structural=True, **form)
        self.to_terms = lambda *sides, context: apply(symbol, *sides)

    def accepts_context(self, pending: list[Any]) -> bool:
        check_depth(len(pending))
        return True


class _ROperators(OperatorResolver):  # type: ignore[misc]
    """formulaic's algebra within a limit, but for what it does otherwise than R, or slowly."""

    def __init__(self, allowance: int) -> None:
        self.allowance = allowance

    @property
    def operators(self) -> list[Operator]:
        return [_ROperator(symbol, self.apply) for symbol in _PRECEDENCE]

    def apply(self, symbol: str, left: _TermSet, right: _TermSet = ()) -> _TermSet:
        left, right = _as_terms(left), right if symbol == "^" else _as_terms(right)
        match symbol:
            case "*" | ":":
                longest = sum(max((len(t.factors) for t in s), default=0) for s in (left, right))
                self.spend(max(len(left), 1) * max(len(right), 1) * max(longest - _LONG_TERM, 1))
                return _DEFAULT[symbol][0].to_terms(left, right)
            case "/":
                return left | self.apply(":", self.whole(left), right)
            case "%in%":
                return self.apply(":", left, self.whole(right))
            case "^":
                return self.power(left, right)
            case "+":  # in place, as a copy at each step makes a long sum quadratic
                left.values.update(right.values)
            case "-":
                for term in right:
                    left.values.pop(term, None)
        return OrderedSet() if symbol == "sign -" else left

    def whole(self, terms: _TermSet) -> _TermSet:
        factors = [factor for term in terms for factor in term.factors]
        self.spend(len(factors) // _LONG_TERM)
        return OrderedSet([Term(factors)])

    def power(self, terms: _TermSet, exponent: _TermSet | Constant) -> _TermSet:
        power = exponent.value if isinstance(exponent, Constant) else None
        if not (isinstance(power, float) and power.is_integer() and 0 < power < 1e9):
            raise ValueError(
                "The power after '^' must be a positive whole number, as in (a + b)^2."
            )
        result = terms
        for _ in range(int(power) - 1):
            result, previous = self.apply(":", terms, result), result
            if list(result) == list(previous):
                break
        return result

    def spend(self, n_terms: int) -> None:
        self.allowance -= n_terms
        if self.allowance < 0:
            raise ValueError(
                f"The formula expands to too many terms; the limit is {MAX_TERMS:,}, repeats "
                "included (a polynomial or radial kernel has the interactions built in)."
            )


def _as_terms(operand: _TermSet | Constant) -> _TermSet:
    if not isinstance(operand, Constant):
        return operand
    if operand.value in (0, 1):
        return OrderedSet()  # the intercept, which an SVM's matrix never has
    raise ValueError(
        f"{quoted(str(operand))} is not a term; put arithmetic inside I(), and `backticks` around "
        "unusual column names."
    )
