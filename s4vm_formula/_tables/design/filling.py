"""`na_action="impute"`: what stands in for a blank in each of the data's own variables."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np

from ..._core.arrays import Flags, Floats
from ..._core.messages import quoted
from ..input.columns import Column, level_name, plain_number, with_levels
from ..input.misreads import numbers_of

MISSING_LEVEL = "(missing)"

Fill: TypeAlias = float | tuple[float, ...] | str  # a median, those of a vector, or MISSING_LEVEL


def median(values: Floats, name: str) -> float:
    known = values[~np.isnan(values)]
    if not len(known):
        raise ValueError(f"Column {quoted(name)} has no value to fill blanks with; leave it out.")
    if np.isinf(known).any():
        raise ValueError(
            f"Column {quoted(name)} has an infinite value; correct it, or make it missing."
        )
    return float(np.median(known))


def learn_fill(column: Column, name: str, is_computed_with: bool) -> Fill:
    """Truth values are a factor, unless a call needs them as they are: then the commoner fills."""
    if column.width > 1:
        return tuple(median(values, name) for values in column.values.T)
    if column.kind == "number":
        return median(column.values, name)
    if column.kind == "logical" and is_computed_with:
        return float(round(median(column.values, name)))
    return MISSING_LEVEL


def filled(column: Column, fill: Fill, name: str, rows: Flags | bool = True) -> Column:
    blank = column.missing & rows
    if not blank.any():
        return column
    if isinstance(fill, tuple):
        values = numbers_of(column, name, len(fill))
        return Column(np.where(np.isnan(values) & blank[:, None], fill, values))
    if not isinstance(fill, str) and (column.is_numeric or column.missing.all()):
        numbers = column if column.is_numeric else Column(column.values)
        return replace(numbers, values=np.where(blank, fill, column.values))
    level, factor = fill if isinstance(fill, str) else plain_number(fill), column.as_factor()
    others = [other for other in factor.levels if level_name(other) != level_name(level)]
    factor = with_levels(factor, [*others, level], "factor" if column.is_numeric else column.kind)
    return replace(factor, values=np.where(blank, len(others), factor.values))
