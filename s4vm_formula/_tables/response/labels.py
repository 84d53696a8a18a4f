"""From the training rows' response to the type of problem and the numbers to fit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from ..._base.arrays import Floats, Ints
from ..._base.messages import count, listed, quoted, require
from ..formula.evaluation import Lookup, evaluate
from ..formula.expressions import Call, Expression, Name, names_in
from ..formula.terms import within_factor
from ..input.columns import NA, Column, is_blank, level_name, read_column
from ..input.misreads.labels import check_classes, warn_of_unused_marker
from ..input.misreads.numbers import check_not_numbers
from ..input.rows import ChosenRows
from ..input.table import Table
from ..input.vectors import holds_vectors
from .cells import as_numbers, note_on_reading, read_cells, respelled, settled, unmarked
from .inferred import check_not_inferred
from .numbered import are_classes as are_classes
from .numbered import check_not_codes, check_not_measurements, is_whole
from .response import Form, Response

ONE_CLASS = "one-classification"


def read_response(
    left: Expression | None,
    y: "pd.Series[Any] | None",
    rows: ChosenRows,
    type: str | None,
    marker: Any,
    classes: Sequence[str] = (),
    may_lack_labels: bool = False,
) -> tuple[str, Response, Floats]:
    """The resolved type, the response, and each row's class code or number; NaN if unlabeled.

    It is the `left` side of a formula, or `y`, or neither. The caller may have listed `classes`.
    """
    require(
        marker is None or pd.api.types.is_scalar(marker), "unlabeled_label", "one value", marker
    )
    marks_cells = not (pd.isna(marker) or is_blank(marker))  # the others are missing anyway
    marker = None if marker is None else level_name(marker).strip()
    table, chosen = rows.parts[0]
    codes = np.full(len(rows), np.nan)
    if (given := _find_response(left, y, table, marker)) is None:
        if may_lack_labels:
            return str(type), Response(None, "class", marker=marker), codes
        if type not in (None, ONE_CLASS):
            raise ValueError(f"{type} needs a response: give y, or a formula such as 'y ~ .'.")
        return _one_class(len(rows) - len(chosen), codes)
    response, column, source = given
    labeled, name = np.flatnonzero(~column.missing[chosen]), response.name or "y"
    if type == ONE_CLASS:
        return _one_class(len(rows) - (len(labeled) or len(chosen)), codes)
    if marks_cells:
        _check_marker(str(marker), left, y, table, name)
    cells = column.take(chosen)
    column = respelled(cells, classes) if classes else settled(cells, name)
    notes, labeled = [note_on_reading(cells, column)], np.flatnonzero(~column.missing)
    if may_lack_labels and not len(labeled):
        declared = column.levels if source.kind in ("factor", "ordered") else ()
        return str(type), replace(response, form=_form_of(column, source), levels=declared), codes
    if len(labeled) < np.sum(~cells.missing):
        column = as_numbers(column)
    check_not_inferred(table, chosen[labeled], name)
    column, source = column.take(labeled), source.take(chosen[labeled])
    _check_usable(column, source, name)
    if type is None:
        type = "C-classification" if are_classes(column) else "eps-regression"
        if column.kind == "number" and type == "C-classification":
            check_not_measurements(column.values, name, len(rows) - len(labeled))
            notes.append(_note_on_numbers(column, name))
        elif column.kind == "number":
            check_not_codes(column.values, name, len(rows) - len(labeled))
    if type.endswith("regression"):
        _check_numeric(column, name, type)
    else:
        form, column = _as_classes(column, source, name, type)
        response = replace(response, form=form, levels=column.levels)
    if (y is not None or name in table.names) and NA not in cells.level_names:
        notes += _notes_on_na(table.series(name) if y is None else y, chosen)
    codes[labeled] = column.values
    return type, replace(response, note=" ".join(filter(None, notes)) or None), codes


def _find_response(
    left: Expression | None, y: "pd.Series[Any] | None", table: Table, marker: str | None
) -> tuple[Response, Column, Column] | None:
    """The response, its column, and that column's source; None if there is no response.

    The source is the column before any `factor()`, which would hide what is wrong with text.
    """
    if y is not None:
        name = None if y.name is None else str(y.name)
        column = unmarked(read_cells(y, name or "y"), marker)
        return Response(name, "number", marker=marker), column, column
    if left is None:
        return None

    def lookup(name: str) -> Column:
        cells = table.series(name)
        column = table.column(name) if holds_vectors(cells) else read_cells(cells, name)
        return unmarked(column, marker)

    if len(tags := _summands(left)) > 1 and all(_is_tag(tag, lookup, len(table)) for tag in tags):
        refuse_tags(list(map(str, tags)))
    (column, fitted), inner = evaluate(left, lookup, len(table)), within_factor(left)
    name = inner.name if isinstance(inner, Name) else str(left)
    source = lookup(name) if isinstance(inner, Name) and inner is not left else column
    return Response(name, "number", expression=str(fitted), marker=marker), column, source


def _summands(expression: Expression) -> list[Expression]:
    if isinstance(expression, Call) and expression.function in ("+", "("):
        return [part for argument in expression.arguments for part in _summands(argument)]
    return [expression]


def _is_tag(expression: Expression, lookup: Lookup, n_rows: int) -> bool:
    """Whether it has levels, truth values, or only 0 and 1."""
    if not any(names_in(expression)):
        return False
    column = evaluate(expression, lookup, n_rows)[0]
    return column.kind != "number" or bool(np.isin(column.values[~column.missing], (0, 1)).all())


def refuse_tags(tags: Sequence[str]) -> NoReturn:
    raise ValueError(
        f"The response adds up the tags {listed(tags)}, but a row takes one label. Fit a model for "
        f"each tag, as in {quoted(f'{tags[0]} ~ ...')}, or put the sum in I() to predict how many."
    )


def _check_marker(
    marker: str, left: Expression | None, y: "pd.Series[Any] | None", table: Table, name: str
) -> None:
    """Warn if `unlabeled_label` is in none of the columns that the response is made of."""
    columns = [] if y is None else [read_column(y, name)]
    columns += map(table.column, names_in(left) if left else ())
    is_used = any((unmarked(column, marker).missing != column.missing).any() for column in columns)
    if not is_used and columns and columns[0].width == 1:
        labels = columns[0].as_factor().without_unused_levels().levels
        warn_of_unused_marker(marker, list(labels), name)


def _one_class(n_unlabeled: int, codes: Floats) -> tuple[str, Response, Floats]:
    if n_unlabeled:
        raise ValueError(
            f"One-classification would take the {count(n_unlabeled, 'unlabeled row')} for inliers "
            "too. Leave them out of the fit and predict them, or label a few negatives and "
            "classify."
        )
    return ONE_CLASS, Response(None, "inlier"), codes


def _note_on_numbers(column: Column, name: str) -> str:
    return (
        f"The response {name} holds only {len(column.as_factor().levels)} distinct whole numbers, "
        'so they are taken as classes; pass type="eps-regression" to predict a quantity.'
    )


def _notes_on_na(cells: "pd.Series[Any]", chosen: Ints) -> list[str]:
    """A sentence for the summary if the text "NA", which may be a class, was read as missing."""
    if cells.dtype.kind not in "OU" or cells.dtype == "category":
        return []
    counts = cells.iloc[chosen].value_counts()
    n_rows = sum(n for cell, n in counts.items() if str(cell).strip() == NA)
    note = f'The text "NA" marks {count(n_rows, "row")} as unlabeled'
    return [f"{note}; if it is a class, use .astype('category')."] if n_rows else []


def _check_usable(column: Column, source: Column, name: str) -> None:
    if column.values.ndim > 1:
        raise ValueError(f"The response {quoted(name)} must be one column.")
    if column.missing.all():
        raise ValueError(
            f"There is no labeled row: the response {quoted(name)} is missing everywhere."
        )
    if np.isinf(column.values).any():
        raise ValueError(f"The response {quoted(name)} has an infinite value; make it missing.")
    if source.unit != "numbers":
        raise ValueError(
            f"The response {quoted(name)} must hold classes or numbers, not {source.unit}; "
            "as.numeric() in a formula gives days for dates, and seconds for the others."
        )


def _as_classes(column: Column, source: Column, name: str, type: str) -> tuple[Form, Column]:
    """The form in which predictions come back, and the column with the classes as its levels."""
    if len(odd := column.values[~is_whole(column.values)]):
        raise ValueError(
            f"{type} needs classes, but the response {quoted(name)} has numbers such as "
            f"{level_name(odd[0])}; use factor() or .astype('category') if they are classes."
        )
    classes = column.without_unused_levels() if column.kind == "text" else column.as_factor()
    check_classes(classes, name, declared=column.kind not in ("text", "number"))
    return _form_of(column, source), classes


def _form_of(column: Column, source: Column) -> Form:
    if source.kind not in ("factor", "ordered"):
        return "class"  # predictions are categorical only if the caller's own column is
    return "ordered" if column.kind == "ordered" else "category"


def _check_numeric(column: Column, name: str, type: str) -> None:
    if column.kind == "text":
        check_not_numbers(column, name)
    if not column.is_numeric:
        raise ValueError(
            f"{type} needs numbers, but the response {quoted(name)} has classes such as "
            f"{quoted(column.level_names[0])}."
        )
