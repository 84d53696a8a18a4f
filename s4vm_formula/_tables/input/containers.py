"""Containers of other libraries as pandas frames and plain arrays."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from .columns import in_dictionary_order

# From a frame's column names, those whose values are needed.
Needed: TypeAlias = Callable[[list[str]], Collection[str]]


def is_polars(rows: Any) -> bool:
    return type(rows).__module__.startswith("polars.")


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


def as_named_frame(rows: Any, needed: Needed) -> pd.DataFrame | None:
    if isinstance(rows, pd.DataFrame):
        return rows
    if isinstance(rows, pd.Series):
        return rows.to_frame()
    if is_polars(rows):
        return _from_polars(rows, needed)
    if isinstance(rows, Mapping):
        columns = {name: without_mask(cells) for name, cells in rows.items()}
        is_one_row = all(pd.api.types.is_scalar(value) for value in columns.values())
        return pd.DataFrame([columns] if is_one_row else columns)
    is_records = isinstance(rows, list) and bool(rows) and all(isinstance(r, Mapping) for r in rows)
    if is_records or (isinstance(rows, np.ndarray) and rows.dtype.names):
        return pd.DataFrame(rows)
    if hasattr(rows, "column_names") and hasattr(rows, "to_pandas"):
        # An Arrow table. Its own types need no copy, so a column is read only when it is used.
        return pd.DataFrame(rows.to_pandas(types_mapper=pd.ArrowDtype))
    return None


def _from_polars(rows: Any, needed: Needed) -> pd.DataFrame:
    """Convert column by column, because polars' own `to_pandas` needs pyarrow."""
    import polars as pl

    frame = rows.to_frame() if isinstance(rows, pl.Series) else rows.lazy().collect()
    names = set(needed(frame.columns))

    def convert(series: Any) -> Any:
        if series.name not in names:  # only whether a row is wholly empty depends on it
            return np.where(series.is_null().to_numpy(), np.float32("nan"), np.float32(0))
        if series.dtype == pl.Enum:
            return pd.Categorical(series.to_list(), categories=series.dtype.categories.to_list())
        if series.dtype == pl.Categorical:
            levels = in_dictionary_order(series.drop_nulls().unique().to_list())
            return pd.Categorical(series.to_list(), categories=levels)
        if series.dtype.is_numeric():  # NumPy lacks the widest integers
            return series.cast(pl.Float64).to_numpy()
        return pd.Series(series.to_list())

    return pd.DataFrame({series.name: convert(series) for series in frame}, copy=False)
