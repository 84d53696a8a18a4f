"""R's request to look for text that was misread, by the rules of Python's own tables."""

from collections.abc import Callable

from .._tables.input.columns import Column
from .._tables.input.faults import for_each
from .._tables.input.misreads import check_classes, check_predictor
from .._tables.input.text_kinds import is_prose
from .values import RList, plain


def _check(predictors: RList, response: RList) -> None:
    for_each(lambda name: check_predictor(_column(predictors[name]), name), predictors)
    for name, sent in response.items():
        check_classes(_column(sent), name)


def _find_prose(columns: RList) -> RList:
    """For each column, whether `.` in a formula reads it as `text()`."""
    return {name: is_prose(_column(sent)) for name, sent in columns.items()}


def _column(sent: RList) -> Column:
    return Column(sent["codes"], plain(sent["kind"]), tuple(sent["levels"]))


TASKS: dict[str, Callable[..., RList | None]] = {"check": _check, "find_prose": _find_prose}
