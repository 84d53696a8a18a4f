"""Working out an expression on columns, by walking its tree."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from ..._base.messages import quoted
from ..input.columns import Column, logical
from .expressions import Call, Constant, Expression, Name
from .functions import FUNCTIONS, OPERATORS
from .transforms import Learned

Lookup: TypeAlias = Callable[[str], Column]

# The only places where something other than one column may stand.
_TAKES_A_LIST = {
    *("levels", "table", "coefs", "alpha", "norm2"),
    *("knots", "Boundary_knots", "constraints"),
}


def evaluate(expression: Expression, lookup: Lookup, n_rows: int) -> tuple[Column, Expression]:
    """The expression's column, and the expression with all that it learned written in."""
    if isinstance(expression, Name):
        return lookup(expression.name), expression
    with np.errstate(all="ignore"):  # as in R, log(-1) is missing; infinity is refused later
        column, fitted = _evaluate(expression, lookup)
    if not isinstance(column, Column) or column.values.shape[:1] != (n_rows,):
        raise ValueError(f"{quoted(str(expression))} must give one value for each row.")
    return column, fitted


def value_of(expression: Expression, lookup: Lookup) -> Any:
    """What a part of an expression comes to: a column, a constant, or a list of them."""
    with np.errstate(all="ignore"):
        return _evaluate(expression, lookup)[0]


def _evaluate(expression: Expression, lookup: Lookup) -> tuple[Any, Expression]:
    if isinstance(expression, Name):
        return lookup(expression.name), expression
    if isinstance(expression, Constant):
        return _constant(expression.value), expression
    arguments = [_evaluate(argument, lookup) for argument in expression.arguments]
    keywords = [(key, _evaluate(argument, lookup)) for key, argument in expression.keywords]
    try:
        result = _apply(expression, [v for v, _ in arguments], {k: v for k, (v, _) in keywords})
    except ValueError as error:
        raise ValueError(
            f"Cannot work out {quoted(str(expression))}: {str(error).rstrip('.')}."
        ) from None
    fitted = replace(
        expression,
        arguments=tuple(node for _, node in arguments),
        keywords=tuple((key, node) for key, (_, node) in keywords),
    )
    if not isinstance(result, Learned):
        return result, fitted
    x = dict(fitted.keywords).get("x") or fitted.arguments[0]
    return result.column, Call(fitted.function, (x,), tuple(result.keywords.items()))


def _constant(value: float | bool | str) -> Column:
    if isinstance(value, str):
        return Column(np.array(0.0), "text", (value,))
    return logical(value) if isinstance(value, bool) else Column(np.array(value))


def _apply(call: Call, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    function = (OPERATORS if call.is_operator else FUNCTIONS)[call.function]
    keywords = {key.replace(".", "_"): value for key, value in keywords.items()}
    if len(keywords) < len(call.keywords):
        raise ValueError("an argument is given twice")
    try:
        bound = inspect.signature(function).bind(*arguments, **keywords)
    except TypeError as error:
        raise ValueError(str(error)) from None
    for parameter, given in bound.arguments.items():
        is_variadic = bound.signature.parameters[parameter].kind is inspect.Parameter.VAR_POSITIONAL
        for value in given if is_variadic else (given,):
            _check_argument(value, parameter)
    return function(*arguments, **keywords)


def _check_argument(value: Any, parameter: str) -> None:
    if isinstance(value, Column):
        if value.values.ndim > 1:
            raise ValueError(
                "what gives several columns, such as poly(), cannot stand inside a call"
            )
    elif parameter not in _TAKES_A_LIST or isinstance(value, tuple) == (parameter == "coefs"):
        raise ValueError("c() or list() stands where a column should")
