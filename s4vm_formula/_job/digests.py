"""Digests of cells and rows, by which a row is known again on another day.

A cell's digest rests on its value and not on its type, so R, each library of frames and a
spreadsheet agree: 7, 7.0 and "007" are one value, and so are a date and its ISO text. Letter case,
white space and the digits that single precision drops do not count. Folders hold these digests,
so they must never change.
"""

import datetime
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._base.arrays import Floats
from .._tables.input.columns import factorize
from .._tables.input.vectors import holds_vectors

CellDigests: TypeAlias = NDArray[np.uint32]
RowDigests: TypeAlias = NDArray[np.uint64]

BLANK = 0  # the digest of an empty cell

_VECTOR_START = 16  # so many of a vector's numbers count; r-bridge/R/data-job.R sends no more
_LONGEST_VALUE = 40  # characters in a text that may spell a number or a time
_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|[-+]?inf")
_ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys(("na", "n/a", "nan", "null", "none"), np.nan)
_SPACES = bytes(range(ord(" ") + 1))  # with the control characters, which no sheet can hold
_EPOCH = datetime.datetime(1970, 1, 1)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def cell_digests(cells: "pd.Series[Any]") -> CellDigests:
    if cells.dtype.kind in "iufb":
        return _of_numbers(cells.to_numpy(dtype=float, na_value=np.nan))
    if cells.dtype.kind == "M":
        moments = pd.to_datetime(cells, utc=True).dt.tz_localize(None).to_numpy()
        seconds = moments.astype("datetime64[s]").astype(float)
        return _of_numbers(np.where(cells.isna(), np.nan, seconds))
    if holds_vectors(cells):
        return np.fromiter(map(_of_vector, cells), np.uint32, len(cells))
    try:
        codes, distinct = factorize(cells)
    except TypeError:  # containers, which a sheet shows as text
        codes, distinct = factorize(cells.map(str, na_action="ignore"))
    values = [*map(_plain, distinct.tolist()), np.nan]  # a missing cell has the code -1
    numbers = np.array([np.nan if type(value) is bytes else value for value in values])
    texts = [zlib.crc32(value) if type(value) is bytes else BLANK for value in values]
    return np.asarray((_of_numbers(numbers) | np.array(texts, np.uint32))[codes])


def row_digests(columns: Iterable[CellDigests], n_rows: int) -> RowDigests:
    digests = np.zeros(n_rows, np.uint64)
    for column in columns:
        digests ^= column
        digests *= _MIXER
        digests ^= digests >> np.uint64(29)
    return digests


def _of_numbers(numbers: Floats) -> CellDigests:
    with np.errstate(over="ignore", invalid="ignore"):
        singles = numbers.astype(np.float32) + np.float32(0)  # so that -0 is 0
    digests: CellDigests = ~singles.view(np.uint32)
    # Single precision would merge large counts, and times that are a minute apart.
    sizes = np.abs(singles)
    is_large = (sizes > 2**24) & (sizes < 1e15)
    digests[is_large] = np.rint(numbers[is_large]).astype(np.int64).astype(np.uint32)
    digests[np.isnan(singles)] = BLANK
    return digests


def _of_vector(cell: Any) -> int:
    if not pd.api.types.is_list_like(cell):
        return BLANK
    try:
        start = np.asarray(cell[:_VECTOR_START], dtype="<f4")
    except (TypeError, ValueError, KeyError):  # a list of tags, say
        return zlib.crc32(_letters(str(list(cell))))
    return BLANK if np.isnan(start).any() else zlib.crc32(start.tobytes())


def _plain(value: Any) -> float | bytes:
    """A number, or else the letters of a text."""
    if isinstance(value, str):
        return _spelled(value.strip())
    if isinstance(value, Real | Decimal | np.bool_):
        return _spelled(str(value)) if isinstance(value, int) else float(value)  # ints may be huge
    return _seconds(value) if isinstance(value, datetime.date) else _letters(str(value))


def _spelled(text: str) -> float | bytes:
    if len(text) > _LONGEST_VALUE:
        return _letters(text)
    if (lower := text.lower()) in _WORDS:
        return _WORDS[lower]
    if _NUMBER.fullmatch(lower):
        return float(lower.replace(",", "."))
    if _ISO_DAY.match(text):
        with suppress(ValueError):
            return _seconds(datetime.datetime.fromisoformat(text))
    return _letters(text)


def _letters(text: str) -> bytes:
    return text.encode(errors="ignore").translate(None, _SPACES).lower()


def _seconds(moment: datetime.date) -> float:
    """Whole ones since 1970. A time with no zone counts as UTC."""
    if not isinstance(moment, datetime.datetime):
        moment = datetime.datetime.combine(moment, datetime.time())
    since = moment.replace(tzinfo=None) - _EPOCH - (moment.utcoffset() or datetime.timedelta())
    return float(since // datetime.timedelta(seconds=1))
