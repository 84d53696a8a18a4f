"""Which known name a cell means, after a person has typed it or a spreadsheet has converted it."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from .._tables.input.columns import level_name
from .ids import LONGEST_NAME

_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u2060\ufeff]")
_NUMBER = re.compile(r"[-+]?([0-9]+(?:\.[0-9]*)?)(e[-+]?[0-9]{1,2})?")
_ROUNDED = re.compile(r"[-+]?[0-9]([.,][0-9]+)?e\+[0-9]+|[-+]?[0-9]{15,}0", re.IGNORECASE)
_MOST_DIGITS = 15  # that a spreadsheet keeps of a number
LONGEST_NUMBER = 10**_MOST_DIGITS


def text_of(cell: Any) -> str:
    """A number that is too long to have kept its digits is spelled so that it is no ID."""
    if isinstance(cell, int | float) and abs(cell) >= LONGEST_NUMBER:
        return f"{min(abs(cell), 1e308):.14e}"
    return "" if cell is None else _INVISIBLE.sub("", level_name(cell)).strip()


def folded(text: str) -> str:
    """Without letter case, stray spaces and invisible characters."""
    visible = _INVISIBLE.sub("", text[: 4 * LONGEST_NAME])
    return " ".join(unicodedata.normalize("NFKC", visible).casefold().split())


def key_of(text: str) -> str:
    """Alike for texts that differ only by folding, or that are one number to a spreadsheet."""
    text = folded(text)
    number = _NUMBER.fullmatch(text)
    is_whole = number and len(number[1].replace(".", "").strip("0")) <= _MOST_DIGITS
    return f"{float(text):.15g}" if is_whole else text


def may_be_rounded(text: str) -> bool:
    """Whether it looks like a long number whose last digits a spreadsheet has dropped."""
    return _ROUNDED.fullmatch(text) is not None


class Spellings:
    """Known names, found by any spelling."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_key: dict[str, list[str]] = defaultdict(list)
        for name in dict.fromkeys(names):
            self.add(name)

    def add(self, name: str) -> None:
        self._by_key[key_of(name)].append(name)

    def meanings(self, text: str) -> list[str]:
        """The name that is spelled just so, or else all that the text may stand for."""
        alike = self._by_key.get(key_of(text), [])
        return [name for name in alike if text_of(name) == text] or alike

    def nearest(self, text: str) -> str:
        """The name that is spelled most like the text."""
        (key,) = difflib.get_close_matches(key_of(text), self._by_key, n=1, cutoff=0)
        return self._by_key[key][0]
