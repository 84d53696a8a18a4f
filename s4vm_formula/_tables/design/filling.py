"""What stands in for a blank in each of the data's own variables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from scipy import sparse

from ..._base.arrays import Flags, Floats, Matrix, dense, medians_of, spaced
from ..._base.blocks import blocks
from ..._base.messages import quoted
from ..input.columns import Column, level_name, plain_number, with_levels
from ..input.faults import for_each
from ..input.misreads import numbers_of

MISSING_LEVEL = "(missing)"
_SAMPLE = 10_000

Fill: TypeAlias = float | tuple[float, ...] | str  # a median, those of a vector, or MISSING_LEVEL


def medians(x: Matrix, names: Sequence[str]) -> list[float]:
    """Of each column's finite values. A long column with no blank is judged by a sample."""
    sample = x if x.shape[0] <= _SAMPLE else x[spaced(x.shape[0], _SAMPLE)]
    n_rows, columns, found = sample.shape[0], np.arange(x.shape[1]), np.zeros(x.shape[1])
    if sparse.issparse(x):  # the median is 0 unless half of a column's cells are stored
        columns = columns[2 * np.bincount(sample.indices, minlength=len(columns)) >= n_rows]
    with np.errstate(all="ignore"):
        for some in blocks(len(columns), n_rows) if n_rows else ():
            found[columns[some]] = medians_of(dense(sample[:, columns[some]]))
    with_blanks = np.flatnonzero(~np.isfinite(found)).tolist()
    exact = for_each(lambda j: _median(dense(x[:, [j]]), names[j]), with_blanks)
    found[with_blanks] = list(exact.values())
    return list(found.tolist())


def _median(values: Floats, name: str) -> float:
    if np.isnan(values).all():
        raise ValueError(f"Column {quoted(name)} has no values; leave it out.")
    finite = values[np.isfinite(values)]  # the others are refused later, with their row
    return float(np.quantile(finite, 0.5)) if len(finite) else 0.0


def learn_fill(column: Column, name: str, is_computed_with: bool) -> Fill:
    """Truth values are a factor, unless a call needs them as they are: then the commoner fills."""
    if column.width > 1:
        return tuple(medians(column.values, [name] * column.width))
    if column.kind == "number":
        return medians(column.values[:, None], [name])[0]
    if column.kind == "logical" and is_computed_with:
        return float(round(_median(column.values, name)))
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
