"""What the text of a label says, whoever wrote it: which class, or that there is no answer."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from typing import Any

from ..input.columns import NA
from ..input.misreads.numbers import PLAIN_NUMBER
from ..input.misreads.spellings import MISSING, folded, key_of, text_of

__all__ = ["Says", "folded", "key_of", "says", "says_among", "text_of"]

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
# Beside these, "skip" and "to do" are outcomes too.
_OUTCOMES = re.compile(r"pass(ed)?|fail(ed)?|done|doing|in.progress|play(ed)?|complete(d)?|keep")
_IDLE_OUTCOMES = re.compile(r"skip(ped)?|to.?do")
_REGIONS = re.compile(r"eu|emea|apac|apj|latam|anz|mea|mena|sa|af|as|oc|europe|asia|africa")


class Says(Enum):
    """What a label says by itself. A known class is that class, whatever its name says."""

    NOTHING = auto()  # a blank
    NO_ANSWER = auto()  # "?", "n/a", "not sure", "[]"
    PERHAPS_NO_ANSWER = auto()  # "unknown" and "NA", which are also the names of real classes
    NAME = auto()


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

    "-" is a class beside "+", and "*" beside "**". R writes NA for every blank, so "NA" is a blank
    among numbers, and in a column that has no other blank and no regions. Beside real blanks and
    regions or codes such as "DE", it is a class.
    """
    found = {text: says(text) for text in texts}
    names = [text_of(text) for text, said in found.items() if said is Says.NAME]
    has_regions = any(_REGIONS.fullmatch(folded(name)) for name in names)
    has_outcomes = any(_OUTCOMES.fullmatch(folded(name)) for name in names)
    are_codes = bool(names) and all(name.isupper() and len(name) == len(NA) for name in names)
    are_numbers = bool(names) and all(map(PLAIN_NUMBER.fullmatch, names))
    for text in found:
        is_na, marks = text_of(text) == NA, set(text_of(text))
        is_sign = (marks == {"-"} and "+" in names) or (marks == {"*"} and "**" in names)
        if is_sign or (is_na and has_blanks and (has_regions or are_codes)):
            found[text] = Says.NAME
        elif is_na and (are_numbers or not (has_blanks or has_regions)):
            found[text] = Says.NOTHING
        elif has_outcomes and _IDLE_OUTCOMES.fullmatch(folded(text)):
            found[text] = Says.PERHAPS_NO_ANSWER
    return found
