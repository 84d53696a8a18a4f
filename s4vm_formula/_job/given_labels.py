"""The labels that the data already has, and the classes that the caller lists."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._base.arrays import Floats
from .._base.messages import listed, quoted, warn
from .._tables.input.columns import Column, level_name, translate
from .._tables.response.classes import Classes
from .ids import LONGEST_NAME
from .job_answers import can_be_class
from .sheets.limits import MOST_CLASSES
from .sheets.writing import SKIP


class GivenLabels(NamedTuple):
    codes: Floats  # for each row, its position in `levels`, or NaN
    levels: tuple[Any, ...]  # the classes, as the caller's own values
    is_closed: bool  # whether `classes` listed them, so that no answer may add one

    @classmethod
    def read(cls, column: Column, name: str, classes: Sequence[Any] | None) -> "GivenLabels":
        """`column` is the response, whose labels may differ from `classes` by case and spaces."""
        labels = column.values[~column.missing]
        are_whole = np.all(np.isfinite(labels) & (labels == np.trunc(labels)))
        if column.width > 1 or column.unit != "numbers" or not are_whole:
            raise ValueError(
                f"The response {quoted(name)} must hold classes: text, categories or whole numbers."
            )
        if classes is None:
            column = column.as_factor()
            _check_classes(column.level_names, f"The response {quoted(name)}")
            return cls(column.values, column.levels, False)

        names = list(map(level_name, classes))
        _check_classes(names, "`classes`")
        if len(set(names)) < max(2, len(names)):
            raise ValueError(f"`classes` must list two or more, each once, not {listed(names)}.")
        column, spellings, codes = column.as_factor().without_unused_levels(), Classes(names), []
        for label in column.level_names:
            if len(meanings := spellings.meanings(label)) != 1:
                raise ValueError(
                    f"The response {quoted(name)} has the label {quoted(label)}, which is none of "
                    f"`classes`; the nearest is {quoted(spellings.nearest(label))}."
                )
            codes.append(names.index(meanings[0]))
        return cls(translate(column.values, codes), tuple(classes), True)


def added_names(names: Sequence[str], taken: Sequence[str], response: str) -> list[str]:
    """The names of the columns that a job adds to a table, which replace none of its own."""
    added = []
    for name in names:
        free = name
        while free in (*taken, response):
            free = f"{response}_{free}"
        if free != name:
            warn(f"`data` has a column {quoted(name)}, so the new one is named {quoted(free)}.")
        added.append(free)
    return added


def _check_classes(names: Sequence[str], subject: str) -> None:
    if len(names) > MOST_CLASSES:
        raise ValueError(f"{subject} has over {MOST_CLASSES:,} classes, which is a job's limit.")
    for name in names:
        if not can_be_class(name):
            raise ValueError(
                f"{subject} has {quoted(name)}, which cannot be a class: in a sheet a blank or "
                f"{SKIP} skips the row, and a class has at most {LONGEST_NAME} printable "
                "characters. Rename it, or name it in `unlabeled_label` if it marks no label."
            )
