"""rpy2's formulas, data frames, matrices and vectors as Python's, with every kind of NA kept.

rpy2's own conversion turns an integer NA into -2147483648 and a text NA into "NA".
"""

from typing import Any

import numpy as np
import pandas as pd


def from_rpy2(value: Any) -> Any:
    """Anything else is returned as it is, and R is not started."""
    if not type(value).__module__.startswith("rpy2."):
        return value
    if "formula" in value.rclass:
        return _r("deparse1", value, control=_r("c", "digits17", "niceNames"))[0]
    if "data.frame" in value.rclass:
        return _frame(value)
    if "matrix" in value.rclass:
        is_named = _r("length", _r("colnames", value))[0] > 0
        frame = _frame(_r("as.data.frame", value))
        return frame if is_named else frame.to_numpy(dtype=float, na_value=np.nan)
    return pd.Series(_cells(value))


def _r(function: str, *arguments: Any, **keywords: Any) -> Any:
    """Call a base function below the level at which rpy2 applies its converters."""
    from rpy2 import rinterface

    return rinterface.baseenv[function](*arguments, **keywords)


def _frame(frame: Any) -> pd.DataFrame:
    index = pd.Index(list(_r("attr", frame, "row.names")))
    table = pd.DataFrame(dict(enumerate(map(_cells, _r("as.list", frame)))), index)
    return table.set_axis(list(_r("names", frame)), axis="columns")


def _cells(vector: Any) -> Any:
    kind = _r("typeof", vector)[0]
    if kind == "character":
        return [None if na else text for text, na in zip(vector, _r("is.na", vector), strict=True)]
    if kind not in ("logical", "integer", "double") or _r("NCOL", vector)[0] > 1:
        # Like any column of containers, it is refused by name if a formula reads it.
        return [[] for _ in range(_r("NROW", vector)[0])]
    numbers = _numbers(vector)
    if "factor" in vector.rclass:
        return _categorical(numbers, _cells(_r("levels", vector)), "ordered" in vector.rclass)
    if "Date" in vector.rclass or "POSIXct" in vector.rclass:
        return pd.to_datetime(numbers, unit="D" if "Date" in vector.rclass else "s")
    return (
        numbers
        if kind == "double"
        else pd.array(numbers, "boolean" if kind == "logical" else "Int64")
    )


def _numbers(vector: Any) -> Any:
    return np.array(_r("as.double", vector).memoryview())


def _categorical(codes: Any, levels: Any, ordered: bool) -> Any:
    """A level may itself be NA, as after addNA()."""
    cells = np.array([None, *levels], dtype=object)[np.nan_to_num(codes).astype(int)]
    return pd.Categorical(cells, [level for level in levels if level is not None], ordered)
