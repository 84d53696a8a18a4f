"""The one reader of labels: which class a cell means, in a response, a sheet or an audit."""

import difflib
import numbers
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from ..._base.messages import listed, quoted
from ..input.columns import NA
from ..input.misreads.numbers import PLAIN_NUMBER
from .spelling import Says, key_of, says, says_among, text_of

_DITTO = re.compile(r"""["'`,^\u2019\u201d\u2032\u3003]+|-["']+-|ditto|(same )?as above""")
_BETWEEN_CLASSES = re.compile(r"[,;|]")
_PERHAPS_BETWEEN_CLASSES = re.compile(r"[/&+]| or | and ")  # also within names, as in "R&D"


class LabelError(ValueError):
    """Why a cell is no label, in words that can follow the cell's address and a colon."""


class Classes:
    """The names of classes, found by any spelling. A blank cell is None or empty text.

    `is_open` says that answers may add to them, so that "unknown" could be a new class.
    """

    def __init__(self, names: Iterable[str] = (), *, is_open: bool = False) -> None:
        self.names: list[str] = []
        self._is_open = is_open
        self._by_key: dict[str, list[str]] = defaultdict(list)
        self._by_number: dict[str, list[str]] = defaultdict(list)
        for name in dict.fromkeys(names):
            self.add(name)

    def add(self, name: str) -> None:
        self.names.append(name)
        self._by_key[key_of(name)].append(name)
        if (number := _number_in(name)) is not None:
            self._by_number[number].append(name)

    def meanings(self, cell: Any) -> list[str]:
        """The class that is spelled just so, or else all that the cell may stand for.

        A cell that holds a number has lost its spelling: 1.1 may be "1.1" or "1.10", and 0.1 "10%".
        """
        text = text_of(cell)
        same_number = self._by_number.get(_number_in(text) or "", [])
        if isinstance(cell, numbers.Real) and same_number:
            return same_number
        alike = self._by_key.get(key_of(text), [])
        return [name for name in alike if text_of(name) == text] or alike or same_number

    def read(self, cell: Any) -> str | None:
        """The cell's class, or None if it gives no answer. Anything else is a `LabelError`."""
        text, meanings = text_of(cell), self.meanings(cell)
        if len(meanings) == 1:
            return meanings[0]
        if meanings:
            raise LabelError(f"{quoted(text)} may be any of {listed(meanings)}")
        said = says(cell)
        if said is Says.PERHAPS_NO_ANSWER and self._is_open and text != NA:
            raise LabelError(
                f"{quoted(text)} may be a class or no answer; list it in `classes`, or write ? to "
                "skip the row"
            )
        if said is not Says.NAME:
            return None
        nearest = f"; the nearest is {quoted(self.nearest(text))}" if self.names else ""
        raise LabelError(f"{quoted(text)} {self._flaw(text) or f'is no class{nearest}'}")

    def nearest(self, text: str) -> str:
        """The class that is spelled most like the text."""
        (key,) = difflib.get_close_matches(key_of(text), self._by_key, n=1, cutoff=0)
        return self._by_key[key][0]

    def learn(self, cells: Iterable[Any]) -> list[str]:
        """Add the classes that a column of answers brings, and return them.

        Each gets its commonest spelling. Pass the blanks too, which tell what "NA" is.
        """
        cells, known = list(cells), Classes(self.names)
        counts = Counter(" ".join(text_of(cell).split()) for cell in cells)
        converted = {text_of(cell) for cell in cells if isinstance(cell, numbers.Real)}
        converted -= {text_of(cell) for cell in cells if isinstance(cell, str)}
        said = says_among([*self.names, *counts], has_blanks="" in counts)
        if said.get(NA) is Says.PERHAPS_NO_ANSWER:  # R did not write it, so a person did
            said[NA] = Says.NAME
        spellings = commonest_spellings({t: n for t, n in counts.items() if said[t] is Says.NAME})
        # Typed numbers come before converted ones, and parts before what is joined from them.
        for text in sorted(set(spellings.values()), key=lambda t: (t in converted, len(t), t)):
            is_known = key_of(text) in self._by_key or (text.isdigit() and known.meanings(text))
            if not (is_known or (text in converted and self.meanings(text)) or self._flaw(text)):
                self.add(text)
        return self.names[len(known.names) :]

    def _flaw(self, text: str) -> str | None:
        """Why an answer cannot name a new class."""
        key = key_of(text)
        if _DITTO.fullmatch(key):
            return "is no class but a ditto mark; write the class itself"
        if key.endswith("?") or key.startswith("?"):
            return "is no class but a doubt; write the class alone, or ? to skip the row"
        if any(self._are_classes(_BETWEEN_CLASSES, key)) or all(
            self._are_classes(_PERHAPS_BETWEEN_CLASSES, key) or [False]
        ):
            return "is no class but a list, and a row takes one label; choose one"
        return None

    def _are_classes(self, separator: re.Pattern[str], key: str) -> list[bool]:
        """A flag for each part of a text that has several."""
        parts = separator.split(key) if re.search(r"[^\W\d]", key) else []
        return [key_of(part) in self._by_key for part in parts] if len(parts) > 1 else []


def commonest_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """For each label, the commonest of the labels that differ from it only in spelling.

    Of equally common ones it is the plainest, so the order of the rows does not matter.
    """
    keys, first = {text: key_of(text) for text in counts}, dict[str, str]()
    for text in sorted(counts, key=lambda text: (-counts[text], len(text), text.swapcase())):
        first.setdefault(keys[text], text)
    return {text: first[key] for text, key in keys.items()}


def _number_in(text: str) -> str | None:
    """The number that a spreadsheet would make of the text, to the 15 digits that it keeps."""
    digits = text_of(text).removesuffix("%").rstrip()
    if not PLAIN_NUMBER.fullmatch(digits) or len(re.sub(r"\D", "", digits).strip("0")) > 15:
        return None
    return f"{float(digits) / (100 if '%' in text else 1):.15g}"
