"""A column with a vector in each cell, which is how embeddings arrive."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..._base.messages import count, quoted
from .columns import Column, is_blank, refuse_containers
from .containers import without_mask


def holds_vectors(cells: "pd.Series[Any]") -> bool:
    return cells.dtype == object and _is_vector(next(filter(_is_filled, cells), None))


def read_vectors(cells: "pd.Series[Any]", name: str) -> Column:
    """A row of numbers for each cell, all NaN if the cell is blank."""
    rows = [row for row, cell in enumerate(cells) if _is_filled(cell)]
    width = len(cells.iloc[rows[0]])
    values = np.full((len(cells), width), np.nan)
    for row, cell in zip(rows, cells.iloc[rows], strict=True):
        if (length := len(cell) if _is_vector(cell) else 1) != width:
            raise ValueError(
                f"Column {quoted(name)} has {count(length, 'value')} in row {cells.index[row]}, "
                f"but {width:,} in row {cells.index[rows[0]]}; give its vectors one length."
            )
        try:
            vector = np.asarray(without_mask(cell))
            values[row] = vector.astype(float, "K", "unsafe" if vector.dtype == object else "safe")
        except (ValueError, TypeError):
            refuse_containers(name)
    if not width:
        refuse_containers(name)
    return Column(values[:, 0] if width == 1 else values)


def _is_vector(cell: Any) -> bool:
    return pd.api.types.is_list_like(cell, allow_sets=False) and not isinstance(cell, Mapping)


def _is_filled(cell: Any) -> bool:
    return _is_vector(cell) or not (is_blank(cell) or pd.isna(cell))
