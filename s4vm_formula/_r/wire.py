"""Values as bytes, to and from R. `r-bridge/R/python-wire.R` is the other end.

reticulate and rpy2 both corrupt missing values, and older reticulate cannot convert NumPy 2's
arrays. A raw vector passes through all of them unharmed.

A value is its kind, its rank, its shape and its cells, little-endian and in R's column order.
A `Message` goes as its parts, for R to word.
"""

import io
import math
import re
from collections.abc import Iterator, Mapping
from itertools import cycle
from typing import Any

import numpy as np

from .._base.messages import Fix, Message

_NULL, _LOGICAL, _NUMBER, _TEXT, _LIST, _MESSAGE, _RAW = range(7)
_ARGUMENT = re.compile(r"`([a-z_]+)`")
_CELL = {_LOGICAL: "?", _NUMBER: "<f8"}
_COUNT = "<i4"


def encode(value: Any) -> bytes:
    """A mapping becomes a named list, a list or tuple text, and an array numbers or logicals."""
    return b"".join(_pieces(value))


def decode(message: bytes) -> Any:
    """R has no scalars, so a single number or text comes in an array or a list of one."""
    return _read(io.BytesIO(message))


def _pieces(value: Any) -> Iterator[bytes]:
    if value is None:
        yield _counts(_NULL, 0)
    elif isinstance(value, Message):
        kinds, values = zip(*_fixes(value), strict=True) if value else ((), ())
        yield _counts(_MESSAGE, 0)
        for item in (kinds, *values):
            yield from _pieces(item)
    elif isinstance(value, bytes):
        yield from (_counts(_RAW, 1, len(value)), value)
    elif isinstance(value, Mapping):
        yield _counts(_LIST, 0)
        for item in (list(value), *value.values()):
            yield from _pieces(item)
    elif isinstance(value, str | list | tuple):
        texts = [text.encode() for text in ([value] if isinstance(value, str) else value)]
        yield _counts(_TEXT, 1, len(texts), *map(len, texts))
        yield from texts
    else:
        cells = np.atleast_1d(value)
        kind = _LOGICAL if cells.dtype == bool else _NUMBER
        yield _counts(kind, cells.ndim, *cells.shape)
        yield cells.astype(_CELL[kind], copy=False).tobytes(order="F")


def _fixes(message: Message) -> Iterator[Fix]:
    for part in message.parts:
        if isinstance(part, Fix):
            is_numbers = isinstance(part.value, list) and str not in map(type, part.value)
            yield Fix(part.kind, np.array(part.value)) if is_numbers else part
        else:
            yield from map(Fix, cycle(["text", "argument"]), _ARGUMENT.split(part))


def _counts(*counts: int) -> bytes:
    return np.array(counts, dtype=_COUNT).tobytes()


def _read(stream: io.BytesIO) -> Any:
    kind, rank = _cells(stream, _COUNT, 2).tolist()
    shape = _cells(stream, _COUNT, rank).tolist()
    if kind == _NULL:
        return None
    if kind == _LIST:
        return {name: _read(stream) for name in _read(stream)}
    if kind == _RAW:
        return stream.read(shape[0])
    if kind == _TEXT:
        sizes = _cells(stream, _COUNT, shape[0])
        return [stream.read(size).decode(errors="replace") for size in sizes]
    return _cells(stream, _CELL[kind], math.prod(shape)).reshape(shape, order="F").copy(order="C")


def _cells(stream: io.BytesIO, dtype: str, count: int) -> Any:
    return np.frombuffer(stream.read(count * np.dtype(dtype).itemsize), dtype)
