"""Data frames of any library, through narwhals. A column is converted to pandas when it is read."""

import json
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from .columns import in_dictionary_order, refuse_containers
from .lazy_frames import collected
from .times import SECONDS_IN_A_DAY

_PERIOD = "pandas.period"  # the name of pandas' extension type in Arrow and polars
_DAYS_IN_A_MONTH = 30  # in an interval, as DuckDB and PostgreSQL count it


def as_frame(rows: Any) -> Any:
    """A pandas or a narwhals frame or series, with nothing copied. Anything else stays as it is."""
    rows = collected(rows)
    if isinstance(rows, pd.DataFrame | pd.Series):
        return rows
    if _is_beyond_narwhals(rows):
        wrapped = rows.to_pandas(types_mapper=pd.ArrowDtype)
        return _with_periods(wrapped, rows.schema) if wrapped.ndim == 2 else _in_narwhals(wrapped)
    return nw.from_native(rows, pass_through=True, allow_series=True)


def _is_beyond_narwhals(rows: Any) -> bool:
    """Arrow's arrays and batches, and its tables with pandas' metadata or repeated names."""
    if not nw.dependencies.is_pyarrow_table(rows):
        return hasattr(rows, "__arrow_c_array__") and hasattr(rows, "to_pandas")
    has_repeated_names = len(set(rows.column_names)) < rows.num_columns
    has_periods = any(map(_period_metadata, rows.schema))
    return bool(rows.schema.pandas_metadata) or has_repeated_names or has_periods


def _in_narwhals(cells: Any) -> Any:
    return nw.from_native(cells.array.__arrow_array__(), series_only=True)


def _period_metadata(field: Any) -> Any:
    """Until pandas has told Arrow of its types, a period is an integer with a note on its field."""
    notes = field.metadata or {}
    is_period = notes.get(b"ARROW:extension:name") == _PERIOD.encode()
    return notes[b"ARROW:extension:metadata"] if is_period else None


def _with_periods(frame: pd.DataFrame, schema: Any) -> pd.DataFrame:
    for field in schema:
        if field.name in frame.columns and (metadata := _period_metadata(field)):
            frame[field.name] = _periods(_in_narwhals(frame[field.name]), metadata)
    return frame


def _periods(ordinals: Any, metadata: str | bytes) -> Any:
    """From a narwhals series of the periods' numbers, and the JSON that has their frequency."""
    numbers = ordinals.fill_null(0).to_numpy()
    periods = pd.PeriodIndex.from_ordinals(numbers, freq=json.loads(metadata)["freq"])
    return periods.where(~ordinals.is_null().to_numpy()).array


def is_number_dtype(dtype: Any) -> bool:
    """Whether NumPy can take such a column as numbers. It lacks the widest integers."""
    if isinstance(dtype, nw.dtypes.DType):
        return dtype.is_float() or (dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128))
    return dtype.kind in "iuf"


def in_pandas(cells: Any, index: "pd.Index[Any]") -> "pd.Series[Any]":
    """A column with the dtype that pandas itself has for such values."""
    if isinstance(cells, nw.Series):
        return pd.Series(_values(cells, cells.name), index, name=cells.name or None, copy=False)
    if isinstance(cells.dtype, pd.ArrowDtype) and not is_number_dtype(cells.dtype):
        return pd.Series(_values(_in_narwhals(cells), str(cells.name)), index, name=cells.name)
    return cells  # type: ignore[no-any-return]


def _values(cells: Any, name: str) -> Any:
    """The cells of a narwhals series, as a NumPy or pandas array."""
    dtype = cells.dtype
    if dtype in (nw.Categorical, nw.Enum):
        return _categorical(cells, name)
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
    return _other_values(cells)


def _other_values(cells: Any) -> Any:
    """Of the types that narwhals does not know. Periods and intervals must not pass as numbers."""
    native = cells.to_native()
    if nw.dependencies.is_pyarrow_chunked_array(native):
        if _is_pandas_type(native.type):
            return native.to_pandas().array
        if native.type == "month_day_nano_interval":
            return pd.to_timedelta(list(map(_seconds_in, native.to_pylist())), unit="s").array
    elif hasattr(native.dtype, "ext_name") and native.dtype.ext_name() == _PERIOD:
        ordinals = nw.from_native(native.ext.storage(), series_only=True)
        return _periods(ordinals, native.dtype.ext_metadata())
    return np.fromiter(cells.to_list(), object, len(cells))


def _is_pandas_type(arrow_type: Any) -> bool:
    return str(getattr(arrow_type, "extension_name", "")).startswith("pandas.")


def _seconds_in(interval: Any) -> float:
    if interval is None:
        return np.nan
    days = interval.months * _DAYS_IN_A_MONTH + interval.days
    return float(days * SECONDS_IN_A_DAY + interval.nanoseconds / 1e9)


def _categorical(cells: Any, name: str) -> Any:
    """Declared levels keep their order, and others are sorted."""
    if chunks := getattr(cells.to_native(), "chunks", None):
        return _from_arrow_dictionaries(chunks, name)
    if cells.dtype == nw.Enum:
        return pd.Categorical(cells.to_numpy(), cells.dtype.categories, ordered=True)
    levels = in_dictionary_order(cells.drop_nulls().unique().to_list())
    # Before polars 1.32, a Categorical passes for ordered, in the order that its texts came in.
    is_ordered = not cells.implementation.is_polars() and nw.is_ordered_categorical(cells)
    return pd.Categorical(cells.to_numpy(), levels, is_ordered)


def _from_arrow_dictionaries(chunks: list[Any], name: str) -> Any:
    """narwhals cannot join the chunks' dictionaries if they hold a null or string views."""
    dictionaries = [_levels_in(chunk.dictionary) for chunk in chunks]
    try:
        levels = dictionaries[0].append(dictionaries[1:]).dropna().unique()
    except TypeError:
        refuse_containers(name)
    codes = (
        np.append(levels.get_indexer(dictionary), -1)[chunk.indices.cast("int64").fill_null(-1)]
        for chunk, dictionary in zip(chunks, dictionaries, strict=True)
    )
    return pd.Categorical.from_codes(np.concatenate([*codes]), levels, chunks[0].type.ordered)


def _levels_in(dictionary: Any) -> "pd.Index[Any]":
    is_pandas = _is_pandas_type(dictionary.type)  # the intervals of `pd.cut`, or periods
    levels = list(dictionary.to_pandas()) if is_pandas else dictionary.to_pylist()
    index: pd.Index[Any] = pd.Index(levels, dtype=object)
    return index
