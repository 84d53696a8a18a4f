"""Cutting a text into words and runs of characters, in a way that R can repeat exactly.

Python and R disagree on what a letter is and on its lower case, and so do two locales or two
versions of Unicode. So the fit writes down a table, the alphabet, and only that is used afterwards:

1. Each character is replaced by its entry in the alphabet, or by a space if it has none.
2. The words are what stands between spaces (U+0020).
3. A word's runs are all 3 and all 4 code points in a row, of the word with a space on each side.

An entry is the character without case and with its accents apart, so that "É", "é" and "e" with a
combining accent are the same. Punctuation, emoji and Chinese characters get a space on each side,
which makes each a word.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Self

RUN_LENGTHS = (3, 4)

_LAST_WITH_VARIANTS = 0x1FFFF  # later planes have no case, and only rare compatibility forms
_ZERO_WIDTH_SPACE = "\u200b"
_VARIATION_SELECTORS = range(0xFE00, 0xFE10)
# Turkish pairs its two i's with other capitals than English does, so all four are one letter.
_TURKISH = {
    "\N{LATIN SMALL LETTER DOTLESS I}": "i",
    "\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}": "i",
}
_APOSTROPHES = {"\N{RIGHT SINGLE QUOTATION MARK}": "'", "\N{LEFT SINGLE QUOTATION MARK}": "'"}
_QUOTES = {"\N{RIGHT DOUBLE QUOTATION MARK}": '"', "\N{LEFT DOUBLE QUOTATION MARK}": '"'}
_SAME = _TURKISH | _APOSTROPHES | _QUOTES
# In the kinds of `_kind_of`: letters, which an apostrophe may join, or a character on its own.
_WORD = re.compile("a[a_]*(?:'a[a_]*)*|[!']_*")


class Alphabet(dict[int, str]):
    """What replaces each code point."""

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        """The characters of `texts`, and every other way to write them."""
        entries = {character: _entry(character) for character in set("".join(texts))}
        letters = set("".join(entries.values())) | {" "}
        entries |= {letter: _entry(letter) for letter in letters}
        entries |= {c: entry for c, entry in _variants().items() if letters.issuperset(entry)}
        return cls(sorted((ord(c), entry) for c, entry in entries.items() if entry != " "))

    def __missing__(self, code_point: int) -> str:
        return " "

    def words(self, text: str) -> list[str]:
        return text.translate(self).split()


def find_words(text: str) -> Iterator[tuple[int, int, str]]:
    """Where each word starts and stops in the `text` as written, and its form without case.

    It needs no fit's alphabet. As for a reader, "don't" is one word.
    """
    entries = {ord(character): _entry(character) for character in set(text)}
    kinds = text.translate({point: _kind_of(entry) for point, entry in entries.items()})
    for word in _WORD.finditer(kinds):
        yield *word.span(), text[word.start() : word.end()].translate(entries)


def _kind_of(entry: str) -> str:
    """One character: "a" for a letter, "!" for a word on its own, and "_" for nothing visible."""
    if not entry.strip():
        return " " if entry else "_"
    return "'" if entry == " ' " else "!" if " " in entry else "a"


def runs_of(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[i : i + n] for n in RUN_LENGTHS for i in range(len(padded) - n + 1)]


def is_ideograph(character: str) -> bool:
    return unicodedata.name(character, "").startswith("CJK")


@cache
def _variants() -> dict[str, str]:
    """The entries of all characters that are another way to write something, or are invisible."""
    return {
        character: _entry(character)
        for character in map(chr, range(_LAST_WITH_VARIANTS + 1))
        if _folded(character) != character or _is_invisible(character)
    }


def _entry(character: str) -> str:
    return "".join(map(_spaced, _folded(character)))


def _folded(character: str) -> str:
    """The compatibility caseless form of the Unicode Standard, section 3.13."""
    apart = unicodedata.normalize("NFKD", _SAME.get(character, character))
    return unicodedata.normalize("NFKD", apart.casefold())


def _is_invisible(character: str) -> bool:
    """Such as a soft hyphen, or what joins two emoji."""
    is_format = unicodedata.category(character) == "Cf" and character != _ZERO_WIDTH_SPACE
    return is_format or ord(character) in _VARIATION_SELECTORS


def _spaced(character: str) -> str:
    if _is_invisible(character):
        return ""
    category = unicodedata.category(character)
    if category[0] in "PS" or is_ideograph(character):
        return f" {character} "
    return character if category[0] in "LMN" else " "
