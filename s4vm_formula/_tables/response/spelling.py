"""What the text of a label says, whoever wrote it: which class, or that there is no answer."""

import html
import re
import unicodedata
from collections.abc import Iterable
from enum import Enum, auto
from typing import Any

from ..input.columns import NA, level_name
from ..input.misreads.spellings import MISSING

_MOST_CHARACTERS = 2000  # that are compared of a label

_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\xad\u200b\u200e\u200f\u2060\ufeff]")
_MARKED_UP = re.compile(r"(?:<\w[^<>]*>|\*\*)([^<>*]+)(?:</\w+>|\*\*)")
_WRAPPED = re.compile(r"""[*`"'\u2018\u201c]+(\w.*?)[*`"'\u2019\u201d]+""")
_ENDING = ".,;!\u3002 "
_WHOLE_FLOAT = re.compile(r"([-+]?\d+)\.0")  # as pandas writes whole numbers beside blanks

_EMPTY = re.compile(r"""(c|list|set|array)?[\[({] ?(''|"")? ?[\])}]|character\(0\)""")
# These are matched in lower case, with spaces between words and without apostrophes.
_NO_ANSWER = re.compile(
    r"(im |i am )?(not ?sure|unsure)|skip(ped|ping)?( it| this)?|idk|dunno|no idea|to ?do|tb[cd]"
    r"|(i )?(cant|cannot|can not|hard to|unable to) (tell|say|decide|judge|determine)"
    r"|(no|needs?) label|(not( yet)?|to be) (labell?ed|annotated|reviewed|checked|determined)"
    r"|unlabell?ed|unannotated|unreviewed"
)
_PERHAPS_NO_ANSWER = re.compile(
    r"unknown|unk|not (known|available)|(i )?(dont|do not) know|no answer|unclear|uncertain"
    r"|undecided|undetermined|unclassified|ambiguous|ignored?|needs? review|missing|blank|nil"
)
_REGIONS = re.compile(r"eu|emea|apac|apj|latam|anz|mea|mena|sa|af|as|oc|europe|asia|africa")


class Says(Enum):
    """What a label says by itself. A known class is that class, whatever its name says."""

    NOTHING = auto()  # a blank
    NO_ANSWER = auto()  # "?", "n/a", "not sure", "[]"
    PERHAPS_NO_ANSWER = auto()  # "unknown" and "NA", which are also the names of real classes
    NAME = auto()


def text_of(cell: Any) -> str:
    """A cell as it is seen: without invisible characters and outer spaces."""
    return "" if cell is None else _INVISIBLE.sub("", level_name(cell)).strip()


def folded(text: str) -> str:
    """Without letter case, stray spaces and invisible characters."""
    visible = unicodedata.normalize("NFKC", text_of(text[:_MOST_CHARACTERS]))
    return " ".join(visible.casefold().split())


def key_of(text: str) -> str:
    """Alike for the spellings of one label, such as "billing", " Billing." and "**billing**".

    Signs that tell classes apart stay, as in "C++", "A-" and "<5". So do the digits of "1.10".
    """
    shown = folded(html.unescape(_MARKED_UP.sub(r"\1", text[:_MOST_CHARACTERS])))
    key = shown.rstrip(_ENDING)
    if wrapped := _WRAPPED.fullmatch(key):
        key = wrapped[1].rstrip(_ENDING)
    whole = _WHOLE_FLOAT.fullmatch(key)
    return whole[1] if whole else key or shown


def says(cell: Any) -> Says:
    if not (text := text_of(cell)):
        return Says.NOTHING
    key = key_of(text)
    words = " ".join(re.findall(r"[^\W_]+", re.sub("['\u2019]", "", key)))
    if text == NA or _PERHAPS_NO_ANSWER.fullmatch(words):
        return Says.PERHAPS_NO_ANSWER
    is_mark = MISSING.fullmatch(key) and text != "Na"  # sodium
    if is_mark or _EMPTY.fullmatch(key) or _NO_ANSWER.fullmatch(words):
        return Says.NO_ANSWER
    return Says.NAME


def says_among(texts: Iterable[str], has_blanks: bool) -> dict[str, Says]:
    """What each label of one column says, where the others can settle it.

    "-" is a class beside "+". R writes NA for every blank, so "NA" is a blank in a column that has
    no other, and no regions. Beside real blanks and regions or codes such as "DE", it is a class.
    """
    found = {text: says(text) for text in texts}
    names = [text_of(text) for text, said in found.items() if said is Says.NAME]
    has_regions = any(_REGIONS.fullmatch(folded(name)) for name in names)
    are_codes = bool(names) and all(name.isupper() and len(name) == len(NA) for name in names)
    for text in found:
        is_na, is_sign = text_of(text) == NA, text_of(text) == "-" and "+" in names
        if is_sign or (is_na and has_blanks and (has_regions or are_codes)):
            found[text] = Says.NAME
        elif is_na and not (has_blanks or has_regions):
            found[text] = Says.NOTHING
    return found
