"""R's requests to read labels and look for misread text, by the rules of Python's own tables."""

from collections.abc import Callable
from typing import Any

from .._tables.input.columns import Column
from .._tables.input.faults import for_each
from .._tables.input.misreads import check_classes, check_predictor
from .._tables.input.text_kinds import is_prose
from .._tables.response.cells import note_on_reading, respelled, settled
from .._tables.response.inferred import refuse_guesses, source_columns
from .._tables.response.labels import refuse_tags
from .._tables.response.numbered import check_not_codes
from .values import RList, plain


def _check(predictors: RList, response: RList) -> None:
    for_each(lambda name: check_predictor(_column(predictors[name]), name), predictors)
    for name, sent in response.items():
        check_classes(_column(sent), name, declared=plain(sent["kind"]) != "text")


def _read_labels(labels: RList, name: Any) -> RList:
    """The classes of a response, and each row's position among them."""
    given = _column(labels)
    read = settled(given, plain(name))
    if not read.missing.all():
        check_classes(read, plain(name), declared=given.kind != "text")
    return _describe(read) | {"note": note_on_reading(given, read)}


def _respell_labels(labels: RList, classes: list[str]) -> RList:
    return _describe(respelled(_column(labels), classes))


def _check_numbered(values: Any, name: Any, are_classes: Any) -> None:
    """Numbers that are about to be taken for classes, or with no `type` for a quantity."""
    column = Column(values)
    if plain(are_classes):
        check_classes(column.as_factor(), plain(name))
    else:
        check_not_codes(values[~column.missing], plain(name), int(column.missing.sum()))


def _check_sources(n_inferred: RList, response: Any) -> None:
    for name in source_columns(n_inferred, plain(response)):
        refuse_guesses(plain(n_inferred[name]), name)


def _describe(column: Column) -> RList:
    return {"codes": column.values, "levels": list(column.level_names)}


def _find_prose(columns: RList) -> RList:
    """For each column, whether `.` in a formula reads it as `text()`."""
    return {name: is_prose(_column(sent)) for name, sent in columns.items()}


def _column(sent: RList) -> Column:
    return Column(sent["codes"], plain(sent["kind"]), tuple(sent["levels"]))


TASKS: dict[str, Callable[..., RList | None]] = {
    "check": _check,
    "check_numbered": _check_numbered,
    "check_sources": _check_sources,
    "find_prose": _find_prose,
    "read_labels": _read_labels,
    "refuse_tags": refuse_tags,
    "respell_labels": _respell_labels,
}
