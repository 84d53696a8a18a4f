"""The two ways to give the data, a formula or `x` and `y`, brought to one form."""

from dataclasses import dataclass
from typing import Any

from ..._core.messages import quoted, warn
from ..design.design import Source
from ..formula.evaluation import evaluate
from ..formula.expressions import Call, Expression, Name, names_in
from ..formula.functions import FACTOR_MAKERS
from ..formula.terms import Terms, columns_read, read_formula
from ..response.labels import Labels
from .columns import read_column
from .headers import check_header, check_not_row_numbers, without_empty_nameless
from .table import Table, as_series, as_table, check_same_order


@dataclass(frozen=True)
class Sources:
    table: Table
    source: Source
    variables: tuple[str, ...]
    terms: Terms | None  # None for every variable as it is
    labels: Labels | None
    response_columns: tuple[str, ...] = ()


def read_sources(x: Any, y: Any, data: Any, aside: tuple[str, ...] = ()) -> Sources:
    """The columns set `aside` are read, but are no predictors."""
    if not isinstance(x, str):
        if data is not None:
            raise TypeError("data goes with a formula, as in s4vm('y ~ .', data=df).")
        return _from_arrays(as_table(x, "x"), y, aside)
    if (y is None) == (data is None):
        raise TypeError("A formula needs one data frame, as in s4vm('y ~ .', data=df).")
    table = as_table(
        y if data is None else data, "data", lambda all: (*columns_read(x, all), *aside)
    )
    if not table.is_named:
        raise TypeError("data must be a data frame; pass arrays as s4vm(x, y), with no formula.")
    return _from_formula(x, table, aside)


def _from_formula(formula: str, table: Table, aside: tuple[str, ...]) -> Sources:
    terms = read_formula(formula, _usable_names(table, aside))
    for name in terms.spelled_out:
        table.position(name)
    if not terms.terms:
        raise ValueError(f"The formula {quoted(formula)} leaves no predictors.")
    variables = terms.variables
    for name in (name for name in aside if name in variables):
        raise ValueError(
            f"The column {quoted(name)} gives `weights` or `groups`, so it is no predictor; take "
            "it out of the formula, or pass its values in place of its name."
        )
    check_not_row_numbers(table.cells, table.names, set(variables) - set(terms.spelled_out))
    if terms.response is None:
        return Sources(table, "formula", variables, terms, None)
    labels = _labels(terms.response, table)
    return Sources(table, "formula", variables, terms, labels, tuple(names_in(terms.response)))


def _labels(response: Expression, table: Table) -> Labels:
    column, fitted = evaluate(response, table.column, len(table))
    inner = response
    if isinstance(response, Call) and response.function in FACTOR_MAKERS and response.arguments:
        inner = response.arguments[0]
    if isinstance(inner, Name):
        source = column if inner is response else table.column(inner.name)
        return Labels(inner.name, column, source, str(fitted))
    return Labels(str(response), column, column, str(fitted))


def _from_arrays(table: Table, y: Any, aside: tuple[str, ...]) -> Sources:
    variables = tuple(_usable_names(table, aside)) if table.is_named else table.names
    if not variables:
        raise ValueError("x must have at least one column.")
    if table.is_named:
        check_not_row_numbers(table.cells, table.names, set(variables))
    labels = None if y is None else _given_labels(y, table)
    return Sources(table, "frame" if table.is_named else "array", variables, None, labels)


def _given_labels(y: Any, table: Table) -> Labels:
    if isinstance(y, str):
        formula = quoted(y if "~" in y else f"{y} ~ .")
        raise TypeError(f"y must hold the labels; to name a column, use s4vm({formula}, data=df).")
    series = as_series(y, "y")
    if len(series) != len(table):
        raise ValueError(
            f"x and y must have the same length, but x has {len(table):,} rows and y has "
            f"{len(series):,}."
        )
    if table.is_named:
        check_same_order(y, table.index, "y")
    name = None if series.name is None else str(series.name)
    if name and table.is_named and name in table.names and table.series(name).equals(series):
        warn(f"The response {quoted(name)} is also a column of x; drop it from x.")
    column = read_column(series, name or "y")
    return Labels(name, column, column)


def _usable_names(table: Table, aside: tuple[str, ...]) -> list[str]:
    check_header(table.cells, table.names, table.role)
    return [name for name in without_empty_nameless(table.cells, table.names) if name not in aside]
