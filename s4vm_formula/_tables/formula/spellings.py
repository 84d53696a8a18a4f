"""formulaic's ways of writing a formula, turned into R's. Only R's are kept, saved and sent."""

import ast
import math
import sys
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any

from ..._core.messages import quoted
from .expressions import Call, Constant, Expression, Name, backticked
from .syntax import CONSTANTS, Vocabulary, masked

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


def vocabulary(columns: Collection[str]) -> Vocabulary:
    """A column named `True` stays a column."""
    constants = {word: value for word, value in _CONSTANTS.items() if word not in columns}
    return Vocabulary(constants | CONSTANTS, _CALLS)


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
    **{f"{np}.{own}": partial(_renamed, r) for np in ("np", "numpy") for own, r in _NUMPY.items()},
    **{spline: partial(_renamed, spline) for spline in ("bs", "cr")},
    **{"C": _categorical, "Q": _column, "center": _centered},
}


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
    return f"{_sum(left or ())} ~ {_sum(right) or 1}".strip()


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
