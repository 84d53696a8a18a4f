"""rpy2's formulas, data frames, matrices and vectors as Python's, with every kind of NA kept.

rpy2's own conversion turns an integer NA into -2147483648 and a text NA into "NA".
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

# Without these packages' methods, their columns would be read by their storage.
_METHOD_HOMES = {"haven_labelled": "haven", "integer64": "bit64"}
_ATOMIC = ("logical", "integer", "double", "character")
_CONTAINER: dict[Any, Any] = {}  # for a cell that is refused, by name, if a formula reads it


def from_rpy2(value: Any) -> Any:
    """Convert an object of rpy2. Anything else is returned as it is, and R is not started."""
    if not type(value).__module__.startswith("rpy2."):
        return value
    if "formula" in value.rclass:
        return _r("deparse1", value, control=_r("c", "digits17", "niceNames"))[0]
    if "data.frame" in value.rclass:
        return _frame(value)
    if _is(value, "sparseMatrix"):
        return _sparse(value)
    if _r("isS4", value)[0] and _r("length", _r("dim", value))[0] == 2:
        if not _is(value, "Matrix"):
            raise TypeError(f"Convert R's {value.rclass[0]} to a matrix, or to a Matrix if sparse.")
        value = _r("as.matrix", value)
    if "matrix" in value.rclass:
        is_named = _r("length", _r("colnames", value))[0] > 0
        frame = _frame(_r("as.data.frame", value))
        return frame if is_named else frame.to_numpy(dtype=float, na_value=np.nan)
    return pd.Series(_cells(value))


def _r(function: str, *arguments: Any, **keywords: Any) -> Any:
    """Call a base function below the level at which rpy2 applies its converters."""
    from rpy2 import rinterface

    return rinterface.baseenv[function](*arguments, **keywords)


def _is(value: Any, r_class: str) -> bool:
    return bool(_r("inherits", value, r_class)[0])


def _sparse(matrix: Any) -> Any:
    for r_class in ("dMatrix", "generalMatrix", "TsparseMatrix"):
        matrix = _r("getExportedValue", "methods", "as")(matrix, r_class)
    rows, columns, shape = (_numbers(matrix.do_slot(s)).astype(int) for s in ("i", "j", "Dim"))
    return sparse.csr_array((_numbers(matrix.do_slot("x")), (rows, columns)), tuple(shape))


def _frame(frame: Any) -> pd.DataFrame:
    index = pd.Index(list(_r("attr", frame, "row.names")))
    table = pd.DataFrame(dict(enumerate(map(_cells, _r("as.list", frame)))), index)
    return table.set_axis(list(_r("as.character", _r("names", frame))), axis="columns")


def _cells(vector: Any) -> Any:
    """One R column as a list or an array that pandas takes, by its class and then its storage."""
    if tuple(vector.rclass) == ("numeric",):  # each call to R is slow, and tables can be wide
        return np.where(np.isnan(plain := _doubles(vector)), np.nan, plain)
    for r_class in _METHOD_HOMES.keys() & set(vector.rclass):
        if not _r("requireNamespace", _METHOD_HOMES[r_class], quietly=True)[0]:
            raise TypeError(f"Install R's package {_METHOD_HOMES[r_class]} to read {r_class}.")
    if _is(vector, "POSIXlt"):
        vector = _r("as.POSIXct", vector)
    kind = _r("typeof", vector)[0]
    if _r("is.matrix", vector)[0] and _r("is.numeric", vector)[0]:
        return list(_numbers(vector).reshape(-1, _r("NROW", vector)[0]).T)
    is_list = kind == "list" and not {"data.frame", "vctrs_rcrd"} & set(vector.rclass)
    if not (is_list or kind in _ATOMIC) or _r("NCOL", vector)[0] > 1:
        return [_CONTAINER] * _r("NROW", vector)[0]
    if is_list:
        return [_vector(cell) for cell in _r("unclass", vector)]
    if kind == "character":
        return [None if na else text for text, na in zip(vector, _r("is.na", vector), strict=True)]
    if _is(vector, "integer64"):  # doubles would merge long identifiers
        return pd.array(
            [text and int(text) for text in _cells(_r("as.character", vector))], "Int64"
        )
    numbers = _numbers(vector)
    if _is(vector, "factor"):
        return _categorical(numbers, _cells(_r("levels", vector)), _is(vector, "ordered"))
    # No time is infinite. As a number, it is refused by name if a formula reads it.
    if {"Date", "POSIXct", "difftime"} & set(vector.rclass) and not np.isinf(numbers).any():
        return _times(vector, numbers)
    if kind == "double":
        return numbers
    return pd.array(numbers, "boolean" if kind == "logical" else "Int64")


def _vector(cell: Any) -> Any:
    """One cell of a list column. NULL and a lone NA are missing."""
    if _r("length", cell)[0] <= 1 and all(_r("is.na", cell)):
        return None
    return _numbers(cell) if _r("is.numeric", cell)[0] or _is(cell, "logical") else _CONTAINER


def _numbers(vector: Any, **keywords: str) -> Any:
    """By the vector's own methods: SPSS's columns, for one, declare some numbers missing."""
    numbers = _doubles(_r("as.double", vector, **keywords))
    numbers[_doubles(_r("as.double", _r("is.na", vector))) == 1] = np.nan
    return numbers


def _doubles(vector: Any) -> Any:
    return np.array(vector.memoryview()) if len(vector) else np.empty(0)


def _times(vector: Any, numbers: Any) -> Any:
    """A Date, POSIXct or difftime, whose `numbers` are days, seconds or in its units."""
    if _is(vector, "difftime"):
        return np.round(_numbers(vector, units="secs") * 1e6).astype("timedelta64[us]")
    if _is(vector, "Date") and not (numbers % 1 > 0).any():
        return numbers.astype("datetime64[D]").astype(object)
    return np.round(numbers * (86_400e6 if _is(vector, "Date") else 1e6)).astype("datetime64[us]")


def _categorical(codes: Any, levels: Any, ordered: bool) -> Any:
    """A level may itself be NA, as after addNA()."""
    cells = np.array([None, *levels], dtype=object)[np.nan_to_num(codes).astype(int)]
    return pd.Categorical(cells, [level for level in levels if level is not None], ordered)
