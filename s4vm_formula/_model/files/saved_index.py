"""The row labels of a saved model. Kinds that the format does not know are kept as text."""

import datetime as dt
import re
from decimal import Decimal
from importlib.util import find_spec
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from .checks import expect, one
from .schema import Positions

_NAMED_DTYPES = (
    *("object", "string", "boolean", "Float32", "Float64"),
    *(f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)),
)
_ARROW_TYPE = re.compile(
    r"timestamp\[(\w+), tz=(\w[\w/+-]*|[-+][\d:]+)\]|(?:date|time|duration)\w*\[\w+\]"
    r"|u?int\d+|bool|float|double|(?:large_)?string"
)
_ZONEINFO = "zoneinfo:"
# Labels that JSON lacks are kept as text, beside their kind. A datetime is also a date.
_KINDS: dict[str, tuple[type, Any]] = {
    "timestamp": (pd.Timestamp, pd.Timestamp),
    "datetime": (dt.datetime, dt.datetime.fromisoformat),
    "date": (dt.date, dt.date.fromisoformat),
    "time": (dt.time, dt.time.fromisoformat),
    "duration": (dt.timedelta, pd.Timedelta),
    "decimal": (Decimal, Decimal),
}


def write_index(index: "pd.Index[Any]") -> dict[str, Any]:
    if isinstance(index, pd.MultiIndex):
        levels = [write_index(index.get_level_values(i)) for i in range(index.nlevels)]
        return {"kind": "levels", "levels": levels}
    return {"name": _write_one(index.name), **_write_labels(index)}


def read_index(saved: Any, n_rows: int) -> "pd.Index[Any]":
    index: pd.Index[Any] = _read_index(saved)
    expect(len(index) == n_rows, "a label for each row")
    return index


def write_factor(factor: Any) -> dict[str, Any]:
    """As in R, the codes count from 1; 0 is a missing value."""
    codes = factor.codes.astype(np.int32) + 1
    return {"levels": write_index(factor.categories), "codes": codes, "ordered": factor.ordered}


def read_factor(saved: Any) -> Any:
    levels = _read_index(saved["levels"])
    codes = Positions(None, below=len(levels) + 1).read(saved["codes"], {}) - 1
    return pd.Categorical.from_codes(codes, levels, one(bool, saved["ordered"]))


def _write_one(label: Any) -> Any:
    if isinstance(label, tuple):
        return [_write_one(part) for part in label]
    if isinstance(label, np.number | np.bool_):
        label = label.item()
    if label is None or label is pd.NA or label is pd.NaT:
        return None
    for kind, (of_kind, _) in _KINDS.items():
        if isinstance(label, of_kind):
            text = str(pd.Timedelta(label) if isinstance(label, dt.timedelta) else label)
            return {"kind": kind, "text": text, "zone": _zone_name(getattr(label, "tzinfo", None))}
    return label if isinstance(label, bool | int | float | str) else str(label)


def _read_one(saved: Any) -> Any:
    expect(not isinstance(saved, np.ndarray), "a label")
    if isinstance(saved, dict):
        label = _KINDS[saved["kind"]][1](one(str, saved["text"]))
        is_zoned = isinstance(label, dt.datetime) and saved["zone"] is not None
        return label.astimezone(_zone(saved["zone"])) if is_zoned else label
    return tuple(map(_read_one, saved)) if isinstance(saved, list) else saved


def _write_labels(index: Any) -> dict[str, Any]:
    if isinstance(index, pd.CategoricalIndex):
        return {"kind": "factor", **write_factor(index)}
    if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex):
        kind = "dates" if isinstance(index, pd.DatetimeIndex) else "durations"
        ticks = index.to_numpy(_time_dtype(kind, index.unit)).view(np.int64)
        zone = _zone_name(getattr(index, "tz", None))
        return {"kind": kind, "values": ticks, "unit": index.unit, "zone": zone}
    if isinstance(index.dtype, np.dtype) and index.dtype.kind in "biuf":
        return {"kind": "numbers", "values": index.to_numpy()}
    labels, arrow_type = list(map(_write_one, index.tolist())), None
    if isinstance(index.dtype, pd.ArrowDtype):
        arrow_type = str(index.dtype.pyarrow_dtype)
    if arrow_type and _ARROW_TYPE.fullmatch(arrow_type):
        return {"kind": "arrow", "values": labels, "dtype": arrow_type}
    dtype = index.dtype.name if index.dtype.name in _NAMED_DTYPES else None
    return {"kind": "labels", "values": labels, "dtype": dtype}


def _time_dtype(kind: str, unit: str) -> str:
    expect(unit in ("s", "ms", "us", "ns"), "a unit of time")
    return f"{'datetime64' if kind == 'dates' else 'timedelta64'}[{unit}]"


def _zone_name(zone: Any) -> str | float | None:
    """Its name in the time zone database, or its fixed offset in seconds."""
    if zone is None:
        return None
    if isinstance(zone, ZoneInfo) and zone.key:  # to pandas 2, not the same as a zone by that name
        return _ZONEINFO + zone.key
    of_dateutil = getattr(zone, "_filename", "").partition("zoneinfo/")[2]
    name = getattr(zone, "zone", None) or of_dateutil
    return name or (zone.utcoffset(None) or dt.timedelta()).total_seconds() or "UTC"


def _zone(saved: Any) -> Any:
    if isinstance(saved, float):
        return dt.timezone(dt.timedelta(seconds=saved))
    # ZoneInfo vets the name, which pandas might otherwise take for the path of a file.
    zone = dt.UTC if saved == "UTC" else ZoneInfo(saved.removeprefix(_ZONEINFO))
    return zone if saved.startswith(_ZONEINFO) else pd.DatetimeTZDtype(tz=saved).tz


def _read_index(saved: Any) -> Any:
    if saved["kind"] != "levels":
        return _read_labels(saved).rename(_read_one(saved["name"]))
    return pd.MultiIndex.from_arrays([_read_index(level) for level in saved["levels"]])


def _read_labels(saved: Any) -> Any:
    match saved["kind"]:
        case "factor":
            return pd.CategoricalIndex(read_factor(saved))
        case "dates" | "durations":
            dtype = _time_dtype(saved["kind"], saved["unit"])
            times: Any = pd.Index(one(np.ndarray, saved["values"]).view(dtype))
            return (
                times.tz_localize("UTC").tz_convert(_zone(saved["zone"]))
                if saved["zone"]
                else times
            )
        case "numbers":
            return pd.Index(one(np.ndarray, saved["values"]))
        case "arrow":
            return _in_arrow(list(map(_read_one, one(list, saved["values"]))), saved["dtype"])
    expect(saved["kind"] == "labels" and saved["dtype"] in (None, *_NAMED_DTYPES), "a known kind")
    labels = list(map(_read_one, one(list, saved["values"])))
    return pd.Index(labels, dtype=saved["dtype"], tupleize_cols=False)


def _in_arrow(labels: list[Any], name: str) -> Any:
    if not find_spec("pyarrow"):  # the model must open wherever this package is
        return pd.Index(labels)
    import pyarrow as pa

    parts: Any = _ARROW_TYPE.fullmatch(name)
    expect(parts, "a known type")
    if parts[2] and parts[2][0] not in "+-":
        _zone(parts[2])
    kind = pa.timestamp(parts[1], parts[2]) if parts[2] else pa.type_for_alias(name)
    return pd.Index(labels, dtype=pd.ArrowDtype(kind))
