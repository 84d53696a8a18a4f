"""The data and the table of unlabeled rows as one."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..._core.messages import quoted
from .columns import Column, contents, in_dictionary_order, level_name, with_levels


def stack(top: Column, bottom: Column, name: str) -> Column:
    """Join a column of the data to the same column of the unlabeled rows."""
    if not top.missing.all():
        bottom = bottom.in_unit(top.unit, name)
    if bottom.missing.all() or (top.is_numeric and bottom.is_numeric and not top.missing.all()):
        is_mixed = (
            top.kind == "logical" and not np.isin(bottom.values[~bottom.missing], (0, 1)).all()
        )
        values = np.concatenate([top.values, bottom.values])
        return Column(values) if is_mixed else replace(top, values=values)
    if top.kind == "number" and top.missing.all():
        return replace(bottom, values=np.concatenate([top.values, bottom.values]))
    if top.is_numeric or (top.kind == "text" and bottom.is_numeric):
        raise ValueError(
            f"Column {quoted(name)} holds {contents(top)} in the data but {contents(bottom)} "
            "in unlabeled; give it one type in both."
        )
    levels = _joint_levels(top, bottom.as_factor(), name)
    parts = [with_levels(part, levels, top.kind) for part in (top, bottom)]
    return replace(parts[0], values=np.concatenate([part.values for part in parts]))


def _joint_levels(top: Column, bottom: Column, name: str) -> list[Any]:
    known = set(top.level_names)
    new = [v for v in bottom.without_unused_levels().levels if level_name(v) not in known]
    if top.kind == "text":
        return in_dictionary_order([*top.levels, *new])
    if top.kind == "factor" or not new:
        return [*top.levels, *new]
    if bottom.kind == "ordered" and known <= set(bottom.level_names):
        return list(bottom.levels)
    raise ValueError(
        f"Ordered column {quoted(name)} has the level {quoted(level_name(new[0]))} only in "
        "unlabeled; add it to the data's categories, so that its place in the order is known."
    )
