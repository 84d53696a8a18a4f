"""Data frames of any library, through narwhals. A column becomes pandas' own when it is read."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from .columns import in_dictionary_order


def as_frame(rows: Any) -> Any:
    """A pandas or a narwhals frame or series, with nothing copied. Anything else stays as it is."""
    if _is_beyond_narwhals(rows):
        wrapped = rows.to_pandas(types_mapper=pd.ArrowDtype)
        return wrapped if wrapped.ndim == 2 else _in_narwhals(wrapped)
    if isinstance(rows, pd.DataFrame | pd.Series):
        return rows
    frame = nw.from_native(rows, pass_through=True, allow_series=True)
    return as_frame(frame.collect().to_native()) if isinstance(frame, nw.LazyFrame) else frame


def _is_beyond_narwhals(rows: Any) -> bool:
    """Arrow's arrays and batches, and its tables with pandas' row labels or repeated names."""
    if not nw.dependencies.is_pyarrow_table(rows):
        return hasattr(rows, "__arrow_c_array__") and hasattr(rows, "to_pandas")
    return bool(rows.schema.pandas_metadata) or len(set(rows.column_names)) < rows.num_columns


def _in_narwhals(cells: Any) -> Any:
    return nw.from_native(cells.array.__arrow_array__(), series_only=True)


def is_number_dtype(dtype: Any) -> bool:
    """Whether NumPy can take such a column as numbers. It lacks the widest integers."""
    if isinstance(dtype, nw.dtypes.DType):
        return dtype.is_float() or (dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128))
    return dtype.kind in "iuf"


def in_pandas(cells: Any, index: "pd.Index[Any]") -> "pd.Series[Any]":
    """A column with the dtype that pandas itself has for such values."""
    if isinstance(cells, nw.Series):
        return pd.Series(_values(cells), index, name=cells.name or None, copy=False)
    if isinstance(cells.dtype, pd.ArrowDtype) and not is_number_dtype(cells.dtype):
        return pd.Series(_values(_in_narwhals(cells)), index, name=cells.name)
    return cells  # type: ignore[no-any-return]


def _values(cells: Any) -> Any:
    dtype = cells.dtype
    if dtype in (nw.Categorical, nw.Enum):
        return _categorical(cells)
    if dtype == nw.Datetime and dtype.time_zone:
        return pd.to_datetime(cells.to_numpy(), utc=True).array
    if dtype == nw.Date:
        return cells.to_numpy().astype(object)
    if dtype in (nw.List, nw.Array):
        vectors = np.fromiter(cells.to_numpy(), object, len(cells))
        vectors[cells.is_null().to_numpy()] = None
        return vectors
    if is_number_dtype(dtype) and dtype.is_integer() and cells.null_count():
        # Floats would merge long identifiers.
        return pd.arrays.IntegerArray(cells.fill_null(0).to_numpy(), cells.is_null().to_numpy())
    if is_number_dtype(dtype) or dtype in (nw.Boolean, nw.String, nw.Datetime, nw.Duration):
        return cells.to_numpy()
    return np.fromiter(cells.to_list(), object, len(cells))


def _categorical(cells: Any) -> Any:
    """Declared levels keep their order, and others are sorted."""
    if not (chunks := getattr(cells.to_native(), "chunks", None)):
        is_declared = cells.dtype == nw.Enum
        levels = cells.dtype.categories if is_declared else cells.drop_nulls().unique().to_list()
        levels = levels if is_declared else in_dictionary_order(levels)
        return pd.Categorical(cells.to_numpy(), levels, nw.is_ordered_categorical(cells))
    # narwhals cannot join Arrow's dictionaries if they hold a null or string views.
    own = [pd.Index(chunk.dictionary.to_pylist(), dtype=object) for chunk in chunks]
    known = own[0].append(own[1:]).dropna().unique()
    codes = (
        np.append(known.get_indexer(levels), -1)[chunk.indices.cast("int64").fill_null(-1)]
        for chunk, levels in zip(chunks, own, strict=True)
    )
    return pd.Categorical.from_codes(np.concatenate([*codes]), known, chunks[0].type.ordered)
