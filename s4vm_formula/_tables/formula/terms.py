"""From a formula to its response and terms, in R's order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from ..._core.messages import quoted, warn
from .expressions import Call, Constant, Expression, Name, names_in
from .parser import DOT, parse_right_side, split_sides
from .syntax import checked_height, parse_expression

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


def columns_read(formula: str, columns: Sequence[str]) -> tuple[str, ...]:
    terms = read_formula(formula, columns, drop_response=False)
    return (*terms.variables, *(names_in(terms.response) if terms.response else ()))


def read_formula(formula: str, columns: Sequence[str], *, drop_response: bool = True) -> Terms:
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
    if drop_response and len(in_response) == 1 and in_response[0] in algebra.spelled_out:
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
    """Expands the operators between terms."""

    def __init__(self, dot: Sequence[str]) -> None:
        self.dot = dot
        self.positions: dict[Expression, int] = {}  # in order of first mention, as in R
        self.spelled_out: dict[str, None] = {}
        self.allowance = MAX_TERMS + len(dot)

    def expand(self, tree: Expression) -> _TermSet:
        # A long sum leans left, so walk that side in a loop and recurse only to the right.
        steps = []
        while isinstance(tree, Call) and tree.is_operator and len(tree.arguments) == 2:
            symbol, (tree, right) = tree.function, tree.arguments
            steps.append((symbol, right))
        terms = self.operand(tree)
        for symbol, right in reversed(steps):
            if symbol == "^":
                terms = self.power(terms, _exponent(right))
            else:
                terms = self.combine(symbol, terms, self.expand(right))
        return terms

    def operand(self, tree: Expression) -> _TermSet:
        if isinstance(tree, Call) and tree.is_operator:
            terms = self.expand(tree.arguments[0])
            return {} if tree.function == "-" else terms
        if tree is DOT:
            self.spend(len(self.dot))
            return self.main_effects(map(Name, self.dot))
        if isinstance(tree, Constant):
            if tree.value in (0, 1):
                return {}  # the intercept, which an SVM's matrix never has
            raise ValueError(
                f"{quoted(str(tree))} is not a term; put arithmetic inside I(), and `backticks` "
                "around unusual column names."
            )
        self.spelled_out.update(dict.fromkeys(names_in(checked_height(tree))))
        return self.main_effects([tree])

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


def _exponent(tree: Expression) -> int:
    while isinstance(tree, Call) and tree.function == "(":
        tree = tree.arguments[0]
    power = tree.value if isinstance(tree, Constant) else None
    if not (isinstance(power, float) and power.is_integer() and 0 < power < 1e9):
        raise ValueError("The power after '^' must be a positive whole number, as in (a + b)^2.")
    return int(power)
