"""Learning a design from the training rows: the work of R's `model.frame`."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..._core.arrays import Flags, Ints, Matrix
from ..._core.messages import quoted
from ..formula.evaluation import evaluate
from ..formula.expressions import Name, names_in
from ..formula.functions import FACTOR_MAKERS
from ..formula.terms import Terms
from ..input.columns import Column
from ..input.misreads import check_predictor
from ..input.sources import Sources
from ..input.stacking import stack
from ..input.table import Table
from ..input.times import Unit
from .coding import Coding, complete_rows
from .design import Design
from .filling import Fill, filled, learn_fill, median
from .numeric import gather
from .predictors import Predictor, numbers_of

# The data and then any unlabeled table, each with the positions of its rows that take part.
Parts: TypeAlias = Sequence[tuple[Table, Ints]]
# The design, its matrix, which of the parts' rows are complete, and their variables.
Learned: TypeAlias = tuple[Design, Matrix, Flags, pd.DataFrame | None]


def learn_design(sources: Sources, parts: Parts, imputes: bool) -> Learned:
    if not _is_plain(sources):
        return _learn_coding(sources, parts, imputes)
    fills = _medians(sources, parts) if imputes else {}
    x, complete = gather(parts, sources.variables, fills)
    is_dense = isinstance(x, np.ndarray)
    variables = pd.DataFrame(x, columns=list(sources.variables), copy=False) if is_dense else None
    return (Design(sources.variables, sources.source, fills=fills), x, complete, variables)


def _medians(sources: Sources, parts: Parts) -> dict[str, Fill]:
    if sources.table.is_sparse:
        raise ValueError('na_action="impute" needs dense rows, but x is sparse.')
    return {
        name: median(np.concatenate([numbers_of(t.column(name), name)[r] for t, r in parts]), name)
        for name in sources.variables
    }


def _is_plain(sources: Sources) -> bool:
    if sources.table.is_sparse:
        return True
    if sources.terms and not sources.terms.are_plain_columns:
        return False
    # As in R, truth values are factors in a formula and numbers in a matrix.
    or_logicals = sources.source != "formula"
    return all(sources.table.holds_numbers(n, or_logicals=or_logicals) for n in sources.variables)


def _learn_coding(sources: Sources, parts: Parts, imputes: bool) -> Learned:
    terms = sources.terms or Terms.of_columns(sources.variables)
    raw = {name: _stacked(parts, name) for name in sources.variables}
    _check_text(terms, raw)
    units = _units(terms, raw)
    n_rows, rows = sum(len(table) for table, _ in parts), positions(parts)
    fills = _fills(terms, raw, rows) if imputes else {}
    takes_part = np.bincount(rows, minlength=n_rows) > 0
    raw |= {name: filled(raw[name], fill, takes_part) for name, fill in fills.items()}
    # As in R, calls see every row, before the subset is taken and incomplete rows are left out.
    evaluated = [evaluate(expression, raw.__getitem__, n_rows) for expression in terms.predictors]
    complete = complete_rows([column for column, _ in evaluated])[rows]
    kept = rows[complete]
    columns = [_rows_of(column, kept) for column, _ in evaluated]
    predictors = tuple(
        Predictor.of(str(written), fitted, column)
        for written, (_, fitted), column in zip(terms.predictors, evaluated, columns, strict=True)
    )
    coding = Coding(predictors, terms.terms)
    x = coding.matrix(coding.values(columns)[0])
    variables = pd.DataFrame({name: _for_plots(column.take(kept)) for name, column in raw.items()})
    return (Design(sources.variables, sources.source, coding, units, fills), x, complete, variables)


def _units(terms: Terms, raw: dict[str, Column]) -> dict[str, Unit]:
    units: dict[str, Unit] = {name: c.unit for name, c in raw.items() if c.unit != "numbers"}
    for predictor in terms.predictors if units else ():
        own = {units[name] for name in names_in(predictor) if name in units}
        if ("dates" in own and len(own) > 1) or {"times", "zoned times"} <= own:
            raise ValueError(
                f"{quoted(str(predictor))} mixes {' and '.join(sorted(own))}, which are counted "
                "differently; work it out in a column of the data."
            )
    return units


def _fills(terms: Terms, raw: dict[str, Column], rows: Ints) -> dict[str, Fill]:
    calls = (predictor for predictor in terms.predictors if not isinstance(predictor, Name))
    in_calls = {name for call in calls for name in names_in(call, except_within=FACTOR_MAKERS)}
    return {
        name: learn_fill(column.take(rows), name, is_computed_with=name in in_calls)
        for name, column in raw.items()
    }


def positions(parts: Parts) -> Ints:
    """The rows that take part, counted through the data and on through the unlabeled table."""
    if len(parts) == 1:
        return parts[0][1]
    starts = np.cumsum([0, *(len(table) for table, _ in parts[:-1])])
    return np.concatenate([start + rows for start, (_, rows) in zip(starts, parts, strict=True)])


def _stacked(parts: Parts, name: str) -> Column:
    columns = (table.column(name) for table, _ in parts)
    return reduce(lambda top, bottom: stack(top, bottom, name), columns)


def _check_text(terms: Terms, raw: dict[str, Column]) -> None:
    """Check the text columns, but for those that the formula declares to be factors."""
    undeclared = (names_in(p, except_within=FACTOR_MAKERS) for p in terms.predictors)
    for name in dict.fromkeys(name for names in undeclared for name in names):
        check_predictor(raw[name], name)


def _rows_of(column: Column, rows: Ints) -> Column:
    taken = column.take(rows)
    return taken.without_unused_levels() if column.kind == "text" and len(rows) else taken


def _for_plots(column: Column) -> Any:
    if column.kind == "number":
        return column.values
    codes = np.nan_to_num(column.values, nan=-1).astype(int)
    return pd.Categorical.from_codes(codes, pd.Index(column.levels), column.kind == "ordered")
