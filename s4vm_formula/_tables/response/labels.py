"""From the training rows' response to the type of problem and the numbers to fit."""

from dataclasses import dataclass

import numpy as np

from ..._core.arrays import Flags, Floats
from ..._core.messages import only_one_class, quoted
from ..input.columns import LARGEST_EXACT_INTEGER, Column, level_name
from ..input.misreads import check_classes, check_not_measurements, check_not_numbers
from .response import Form, Response

MAX_INFERRED_CLASSES = 20
ONE_CLASS = "one-classification"


@dataclass(frozen=True)
class Labels:
    """The response as the caller gave it."""

    name: str | None
    column: Column
    source: Column  # before any `factor()`, which would hide what is wrong with text
    expression: str | None = None


def code_labels(labels: Labels, type: str | None, are_all: bool) -> tuple[str, Response, Floats]:
    """The resolved type, the response, and each labeled row's class code or number.

    `are_all` says that there is no other row.
    """
    column, name = labels.column, labels.name or "y"
    if column.values.ndim > 1:
        raise ValueError(f"The response {quoted(name)} must be one column.")
    if column.missing.all():
        raise ValueError(
            f"There is no labeled row: the response {quoted(name)} is missing everywhere."
        )
    if np.isinf(column.values).any():
        raise ValueError(f"The response {quoted(name)} has an infinite value; make it missing.")
    if labels.source.unit != "numbers":
        raise ValueError(
            f"The response {quoted(name)} must hold classes or numbers, not {labels.source.unit}; "
            "as.numeric() in a formula gives days for dates, and seconds for the others."
        )
    note = None
    if type is None:
        type, note = _infer_type(column, name)
    elif type.endswith("classification"):
        _check_whole(column, name, type)
    if type.endswith("regression"):
        _check_numeric(column, name, type)
        return type, Response(labels.name, "number", (), None, labels.expression), column.values
    source = labels.source
    if note:
        check_not_measurements(column, name, are_all)
    is_declared = column.kind != "text"
    check_classes(source.as_factor(), name, declared=is_declared, most_numbers=MAX_INFERRED_CLASSES)
    classes = column.without_unused_levels() if column.kind == "text" else column.as_factor()
    response = Response(labels.name, _form(labels), classes.levels, note, labels.expression)
    return type, response, classes.values


def check_labeled(response: Response, y: Floats) -> None:
    """Check the labels that are left once the incomplete rows are out."""
    distinct = np.unique(y[~np.isnan(y)])
    if response.levels and len(distinct) == 1:
        raise only_one_class(response.level_names[int(distinct[0])])


def are_classes(column: Column) -> bool:
    """Whether a response is taken for classes when no type is given."""
    if column.kind != "number":
        return True
    distinct = np.unique(column.values[~column.missing])
    return len(distinct) <= MAX_INFERRED_CLASSES and bool(_is_whole(distinct).all())


def _infer_type(column: Column, name: str) -> tuple[str, str | None]:
    if not are_classes(column):
        return "eps-regression", None
    if column.kind != "number":
        return "C-classification", None
    return "C-classification", (
        f"The response {name} holds only {len(column.as_factor().levels)} distinct whole numbers, "
        'so they are taken as classes; pass type="eps-regression" to predict a quantity.'
    )


def _is_whole(values: Floats) -> Flags:
    return np.asarray((values == np.trunc(values)) & (np.abs(values) < LARGEST_EXACT_INTEGER))


def _check_whole(column: Column, name: str, type: str) -> None:
    odd = column.values[~column.missing & ~_is_whole(column.values)]
    if len(odd):
        raise ValueError(
            f"{type} needs classes, but the response {quoted(name)} has numbers such as "
            f"{level_name(odd[0])}; use factor() or .astype('category') if they are classes."
        )


def _check_numeric(column: Column, name: str, type: str) -> None:
    if column.kind == "text":
        check_not_numbers(column, name)
    if not column.is_numeric:
        raise ValueError(
            f"{type} needs numbers, but the response {quoted(name)} has classes such as "
            f"{quoted(column.level_names[0])}."
        )


def _form(labels: Labels) -> Form:
    """Predictions are categorical only if the caller's own column is."""
    if labels.source.kind not in ("factor", "ordered"):
        return "class"
    return "ordered" if labels.column.kind == "ordered" else "category"
