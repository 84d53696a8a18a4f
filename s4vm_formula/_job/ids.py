"""A row's ID as text: the one spelling and the one order that sheets, Python and R share."""

import hashlib
import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd

from .._base.arrays import Ints
from .._base.messages import count, listed, quoted
from .._tables.input.columns import LARGEST_EXACT_INTEGER

LONGEST_NAME = 255  # characters in an ID or a class

# What XML cannot hold.
UNWRITABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, eq=False)
class RowIds:
    """A job numbers the rows in the order of their IDs, so that sorting the table changes nothing.

    Attributes:
        texts: The IDs, shortest first and then by code point, which puts numbers in their order.
        positions: (n_rows,) Where each of those rows is in the table.
    """

    texts: list[str]
    positions: Ints

    @classmethod
    def read(cls, cells: "pd.Series[Any]", name: str) -> "RowIds":
        """Whole numbers are spelled in plain digits, and text without the spaces around it."""
        if not len(cells):
            raise ValueError("`data` has no rows.")
        _check_filled(int(cells.isna().sum()), name)
        if cells.dtype.kind == "f" and cells.abs().lt(LARGEST_EXACT_INTEGER).all():
            cells = cells.astype("int64") if cells.mod(1).eq(0).all() else cells
        if cells.dtype.kind in "iu" and cells.min() >= 0:
            positions: Ints = np.argsort(cells.to_numpy(), kind="stable")
            ordered = cells.to_numpy()[positions]
            texts = list(map(str, ordered.tolist()))
        else:
            texts = [c.strip() if isinstance(c, str) else _spell(c, name) for c in cells.tolist()]
            positions, ordered = _sort(texts, name)
            texts = np.array(texts, dtype=object)[positions].tolist()
        if len(repeats := np.flatnonzero(ordered[1:] == ordered[:-1])):
            repeated = list(dict.fromkeys(texts[row] for row in repeats))
            raise _refusal(name, f"must be unique, but repeats {listed(repeated, 3)}")
        return cls(texts, positions)

    def __len__(self) -> int:
        return len(self.texts)

    def __contains__(self, id: str) -> bool:
        return self.row_of(id) is not None

    def row_of(self, id: str) -> int | None:
        row = bisect_left(self.texts, (len(id), id), key=lambda text: (len(text), text))
        return row if row < len(self.texts) and self.texts[row] == id else None

    def rows_of(self, ids: list[str] | set[str]) -> Ints:
        """Of those IDs that the table has."""
        return np.array([row for row in map(self.row_of, ids) if row is not None], dtype=np.intp)

    @cached_property
    def rows(self) -> Ints:
        """The job's number of each row of the table."""
        rows = np.empty_like(self.positions)
        rows[self.positions] = np.arange(len(rows))
        return rows

    @cached_property
    def digest(self) -> str:
        """The same for two tables only if they have the same IDs."""
        return hashlib.sha256("\0".join(self.texts).encode()).hexdigest()


def _spell(cell: Any, name: str) -> str:
    if isinstance(cell, float) and cell.is_integer():
        if abs(cell) >= LARGEST_EXACT_INTEGER:
            raise _refusal(
                name,
                f"has numbers such as {cell:.6g}, too long for floating point to keep every "
                "digit; read the column as text",
            )
        return str(int(cell))
    if not isinstance(cell, Integral | UUID):
        raise _refusal(name, f"must hold text or whole numbers, not {quoted(str(cell))}")
    return str(cell)


def _sort(texts: list[str], name: str) -> tuple[Ints, Any]:
    """Check the IDs. Returns their positions in order, and their bytes in that order."""
    lengths = np.fromiter(map(len, texts), np.intp, len(texts))
    _check_filled(int(np.sum(lengths == 0)), name)
    if lengths.max() > LONGEST_NAME:
        raise _refusal(name, f"has an ID of over {LONGEST_NAME} characters, which is the limit")
    if not (joined := "".join(texts)).isprintable() and (found := UNWRITABLE.search(joined)):
        raise _refusal(name, f"has the character {found[0]!r}, which no sheet can hold")
    # UTF-8 sorts as code points do. NumPy sorts 16-bit keys far faster than text.
    encoded = np.array("\0".join(texts).encode().split(b"\0"))
    pairs = encoded.astype(f"S{encoded.itemsize + encoded.itemsize % 2}").view(">u2")
    positions = np.lexsort([*pairs.reshape(len(texts), -1).T[::-1], lengths.astype(np.uint16)])
    return positions, encoded[positions]


def _check_filled(n_blank: int, name: str) -> None:
    if n_blank:
        raise _refusal(name, f"is blank in {count(n_blank, 'row')}; give each row an ID")


def _refusal(name: str, fault: str) -> ValueError:
    return ValueError(f"The `id` column {quoted(name)} {fault}.")
