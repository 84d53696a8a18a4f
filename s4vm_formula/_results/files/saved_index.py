"""The row labels of a saved model. Kinds that the format does not know are kept as text."""

from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from .checks import one, positions, require

_NAMED_DTYPES = ("object", "string", "boolean", "Int32", "Int64", "Float64")


def write_index(index: "pd.Index[Any]") -> dict[str, Any]:
    if isinstance(index, pd.MultiIndex):
        levels = [write_index(index.get_level_values(i)) for i in range(index.nlevels)]
        return {"kind": "levels", "levels": levels}
    return {"name": _write_one(index.name), **_write_labels(index)}


def read_index(saved: Any, n_rows: int) -> "pd.Index[Any]":
    index: pd.Index[Any] = _read_index(saved)
    require(len(index) == n_rows, "a label for each row")
    return index


def write_factor(factor: Any) -> dict[str, Any]:
    """As in R, the codes count from 1; 0 is a missing value."""
    codes = factor.codes.astype(np.int32) + 1
    return {"levels": write_index(factor.categories), "codes": codes, "ordered": factor.ordered}


def read_factor(saved: Any) -> Any:
    levels = _read_index(saved["levels"])
    codes: Any = positions(saved["codes"], None, below=len(levels) + 1) - 1
    return pd.Categorical.from_codes(codes, levels, one(bool, saved["ordered"]))


def _write_one(label: Any) -> Any:
    if isinstance(label, tuple):
        return [_write_one(part) for part in label]
    if isinstance(label, np.number | np.bool_):
        label = label.item()
    if label is None or label is pd.NA:
        return None
    return label if isinstance(label, bool | int | float | str) else str(label)


def _read_one(saved: Any) -> Any:
    require(not isinstance(saved, dict | np.ndarray), "a label")
    return tuple(map(_read_one, saved)) if isinstance(saved, list) else saved


def _write_labels(index: Any) -> dict[str, Any]:
    if isinstance(index, pd.CategoricalIndex):
        return {"kind": "factor", **write_factor(index)}
    if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex):
        kind = "dates" if isinstance(index, pd.DatetimeIndex) else "durations"
        ticks = index.to_numpy(_time_dtype(kind, index.unit)).view(np.int64)
        return {"kind": kind, "values": ticks, "unit": index.unit, "zone": _zone_name(index)}
    if isinstance(index.dtype, np.dtype) and index.dtype.kind in "biuf":
        return {"kind": "numbers", "values": index.to_numpy()}
    dtype = index.dtype.name if index.dtype.name in _NAMED_DTYPES else None
    return {"kind": "labels", "values": list(map(_write_one, index.tolist())), "dtype": dtype}


def _time_dtype(kind: str, unit: str) -> str:
    require(unit in ("s", "ms", "us", "ns"), "a unit of time")
    return f"{'datetime64' if kind == 'dates' else 'timedelta64'}[{unit}]"


def _zone_name(index: Any) -> str | None:
    zone = getattr(index, "tz", None)
    return zone and (getattr(zone, "key", None) or getattr(zone, "zone", None) or "UTC")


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
            return _in_zone(times, saved["zone"]) if saved["zone"] else times
        case "numbers":
            return pd.Index(one(np.ndarray, saved["values"]))
    require(saved["kind"] == "labels" and saved["dtype"] in (None, *_NAMED_DTYPES), "a known kind")
    labels = list(map(_read_one, one(list, saved["values"])))
    return pd.Index(labels, dtype=saved["dtype"], tupleize_cols=False)


def _in_zone(times: pd.DatetimeIndex, name: str) -> pd.DatetimeIndex:
    times = times.tz_localize("UTC")
    # ZoneInfo vets the name, which pandas might otherwise take for the path of a file.
    return times if name == "UTC" else times.tz_convert(ZoneInfo(name).key)
