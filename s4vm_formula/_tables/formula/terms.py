"""From a formula to its response and terms, in R's order."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from ..._base.messages import quoted, warn
from .expressions import Call, Expression, Name, calls_in, names_in
from .functions import FACTOR_MAKERS, GUESS, MISPLACED_GUESS, MISPLACED_TEXT, TEXT
from .spellings import vocabulary
from .syntax import masked, parse_expression

MAX_LENGTH = 200_000

_COMPARE = {"==", "!=", "<", ">", "<=", ">="}

Term: TypeAlias = tuple[int, ...]  # the predictors that are multiplied, by rising position


@dataclass(frozen=True)
class Terms:
    response: Expression | None
    predictors: tuple[Expression, ...]
    terms: tuple[Term, ...]
    spelled_out: tuple[str, ...] = ()  # the columns named in the formula, removed ones included
    guesses: tuple[str, ...] = ()  # the columns within `guess()`, which are in no term

    @classmethod
    def of_columns(cls, names: Sequence[str]) -> "Terms":
        return cls(None, tuple(map(Name, names)), tuple((i,) for i in range(len(names))))

    @property
    def variables(self) -> tuple[str, ...]:
        """The columns that the predictors read."""
        return tuple(dict.fromkeys(n for predictor in self.predictors for n in names_in(predictor)))

    @property
    def expressions(self) -> tuple[Expression, ...]:
        """Any response, and the predictors."""
        return (self.response, *self.predictors) if self.response else self.predictors

    @property
    def under_dot(self) -> tuple[str, ...]:
        """The columns that are predictors though the formula does not name them."""
        named = set(self.spelled_out)
        return tuple(name for name in self.variables if name not in named)

    @property
    def texts(self) -> tuple[str, ...]:
        """The columns within `text()`."""
        return tuple(name for name in map(text_in, self.predictors) if name is not None)

    def with_texts(self, names: Collection[str]) -> "Terms":
        """With `text(a)` in place of each bare `a` among `names`."""
        if not names:
            return self
        rewritten = [
            Call(TEXT, (p,)) if isinstance(p, Name) and p.name in names else p
            for p in self.predictors
        ]
        positions = {p: position for position, p in enumerate(dict.fromkeys(rewritten))}
        terms = (tuple(sorted({positions[rewritten[i]] for i in term})) for term in self.terms)
        return replace(self, predictors=tuple(positions), terms=tuple(dict.fromkeys(terms)))

    def within(self, variables: Collection[str]) -> "Terms":
        """The terms that read no other column."""
        known = set(variables)
        kept = (i for i, p in enumerate(self.predictors) if known.issuperset(names_in(p)))
        positions = {old: new for new, old in enumerate(kept)}
        terms = (term for term in self.terms if all(i in positions for i in term))
        return replace(
            self,
            predictors=tuple(self.predictors[i] for i in positions),
            terms=tuple(tuple(positions[i] for i in term) for term in terms),
        )

    def check_texts(self) -> None:
        """A text is a whole term, and the only use of its column."""
        texts = set(self.texts)
        for term in self.terms if texts else ():
            predictors = [self.predictors[i] for i in term]
            used = [name for p in predictors for name in names_in(p) if name in texts]
            if used and (len(term) > 1 or text_in(predictors[0]) is None):
                label = ":".join(map(str, predictors))
                raise ValueError(
                    f"Column {quoted(used[0])} is read as text, so it must be a term of its own "
                    f"and in no other, but the formula has {quoted(label)}."
                )

    @property
    def are_plain_columns(self) -> bool:
        is_sum = self.terms == tuple((i,) for i in range(len(self.predictors)))
        return is_sum and all(isinstance(predictor, Name) for predictor in self.predictors)


def text_in(expression: Expression) -> str | None:
    """The column's name if the expression is `text(name)`."""
    return _column_in(expression, TEXT)


def _column_in(expression: Expression, mark: str) -> str | None:
    match expression:
        case Call(function, (Name(name),), ()) if function == mark:
            return name
    return None


def within_factor(expression: Expression) -> Expression:
    """`a` for `factor(a)`, and any other expression as it is."""
    if isinstance(expression, Call) and expression.function in FACTOR_MAKERS:
        return expression.arguments[0] if expression.arguments else expression
    return expression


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
    terms, guesses = _apart_from_guesses(terms, predictors)
    used = sorted({position for term in terms for position in term})
    renumbered = {old: new for new, old in enumerate(used)}
    found = Terms(
        response,
        tuple(predictors[position] for position in used),
        tuple(tuple(renumbered[position] for position in term) for term in terms),
        (*in_response, *parser.spelled_out),
        guesses,
    )
    for expression in found.expressions:
        _check_comparisons(expression)
        _check_text_calls(expression, is_predictor=expression is not response)
    return found.with_texts(found.texts)  # so that `. + text(a)` has `a` once


def _apart_from_guesses(
    terms: list[Term], predictors: list[Expression]
) -> tuple[list[Term], tuple[str, ...]]:
    """The terms that read no column of guesses, and those columns. `. + guess(a)` has `a` once."""
    marked = [_column_in(predictors[term[0]], GUESS) if len(term) == 1 else None for term in terms]
    guesses = tuple(name for name in marked if name is not None)
    kept = []
    for term in (term for term, name in zip(terms, marked, strict=True) if name is None):
        factors = [predictors[i] for i in term]
        if any(call.function == GUESS for factor in factors for call in calls_in(factor)):
            label = ":".join(map(str, factors))
            raise ValueError(f"Cannot work out {quoted(label)}: {MISPLACED_GUESS}.")
        if not any(isinstance(factor, Name) and factor.name in guesses for factor in factors):
            kept.append(term)
    return kept, guesses


def _check_text_calls(expression: Expression, is_predictor: bool) -> None:
    has_text = any(call.function == TEXT for call in calls_in(expression))
    if has_text and not (is_predictor and text_in(expression) is not None):
        raise ValueError(f"Cannot work out {quoted(str(expression))}: {MISPLACED_TEXT}.")


def _check_comparisons(expression: Expression) -> None:
    """Python reads `2 < k < 6` as two comparisons, and R refuses it."""
    for call in calls_in(expression):
        match call:
            case Call(outer, (Call(inner, (_, middle)) as first, last)) if {
                outer,
                inner,
            } <= _COMPARE:
                both = f"({first}) & ({middle} {outer} {last})"
                raise ValueError(
                    f"Comparisons cannot be chained: write {both} for {call}, or else "
                    f"({first}) {outer} {last}."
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
