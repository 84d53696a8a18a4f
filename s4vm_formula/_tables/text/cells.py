"""Reading a column as texts. Unlike a factor's levels they are not sorted, and may be empty."""

from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..._base.messages import quoted
from ..input.columns import NA, Column, factorize, level_name

MAX_CHARACTERS = 1_000_000  # in one text


def has_strings(cells: "pd.Series[Any]") -> bool:
    return pd.api.types.infer_dtype(cells, skipna=True) in ("string", "mixed", "mixed-integer")


def read_texts(parts: Sequence["pd.Series[Any]"], name: str) -> Column:
    """The cells of all `parts` in turn. The column's levels are the distinct texts."""
    return within_limit(texts_of_any_length(parts, name), name)


def within_limit(column: Column, name: str) -> Column:
    if (longest := max(map(len, column.levels), default=0)) > MAX_CHARACTERS:
        raise ValueError(
            f"Column {quoted(name)} has a text of {longest:,} characters, and the limit is "
            f"{MAX_CHARACTERS:,}; cut it short."
        )
    return column


def texts_of_any_length(parts: Sequence["pd.Series[Any]"], name: str) -> Column:
    try:
        codes, distinct = factorize(_joined(parts))
    except TypeError:
        raise _not_text(name, "lists or other containers") from None
    texts = tuple(cell if type(cell) is str else _as_text(cell, name) for cell in distinct.tolist())
    is_missing = (codes < 0) | (codes == texts.index(NA) if NA in texts else False)
    return Column(np.where(is_missing, np.nan, codes), "text", texts)


def _joined(parts: Sequence["pd.Series[Any]"]) -> "pd.Series[Any]":
    """Arrow's strings stay as they are, since a Python object for each cell is slow to make."""
    if all(part.dtype == parts[0].dtype for part in parts) and _is_arrow_text(parts[0].dtype):
        return pd.concat(parts, ignore_index=True)
    return pd.Series(np.concatenate([part.to_numpy(dtype=object) for part in parts]), dtype=object)


def _is_arrow_text(dtype: Any) -> bool:
    return isinstance(dtype, pd.StringDtype) and dtype.storage == "pyarrow"


def blanks_as_empty(column: Column) -> Column:
    """What `na_action="impute"` does to texts."""
    texts = column.levels if "" in column.levels else (*column.levels, "")
    return Column(np.nan_to_num(column.values, nan=texts.index("")), "text", texts)


def _as_text(cell: Any, name: str) -> str:
    """A spreadsheet makes a number of a text that is only digits."""
    if not isinstance(cell, str | Real | Decimal | np.bool_):
        raise _not_text(name, f"{type(cell).__name__} values")
    return level_name(cell)


def _not_text(name: str, contents: str) -> TypeError:
    return TypeError(
        f"Column {quoted(name)} holds {contents}, but text() needs a text in each cell."
    )
