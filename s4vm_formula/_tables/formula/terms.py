"""From a formula to its response and terms, in R's order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from ..._core.messages import quoted, warn
from .expressions import Expression, Name, names_in
from .spellings import vocabulary
from .syntax import masked, parse_expression

MAX_LENGTH = 200_000

Term: TypeAlias = tuple[int, ...]  # the predictors that are multiplied, by rising position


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
    from .parser import RParser

    (left, right), words = _sides(formula), vocabulary(columns)
    response = parse_expression(left, words) if left.strip() else None
    in_response = list(dict.fromkeys(names_in(response))) if response else []
    if response and not in_response:
        raise ValueError(
            f"The response {quoted(left.strip())} must name a column; put `backticks` around a "
            "name that is a number."
        )
    parser = RParser([name for name in columns if name not in in_response], words)
    terms, predictors = sorted(parser.expand(right), key=len), list(parser.positions)
    if len(in_response) == 1 and in_response[0] in parser.spelled_out:
        terms = _without_response(terms, predictors, in_response[0])
    used = sorted({position for term in terms for position in term})
    renumbered = {old: new for new, old in enumerate(used)}
    return Terms(
        response,
        tuple(predictors[position] for position in used),
        tuple(tuple(renumbered[position] for position in term) for term in terms),
        (*in_response, *parser.spelled_out),
    )


def _sides(formula: str) -> tuple[str, str]:
    if len(formula) > MAX_LENGTH:
        raise ValueError(
            f"The formula is too long; the limit is {MAX_LENGTH:,} characters ('.' stands for "
            "all other columns)."
        )
    left, *others = masked(formula).split("~")
    if len(others) != 1:
        raise ValueError(f"A formula must have one '~', as in 'y ~ .', but got {quoted(formula)}.")
    if not others[0].strip():
        raise ValueError("The formula needs predictors after '~'; '.' stands for all columns.")
    return formula[: len(left)], formula[len(left) + 1 :]


def _without_response(terms: list[Term], predictors: list[Expression], name: str) -> list[Term]:
    leaks = {i for i, predictor in enumerate(predictors) if name in names_in(predictor)}
    kept = [term for term in terms if leaks.isdisjoint(term)]
    if len(kept) < len(terms):
        warn(
            f"The response {quoted(name)} is also on the right of the formula; it is dropped there."
        )
    return kept
