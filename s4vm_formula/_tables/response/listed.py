"""The argument `classes`: the classes that the caller lists, perhaps with what each one means."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._base.arrays import Floats
from ..._base.messages import listed, quoted, require
from ..input.columns import Column, level_name, translate
from .classes import Classes


class ListedClasses(NamedTuple):
    levels: tuple[Any, ...]  # as the caller's own values
    descriptions: tuple[str, ...] | None  # an empty one leaves the name to speak for itself

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(level_name, self.levels))


def read_classes(classes: Any) -> ListedClasses | None:
    """From a list of the classes, or a mapping from each to its description."""
    if classes is None:
        return None
    require(pd.api.types.is_list_like(classes), "classes", "a list or a dict", classes)
    # A set has another order in each process.
    levels = sorted(classes, key=str) if isinstance(classes, set | frozenset) else list(classes)
    levels = [level.item() if isinstance(level, np.generic) else level for level in levels]
    are_plain = all(isinstance(v, str | int | float) and not pd.isna(v) for v in levels)
    require(are_plain, "classes", "text or numbers", levels)
    names = list(map(level_name, levels))
    if len(set(names)) < max(2, len(names)):
        raise ValueError(f"`classes` must list two or more, each once, not {listed(names)}.")
    if not isinstance(classes, Mapping):
        return ListedClasses(tuple(levels), None)
    for description in classes.values():
        require(isinstance(description, str | None), "classes", "described by texts", description)
    return ListedClasses(tuple(levels), tuple((text or "").strip() for text in classes.values()))


def codes_among_listed(column: Column, name: str, names: Sequence[str]) -> Floats:
    """Each label's position in `names`, from which it may differ by case and spaces."""
    column, spellings, codes = column.as_factor().without_unused_levels(), Classes(names), []
    for label in column.level_names:
        if len(meanings := spellings.meanings(label)) != 1:
            raise ValueError(
                f"The response {quoted(name)} has the label {quoted(label)}, which is none of "
                f"`classes`; the nearest is {quoted(spellings.nearest(label))}."
            )
        codes.append(names.index(meanings[0]))
    return translate(column.values, codes)
