"""Which of a table's columns the predictors read, and whether they can."""

from collections.abc import Sequence

import numpy as np

from ..._base.messages import quoted
from ..formula.expressions import Name
from ..formula.spellings import PythonFormula, check_python_operators
from ..formula.terms import Terms, read_formula
from ..input.faults import for_each
from ..input.headers import check_not_saved_index, is_nameless
from ..input.rows import ChosenRows
from ..input.table import Table
from .numeric import check_finite


def choose_variables(
    table: Table, formula: str | None, aside: Sequence[str]
) -> tuple[tuple[str, ...], Terms | None]:
    """And the formula's terms. The columns set `aside` are no predictors."""
    names = [n for n in table.usable_names() if n not in aside] if table.is_named else table.names
    if formula is None:
        if not names:
            raise ValueError("x must have at least one column.")
        return tuple(names), None
    terms = read_formula(formula, names)
    if not terms.terms:
        for_each(table.position, terms.spelled_out)
        hint = " Guesses are learned from other columns, so add those." * bool(terms.guesses)
        raise ValueError(f"The formula {quoted(formula)} leaves no predictors.{hint}")
    for expression in terms.expressions if isinstance(formula, PythonFormula) else ():
        check_python_operators(expression, table.column)
    variables = terms.variables
    for name in (name for name in aside if name in variables):
        raise ValueError(
            f"The column {quoted(name)} gives `weights`, `groups` or `guesses`, so it is no "
            "predictor; take it out of the formula, or pass its values in place of its name."
        )
    return variables, terms


def check_names(table: Table, variables: Sequence[str], terms: Terms | None) -> None:
    """A name that the formula spells out must be there. Any other may be that of a saved index."""
    spelled_out = dict.fromkeys(terms.spelled_out if terms else ())

    def check(name: str) -> None:
        if name in spelled_out:
            table.position(name)
        else:
            check_not_saved_index(name, table.series(name))

    for_each(check, [*spelled_out, *filter(is_nameless, variables if table.is_named else ())])


def check_values(rows: ChosenRows, terms: Terms | None) -> None:
    """Find empty and infinite columns, when there is no matrix to show them."""

    def check(name: str) -> None:
        try:
            column = rows.column(name).take(rows.positions)
        except (ValueError, TypeError):  # the design has named it
            return
        if not (known := ~column.missing).any():
            raise ValueError(f"Column {quoted(name)} has no values; leave it out.")
        check_finite(np.c_[column.values[known]], [name] * column.width, rows.index[known])

    bare = [p.name for p in terms.predictors if isinstance(p, Name)] if terms else rows.variables
    for_each(check, () if rows.parts[0][0].is_sparse or not len(rows) else bare)
