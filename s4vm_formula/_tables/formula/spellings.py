"""formulaic's ways of writing a formula, turned into R's. Only R's are kept, saved and sent."""

import ast
import math
import sys
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..._base.messages import quoted
from ..input.columns import Column
from .evaluation import Lookup, value_of
from .expressions import Call, Constant, Expression, Name, backticked, calls_in
from .syntax import CONSTANTS, Dialect, masked

_CONSTANTS = {"True": True, "False": False, "np.nan": math.nan, "np.pi": math.pi, "np.e": math.e}
_SAME_IN_NUMPY = (
    *("abs", "cos", "exp", "expm1", "floor", "log", "log10", "log1p", "log2", "round", "sign"),
    *("sin", "sqrt", "tan", "tanh"),
)
_NUMPY = {name: name for name in _SAME_IN_NUMPY} | {
    "absolute": "abs", "fabs": "abs", "around": "round", "rint": "round", "ceil": "ceiling",
    "trunc": "as.integer", "maximum": "pmax", "minimum": "pmin", "where": "ifelse",
    "isnan": "is.na",
}  # fmt: skip
_KEYWORDS = {"decimals": "digits", "include_intercept": "intercept"}


def vocabulary(columns: Collection[str]) -> Dialect:
    """A column named `True` stays a column."""
    constants = {word: value for word, value in _CONSTANTS.items() if word not in columns}
    return Dialect(constants | CONSTANTS, _CALLS)


def _renamed(function: str, call: Call) -> Call:
    always = ("extrapolation", Constant("extend"))
    keywords = [(_KEYWORDS.get(k, k), value) for k, value in call.keywords if (k, value) != always]
    return Call(function, call.arguments, tuple(keywords))


def _categorical(call: Call) -> Call:
    if len(call.arguments) != 1 or any(key != "levels" for key, _ in call.keywords):
        raise ValueError("C() takes a column and `levels=`; the contrasts are always R's defaults.")
    return replace(call, function="factor")


def _column(call: Call) -> Expression:
    match call:
        case Call(arguments=(Constant(str(name)),), keywords=()):
            return Name(name)
    raise ValueError('Q() takes the name of one column, as in Q("a b").')


def _centered(call: Call) -> Call:
    if len(call.arguments) != 1 or call.keywords:
        raise ValueError("center() takes one column.")
    return Call("scale", call.arguments, (("scale", Constant(False)),))


_CALLS: dict[str, Callable[[Call], Expression]] = {
    **{
        f"{np}.{name}": partial(_renamed, r) for np in ("np", "numpy") for name, r in _NUMPY.items()
    },
    **{spline: partial(_renamed, spline) for spline in ("bs", "cr")},
    **{"C": _categorical, "Q": _column, "center": _centered},
}


class PythonFormula(str):
    """The text of a `formulaic.Formula`, whose author expects Python's meaning of each operator."""


def from_formulaic(formula: Any) -> Any:
    """A `formulaic.Formula` as text, and anything else as it is."""
    formulaic = sys.modules.get("formulaic")  # whoever has a Formula has imported it
    if formulaic is None or not isinstance(formula, formulaic.Formula):
        return formula
    left, right = getattr(formula, "lhs", None), getattr(formula, "rhs", formula)
    sides = [right] if left is None else [left, right]
    is_simple = all(isinstance(side, formulaic.formula.SimpleFormula) for side in sides)
    if not is_simple or (left is not None and [term.degree for term in left] != [1]):
        raise ValueError("A formulaic.Formula must have one response at most, and no parts.")
    return PythonFormula(f"{_sum(left or ())} ~ {_sum(right) or 1}".strip())


def check_python_operators(expression: Expression, lookup: Lookup) -> None:
    """Refuse an operator to which, on these columns, Python and R give different values."""
    for call in calls_in(expression):
        if call.function not in ("+", "-", "&", "|"):
            continue
        try:
            sides = [value_of(side, lookup) for side in call.arguments]
        except (ValueError, TypeError):  # the design will name the fault
            continue
        if difference := _difference(call.function, sides):
            raise ValueError(
                f"In a formulaic.Formula, {quoted(str(call))} is Python, {difference}."
            )


def _difference(operator: str, sides: list[Any]) -> str | None:
    if not all(isinstance(side, Column) and side.is_numeric for side in sides):
        return None
    are_truths = all(side.kind == "logical" for side in sides)
    if are_truths and (operator, len(sides)) == ("+", 2):
        return 'where + on truth values is "or". Write | for that, or 1 * (...) on a side to count'
    if are_truths and (operator, len(sides)) == ("-", 1):
        return 'where - on a truth value is "not". Write == False for that, or -1 * to negate'
    are_bits = all(np.isin(side.values[~np.isnan(side.values)], (0, 1)).all() for side in sides)
    if operator in "&|" and not are_bits:
        return f"where {operator} on numbers works bit by bit. Work it out in a column of the data"
    return None


def _sum(terms: Any) -> str:
    products = ([text for text in map(_factor, term.factors) if text != "1"] for term in terms)
    return " + ".join(":".join(factors) for factors in products if factors)


def _factor(factor: Any) -> str:
    text: str = factor.expr
    if factor.eval_method.value != "python":
        return backticked(text) if factor.eval_method.value == "lookup" else text
    tree = ast.parse(masked(text), mode="eval").body
    if any(map(_reads_otherwise_in_r, ast.walk(tree))):
        raise ValueError(
            f"In a formulaic.Formula, {quoted(text)} is Python, where ^ is no power, and & and | "
            "bind before a comparison. Write ** for a power, and parentheses around a comparison."
        )
    return text if isinstance(tree, ast.Call) else f"{{{text}}}"


def _reads_otherwise_in_r(node: ast.AST) -> bool:
    sides = ast.iter_child_nodes(node) if isinstance(node, ast.Compare) else ()
    operators = [side.op for side in sides if isinstance(side, ast.BinOp)]
    return isinstance(node, ast.BitXor) or any(
        isinstance(op, ast.BitAnd | ast.BitOr) for op in operators
    )
