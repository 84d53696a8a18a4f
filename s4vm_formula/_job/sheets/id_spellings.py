"""Which ID a cell means, after a person has typed it or a spreadsheet has converted it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from ..._tables.response.spelling import folded, text_of
from ..ids import RowIds

_NUMBER = re.compile(r"[-+]?([0-9]+(?:\.[0-9]*)?)(e[-+]?[0-9]{1,2})?")
_ROUNDED = re.compile(r"[-+]?[0-9]([.,][0-9]+)?e\+[0-9]+|[-+]?[0-9]{15,}0", re.IGNORECASE)
_MOST_DIGITS = 15  # that a spreadsheet keeps of a number
LONGEST_NUMBER = 10**_MOST_DIGITS


def id_text(cell: Any) -> str:
    """A number that is too long to have kept its digits is spelled so that it is no ID."""
    if isinstance(cell, int | float) and abs(cell) >= LONGEST_NUMBER:
        return f"{min(abs(cell), 1e308):.14e}"
    return text_of(cell)


def id_key(text: str) -> str:
    """Alike for texts that differ only by folding, or that are one number to a spreadsheet."""
    text = folded(text)
    number = _NUMBER.fullmatch(text)
    is_whole = number and len(number[1].replace(".", "").strip("0")) <= _MOST_DIGITS
    return f"{float(text):.15g}" if is_whole else text


def may_be_rounded(text: str) -> bool:
    """Whether it looks like a long number whose last digits a spreadsheet has dropped."""
    return _ROUNDED.fullmatch(text) is not None


def respelling_in(ids: RowIds, id: str) -> str | None:
    """The table's ID that differs from this one only by leading zeros or by letter case."""
    spellings = id.lstrip("0") or "0", id.zfill(len(ids.texts[0])), id.lower(), id.upper()
    return next((spelling for spelling in spellings if spelling in ids), None)


class AskedIds:
    """The IDs that sheets have asked about, found by any spelling."""

    def __init__(self, ids: Iterable[str]) -> None:
        self.ids = dict.fromkeys(ids)
        self._by_key: dict[str, list[str]] = defaultdict(list)
        for id in self.ids:
            self._by_key[id_key(id)].append(id)

    def meanings(self, text: str) -> list[str]:
        """The ID that is spelled just so, or else all that the text may stand for."""
        alike = self._by_key.get(id_key(text), [])
        return [id for id in alike if text_of(id) == text] or alike
