"""The labels that the data already has, and the classes that it and the caller bring."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._base.arrays import Floats
from .._base.messages import quoted
from .._tables.design.guesses import read_guesses
from .._tables.guidance import Guidance
from .._tables.input.columns import Column, level_name, translate
from .._tables.response.listed import ListedClasses, codes_among_listed
from .._tables.response.response import Response
from .renames import NO_CLASS, Renames, can_be_class
from .sheets.limits import MOST_CLASSES

_WHOLE_NUMBER = re.compile("0|-?[1-9][0-9]{0,14}")


class GivenLabels(NamedTuple):
    """By the names that the classes have today."""

    codes: Floats  # for each row, its position in `levels`, or NaN
    levels: tuple[Any, ...]  # the classes, as the caller's own values
    is_closed: bool  # whether `classes` listed them, so that no answer may add one
    descriptions: tuple[str, ...] | None  # of the `levels`
    is_guided: bool  # whether guesses or descriptions give a model with no label


@dataclass(frozen=True, eq=False)
class DataLabels:
    """As the caller passed them, perhaps by names that the job has since changed."""

    column: Column
    response: str
    listed: ListedClasses | None
    is_guided: bool

    @classmethod
    def read(
        cls,
        column: Column,
        response: str,
        listed: ListedClasses | None,
        guesses: "pd.Series[Any] | None",
        has_text: Callable[[], bool],
    ) -> "DataLabels":
        """`guesses` are those of the first source, which bring classes unless they are `listed`."""
        labels = column.values[~column.missing]
        are_whole = np.all(np.isfinite(labels) & (labels == np.trunc(labels)))
        if column.width > 1 or column.unit != "numbers" or not are_whole:
            raise ValueError(
                f"The response {quoted(response)} must hold classes: text, categories or whole "
                "numbers."
            )
        column = column.as_factor()
        if listed:
            _check_classes(listed.names, "`classes`")
        else:
            if guesses is not None:
                column = _with_guessed_classes(column, response, guesses)
            _check_classes(column.level_names, f"The response {quoted(response)}")
        is_described = bool(listed and listed.descriptions and has_text())
        return cls(column, response, listed, guesses is not None or is_described)

    def today(self, renames: Renames) -> GivenLabels:
        listed, codes = self.listed, self.column.values
        known = listed.levels if listed else self.column.levels
        names = [level_name(level) for level in known]
        classes = list(dict.fromkeys(map(renames.today, names)))
        descriptions = None
        if listed and listed.descriptions:
            pairs = list(zip(map(renames.today, names), listed.descriptions, strict=True))
            descriptions = tuple("; ".join(d for n, d in pairs if n == c and d) for c in classes)
        if listed:
            names = renames.with_other_names(names)
            codes = codes_among_listed(self.column, self.response, names)
        if renames.new:
            codes = translate(codes, [classes.index(renames.today(name)) for name in names])
        levels = levels_named(classes, known)
        return GivenLabels(codes, levels, listed is not None, descriptions, self.is_guided)


def levels_named(classes: Sequence[str], known: Sequence[Any]) -> tuple[Any, ...]:
    """The classes as values. Beside `known` ones that are numbers, a new one is a number too."""
    are_numbers = bool(known) and all(type(level) is int for level in known)
    new = {n: int(n) if are_numbers and _WHOLE_NUMBER.fullmatch(n) else n for n in classes}
    return tuple(map((new | {level_name(level): level for level in known}).get, classes))


def _with_guessed_classes(column: Column, response: str, guesses: "pd.Series[Any]") -> Column:
    name = str(guesses.name)
    guided = Guidance((name,), None).guided(
        Response(response, "category", column.levels),
        column.values,
        {name: read_guesses(guesses, name, column.level_names)},
    )
    return Column(guided.codes, "factor", guided.response.levels)


def _check_classes(names: Sequence[str], subject: str) -> None:
    if len(names) > MOST_CLASSES:
        raise ValueError(f"{subject} has over {MOST_CLASSES:,} classes, which is a job's limit.")
    for name in names:
        if not can_be_class(name):
            raise ValueError(
                f"{subject} has {quoted(name)}, which cannot be a class: {NO_CLASS}. Rename it, or "
                "name it in `unlabeled_label` if it marks no label."
            )
