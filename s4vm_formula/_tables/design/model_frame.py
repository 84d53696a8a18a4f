"""Learning a design from the training rows: the work of R's `model.frame`."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..._base.arrays import Flags, Floats, Matrix
from ..._base.messages import quoted
from ..formula.expressions import Expression, Name, names_in
from ..formula.functions import FACTOR_MAKERS
from ..formula.terms import Terms, text_in
from ..input.columns import Column, complete_rows, index_of_levels
from ..input.faults import for_each
from ..input.misreads import check_predictor
from ..input.rows import ChosenRows
from ..input.sources import Source
from ..input.times import Unit
from ..text.cells import blanks_as_empty
from ..text.sentences import SentenceModel
from .coding import Coding
from .design import Design, cells_of, column_of
from .filling import MISSING_LEVEL, Fill, filled, learn_fill, medians
from .imputing import blanks_tell, learn_imputer, learn_number_imputer
from .numeric import gather, without_blanks
from .predictors import FormulaVariable
from .running import warn_of_row_numbers, without_running_columns
from .texts import find_texts, learn_text

# The design, its matrix, which of the rows are complete, and their variables.
Learned: TypeAlias = tuple[Design, Matrix, Flags, pd.DataFrame | None]


def learn_design(
    rows: ChosenRows,
    source: Source,
    terms: Terms | None,
    y: Floats,
    *,
    has_unlabeled: bool,
    na_action: str,
    text_model: Any = None,
    progress: bool | None = None,
    n_jobs: int | None = None,
) -> Learned:
    """With no `terms`, every variable is one. The response `y` only says what a blank means."""
    table = rows.parts[0][0]
    model = None if text_model is None else SentenceModel.of(text_model)
    texts = {} if table.is_sparse else find_texts(rows, terms or Terms.of_columns(rows.variables))
    if model and not texts:
        raise ValueError("`text_model` needs a text to read, as in the formula y ~ text(body).")

    # Where e1071 could make the fit, every column is used and no blank is filled, as there.
    is_e1071 = not (has_unlabeled or texts or na_action == "impute")
    imputes = na_action in ("auto", "impute") and not is_e1071
    unnamed = terms.under_dot if terms else rows.variables if table.is_named else ()
    if is_e1071:
        warn_of_row_numbers(rows, unnamed)
    elif (kept := without_running_columns(rows, unnamed)) != rows.variables:
        rows, terms = replace(rows, variables=kept), terms and terms.within(kept)

    names = rows.variables
    if texts or not _are_numbers(rows, terms):
        terms = (terms or Terms.of_columns(names)).with_texts(texts)
        terms.check_texts()
        raw, fills = _read_variables(rows, terms, texts, imputes)
        design = Design(names, source, None, _units(terms, raw), fills)
        progress = progress if texts else False
        return _learn_coding(design, rows, terms, raw, y, model, progress, n_jobs)
    x = gather(rows.parts, names)
    found = medians(x, names) if imputes else []
    imputer = learn_number_imputer(x, y) if imputes and isinstance(x, np.ndarray) else None
    if imputer:
        imputer.fill_numbers(x)
    x, complete = without_blanks(x, np.array(found))
    design = Design(names, source, fills=dict(zip(names, found, strict=imputes)), imputer=imputer)
    return design, x, complete, plain_variables(design, x)


def plain_variables(design: Design, x: Matrix) -> pd.DataFrame | None:
    """`Training.variables`, where they are the columns of a dense `x`."""
    if design.coding is not None or not isinstance(x, np.ndarray):
        return None
    return pd.DataFrame(x[:, : len(design.variables)], columns=list(design.variables), copy=False)


def _are_numbers(rows: ChosenRows, terms: Terms | None) -> bool:
    table = rows.parts[0][0]
    if terms and not terms.are_plain_columns:
        return False
    with suppress(ValueError, TypeError):  # the long way names every column that is refused
        # As in R, truth values are factors in a formula and numbers in a matrix.
        return all(table.holds_numbers(name, or_logicals=not terms) for name in rows.variables)
    return False


def _learn_coding(
    design: Design,
    rows: ChosenRows,
    terms: Terms,
    raw: dict[str, Column],
    y: Floats,
    model: SentenceModel | None,
    progress: bool | None,
    n_jobs: int | None,
) -> Learned:
    """Complete a `design` that has all but its coding. `raw` has the variables of all rows."""
    takes_part = np.bincount(rows.positions, minlength=rows.n_given) > 0
    cells, texts = dict(raw), terms.texts
    for name, fill in design.fills.items():
        column = raw[name]
        cells[name] = (
            blanks_as_empty(column) if name in texts else filled(column, fill, name, takes_part)
        )
    lookups = raw.__getitem__, cells.__getitem__ if design.fills else None
    # As in R, calls see every row, before the subset is taken and incomplete rows are left out.
    found = for_each(lambda call: column_of(call, rows.n_given, *lookups), terms.predictors)
    complete = complete_rows((column for column, _ in found.values()), rows.n_given)[rows.positions]
    kept = rows.positions[complete]
    is_all = np.array_equal(kept, np.arange(rows.n_given))

    def kept_rows(column: Column) -> Column:
        return column if is_all else column.take(kept)

    def learn(
        written: Expression, column: Column, fitted: Expression
    ) -> tuple[FormulaVariable, Any]:
        if text_in(written) is not None:
            return learn_text(written, column, model, progress, n_jobs)
        column = column.without_unused_levels() if column.kind == "text" and len(kept) else column
        predictor = FormulaVariable.of(str(written), fitted, column)
        if design.fills and not _keeps_missing_level(column, y[complete]):
            levels = tuple(level for level in predictor.levels if level != MISSING_LEVEL)
            predictor = replace(predictor, levels=levels)
        return predictor, predictor.values(column, imputes=bool(design.fills))

    learned = [learn(call, kept_rows(column), fitted) for call, (column, fitted) in found.items()]
    predictors = [cells_of(*pair, raw.__getitem__, kept, rows.n_given) for pair in learned]
    coding = Coding(tuple(predictor for predictor, _ in learned), terms.terms)
    if imputer := learn_imputer(predictors, bool(design.fills), y[complete]):
        imputer.fill(predictors)
    x = coding.matrix([values for _, values in learned], progress)
    cells |= {name: raw[name] for name in _in_calls(terms)}
    # A model keeps no text whole: its cell only says which of the distinct texts it was.
    cells |= {name: Column(blanks_as_empty(raw[name]).values) for name in texts}
    variables = {name: _as_cells(kept_rows(column)) for name, column in cells.items()}
    return replace(design, coding=coding, imputer=imputer), x, complete, pd.DataFrame(variables)


def _keeps_missing_level(column: Column, y: Floats) -> bool:
    """Blanks are a level of their own if the labels call for it. Otherwise theirs is guessed."""
    if MISSING_LEVEL not in column.level_names or len(column.levels) == 1:
        return True
    return blanks_tell(column.values == column.level_names.index(MISSING_LEVEL), y)


def _read_variables(
    rows: ChosenRows, terms: Terms, texts: dict[str, Column], imputes: bool
) -> tuple[dict[str, Column], dict[str, Fill]]:
    """The variables with their blanks, and what is to fill those."""
    undeclared = _read_by(terms.predictors)  # a formula may declare any text to be a factor
    computed_with = _read_by([call for call in terms.predictors if not isinstance(call, Name)])
    fills: dict[str, Fill] = dict.fromkeys(texts if imputes else (), MISSING_LEVEL)

    def read(name: str) -> Column:
        if name in texts:
            return texts[name]
        column = rows.column(name)
        if name in undeclared:
            check_predictor(column, name)
        if imputes:
            fills[name] = learn_fill(column.take(rows.positions), name, name in computed_with)
        return column

    return for_each(read, rows.variables), fills


def _in_calls(terms: Terms) -> set[str]:
    return {name for p in terms.predictors if not isinstance(p, Name) for name in names_in(p)}


def _read_by(calls: Collection[Expression]) -> set[str]:
    return {name for call in calls for name in names_in(call, except_within=FACTOR_MAKERS)}


def _units(terms: Terms, raw: dict[str, Column]) -> dict[str, Unit]:
    units: dict[str, Unit] = {name: c.unit for name, c in raw.items() if c.unit != "numbers"}
    for predictor in terms.predictors if units else ():
        used = {units[name] for name in names_in(predictor) if name in units}
        if ("dates" in used and len(used) > 1) or {"times", "zoned times"} <= used:
            raise ValueError(
                f"{quoted(str(predictor))} mixes {' and '.join(sorted(used))}, which are counted "
                "differently; work it out in a column of the data."
            )
    return units


def _as_cells(column: Column) -> Any:
    """For `Training.variables`: floats, an array in each cell, or a categorical."""
    if column.kind == "number":
        return column.values if column.width == 1 else list(column.values)
    codes = np.nan_to_num(column.values, nan=-1).astype(int)
    return pd.Categorical.from_codes(
        codes, index_of_levels(column.levels), column.kind == "ordered"
    )
