"""From a formula to its response and terms, in R's order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from formulaic.parser.types import ASTNode, Token  # type: ignore[import-untyped]

from ..._core.messages import quoted, warn
from .expressions import Call, Expression, Name, names_in
from .parser import parse_right_side, split_sides
from .syntax import parse_expression, unescaped

MAX_TERMS = 200_000

Term: TypeAlias = tuple[int, ...]  # the predictors that are multiplied, by rising position
_TermSet: TypeAlias = dict[Term, None]  # a set that keeps its order


@dataclass(frozen=True)
class Terms:
    response: Expression | None
    predictors: tuple[Expression, ...]
    terms: tuple[Term, ...]
    spelled_out: tuple[str, ...] = ()  # the columns named in the formula, removed ones included

    @classmethod
    def of_columns(cls, names: Sequence[str]) -> "Terms":
        return cls(None, tuple(map(Name, names)), tuple((i,) for i in range(len(names))))

    @property
    def variables(self) -> tuple[str, ...]:
        """The columns that the predictors read."""
        return tuple(dict.fromkeys(n for predictor in self.predictors for n in names_in(predictor)))

    @property
    def are_plain_columns(self) -> bool:
        is_sum = self.terms == tuple((i,) for i in range(len(self.predictors)))
        return is_sum and all(isinstance(predictor, Name) for predictor in self.predictors)


def read_formula(formula: str, columns: Sequence[str]) -> Terms:
    left, right = split_sides(formula)
    response = parse_expression(left) if left.strip() else None
    in_response = list(dict.fromkeys(names_in(response))) if response else []
    if response and not in_response:
        raise ValueError(
            f"The response {quoted(left.strip())} must name a column; put `backticks` around a "
            "name that is a number."
        )
    algebra = _Algebra([name for name in columns if name not in in_response])
    terms = sorted(algebra.expand(parse_right_side(right)), key=len)
    predictors = list(algebra.positions)
    if len(in_response) == 1 and in_response[0] in algebra.spelled_out:
        terms = _without_response(terms, predictors, in_response[0])
    used = sorted({position for term in terms for position in term})
    renumbered = {old: new for new, old in enumerate(used)}
    return Terms(
        response,
        tuple(predictors[position] for position in used),
        tuple(tuple(renumbered[position] for position in term) for term in terms),
        (*in_response, *algebra.spelled_out),
    )


def _without_response(terms: list[Term], predictors: list[Expression], name: str) -> list[Term]:
    leaks = {i for i, predictor in enumerate(predictors) if name in names_in(predictor)}
    kept = [term for term in terms if leaks.isdisjoint(term)]
    if len(kept) < len(terms):
        warn(
            f"The response {quoted(name)} is also on the right of the formula; it is dropped there."
        )
    return kept


class _Algebra:
    """Expands the operators. formulaic's own expansion has another order and no size limit."""

    def __init__(self, dot: Sequence[str]) -> None:
        self.dot = dot
        self.positions: dict[Expression, int] = {}  # in order of first mention, as in R
        self.spelled_out: dict[str, None] = {}
        self.allowance = MAX_TERMS + len(dot)

    def expand(self, tree: Token | ASTNode[Any]) -> _TermSet:
        # A long sum leans left, so walk that side in a loop and recurse only to the right.
        steps = []
        while isinstance(tree, ASTNode) and tree.operator.arity == 2:
            symbol, (tree, right) = tree.operator.symbol, tree.args
            steps.append((symbol, right))
        terms = self.operand(tree)
        for symbol, right in reversed(steps):
            if symbol == "^":
                terms = self.power(terms, _exponent(right))
            else:
                terms = self.combine(symbol, terms, self.expand(right))
        return terms

    def operand(self, tree: Token | ASTNode[Any]) -> _TermSet:
        if isinstance(tree, ASTNode):
            (argument,) = tree.args
            terms = self.expand(argument)
            return terms if tree.operator.symbol == "unary +" else {}
        if tree.kind is Token.Kind.VALUE and tree.token in ("0", "1"):
            return {}  # the intercept, which an SVM's matrix never has
        if tree.kind is Token.Kind.VALUE and tree.token == ".":
            self.spend(len(self.dot))
            return self.main_effects(map(Name, self.dot))
        predictor = _predictor(tree)
        self.spelled_out.update(dict.fromkeys(names_in(predictor)))
        return self.main_effects([predictor])

    def main_effects(self, predictors: Iterable[Expression]) -> _TermSet:
        return {(self.positions.setdefault(p, len(self.positions)),): None for p in predictors}

    def combine(self, symbol: str, left: _TermSet, right: _TermSet) -> _TermSet:
        if symbol == "+":
            left.update(right)
        elif symbol == "-":
            for term in right:
                left.pop(term, None)
        elif symbol == ":":
            return self.products(left, right)
        elif symbol == "*":
            return left | right | self.products(left, right)
        elif symbol == "/":
            return left | self.products(_whole(left), right)
        else:
            return self.products(left, _whole(right))  # %in%
        return left

    def power(self, terms: _TermSet, exponent: int) -> _TermSet:
        result = terms
        for _ in range(exponent - 1):
            result, previous = self.products(terms, result), result
            if list(result) == list(previous):
                break
        return result

    def products(self, left: _TermSet, right: _TermSet) -> _TermSet:
        self.spend(max(len(left) * len(right), len(left), 1))
        return {tuple(sorted({*a, *b})): None for a in left for b in right}

    def spend(self, n_terms: int) -> None:
        self.allowance -= n_terms
        if self.allowance < 0:
            raise ValueError(
                f"The formula expands to too many terms; the limit is {MAX_TERMS:,}, repeats "
                "included (a polynomial or radial kernel has the interactions built in)."
            )


def _whole(terms: _TermSet) -> _TermSet:
    return {tuple(sorted({position for term in terms for position in term})): None}


def _predictor(token: Token) -> Expression:
    if token.kind is Token.Kind.NAME:
        return Name(unescaped(token.token))
    if token.kind is Token.Kind.PYTHON:
        call = parse_expression(token.token)
        if isinstance(call, Call) and not call.is_operator:
            return call
    raise ValueError(
        f"{quoted(token.token)} is not a term; put arithmetic inside I(), and `backticks` around "
        "unusual column names."
    )


def _exponent(tree: Token | ASTNode[Any]) -> int:
    text = tree.token if isinstance(tree, Token) and tree.kind is Token.Kind.VALUE else ""
    if not (text.isdecimal() and len(text) < 10 and int(text) > 0):
        raise ValueError("The power after '^' must be a positive whole number, as in (a + b)^2.")
    return int(text)
