"""Python's and NumPy's containers as pandas frames."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd


def without_mask(values: Any) -> Any:
    """A masked cell becomes a missing one. NumPy's own conversions show what lies beneath."""
    if isinstance(values, list | tuple) and any(map(np.ma.isMaskedArray, values)):
        return list(map(without_mask, values))
    if not np.ma.isMaskedArray(values):
        return values
    if values.dtype.names:
        return pd.DataFrame({name: without_mask(values[name]) for name in values.dtype.names})
    if not np.ma.is_masked(values):
        return values.data
    kind = values.dtype.kind
    blank: Any = (
        np.nan if kind in "iuf" else np.array("NaT", values.dtype) if kind in "mM" else None
    )
    return np.where(values.mask, blank, values.data)[()]


def as_named_frame(rows: Any) -> pd.DataFrame | None:
    """From a dict of columns, one row as a dict, or records. None if `rows` have no names."""
    if isinstance(rows, pd.DataFrame):
        return rows
    if isinstance(rows, Mapping):
        columns = {name: without_mask(cells) for name, cells in rows.items()}
        is_one_row = all(pd.api.types.is_scalar(value) for value in columns.values())
        return pd.DataFrame([columns] if is_one_row else columns)
    is_records = isinstance(rows, list) and bool(rows) and all(isinstance(r, Mapping) for r in rows)
    if is_records or (isinstance(rows, np.ndarray) and rows.dtype.names):
        return pd.DataFrame(rows)
    return None


def as_array(rows: Any, role: str) -> Any:
    """Rows with no names, as an array of one or two dimensions."""
    if not (isinstance(rows, list | tuple | range) or hasattr(rows, "__array__")):
        raise TypeError(
            f"{role} must be a data frame, an array or a list, not {type(rows).__name__}."
        )
    try:
        array = np.asarray(rows)
    except ValueError:
        raise ValueError(f"The rows of {role} must all have the same length.") from None
    if array.dtype.kind == "U" and isinstance(rows, list | tuple):
        array = np.array(rows, dtype=object)  # or NumPy turns the numbers among text into text
    if array.ndim not in (1, 2):
        raise ValueError(f"{role} must have one or two dimensions, not {array.ndim}.")
    return array
