"""How people spell a missing cell, and how one category comes to have two spellings."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from ...._base.messages import Fix, Message, listed, quoted, warn
from ..columns import NA, Column, level_name

MISSING = re.compile(
    r"\?+|-+|[\u2013\u2014]|\.+|_+|\*|#?n[/.]a\.?|na|nan|<na>|null|nil|\\n|\(?missing\)?"
    r"|\(?blank\)?|unlabell?ed|#[a-z/0]+[!?]",
    re.IGNORECASE,
)
# These are often real categories too.
PERHAPS_MISSING = re.compile(r"none|unknown|tbd|not available|no label", re.IGNORECASE)

_MOST_CHARACTERS = 2000  # that are compared of a label
_LONGEST_CODE = 2  # in letters. Case may tell such short names apart.
_MOST_LETTERS = 10  # as classes, if they are grades or choices and not an alphabet
_FEW_ROWS = 0.05  # the share of rows that a predictor's rare spellings may have

_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\0\xad\u200b\u200e\u200f\u2060\ufeff]")
_MARKED_UP = re.compile(r"(?:<\w[^<>]*>|\*\*)([^<>*]+)(?:</\w+>|\*\*)")
_WRAPPED = re.compile(r"""[*`"'\u2018\u201c]+(\w.*?)[*`"'\u2019\u201d]+""")
_ENDING = ".,;!\u3002 "
_WHOLE_FLOAT = re.compile(r"([-+]?\d+)\.0")  # as pandas writes whole numbers beside blanks
_BRACKETED = re.compile(r"(?:c|list|array)?[\[({](.*)[\])}]", re.DOTALL)
_BETWEEN_ITEMS = re.compile(r"""[,;|]|(?<=['"])\s+(?=['"])""")  # NumPy writes no commas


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


def missing_spelling(column: Column) -> str | None:
    """A level in use that most likely stands for a missing cell, if there is one."""
    names = column.without_unused_levels().level_names
    is_sign = "+" in names  # then "-" is its opposite
    for text in names:
        is_meant = text in ("Na", NA) or (is_sign and "-" in text)  # sodium, or a declared level
        if MISSING.fullmatch(text.strip()) and not is_meant:
            return text
    return None


def is_case_meant(texts: Sequence[str]) -> bool:
    """Whether texts that differ only by case are genotypes such as "Aa", or an alphabet."""
    twins = [[text.strip() for text in group] for group in _twins(texts, key_of)]
    cased = [group for group in twins if len(set(group)) > 1]
    has_alleles = any(
        re.fullmatch(r"(([^\W\d])\2)+", text, re.IGNORECASE)
        and text not in (text.upper(), text.lower())
        for group in cased
        for text in group
    )
    return has_alleles or sum(len(group[0]) == 1 for group in cased) > _MOST_LETTERS


def check_twins(column: Column, name: str) -> None:
    """For levels that are different texts, but that a reader would take for the same.

    They are refused in plain text, unless they are short codes or touch too few rows to matter.
    """
    used = column.without_unused_levels()
    if lists := same_lists(used.level_names):
        warn(f"Column {quoted(name)} has {on_same_lists(lists)}.")
    counts = dict(zip(used.level_names, used.counts.tolist(), strict=True))
    if not (twins := _twins(used.level_names, key_of)):
        return
    words = (group for group in twins if len(key_of(group[0])) > _LONGEST_CODE)
    n_split = sum(sum(sorted(counts[text] for text in group)[:-1]) for group in words)
    cause = (
        f"Column {quoted(name)} has labels that differ only by case, spaces, a full stop, markup "
        f"or encoding ({listed([text for group in twins for text in group])}); "
    )
    if column.kind == "text" and n_split > _FEW_ROWS * sum(counts.values()):
        fix = "respell them if they are one, and if not, use "
        raise ValueError(Message(cause, fix, Fix("as_factor"), "."))
    warn(f"{cause}they are kept apart, so respell them if they are one.")


def same_lists(texts: Sequence[str]) -> list[str]:
    """The texts that list the same items as another, in another order or notation."""
    one_of_each_look = list({key_of(text): text for text in texts}.values())
    return [text for group in _twins(one_of_each_look, _items_of) for text in group]


def on_same_lists(lists: Sequence[str]) -> str:
    return (
        f"lists written as text that hold the same items ({listed(lists, 4)}); if their order "
        "means nothing, sort the items and write all lists in one way"
    )


def _twins(texts: Sequence[str], key: Callable[[str], Hashable]) -> list[list[str]]:
    """The groups of texts that share their key."""
    groups = defaultdict(list)
    for text in texts:
        groups[key(text)].append(text)
    return [group for group in groups.values() if len(group) > 1]


def _items_of(text: str) -> Hashable:
    """The same for `["a", "b"]`, `{'b', 'a'}` and `b|a`."""
    bracketed = _BRACKETED.fullmatch(text.strip())
    items = _BETWEEN_ITEMS.split(bracketed[1] if bracketed else text)
    # Bare numbers are more often a range or a point, as in (1, 2], than a set.
    is_of_numbers = not re.search(r"""[^\W\d]|['"]""", text) and not re.fullmatch(r"\[.*\]", text)
    return text if is_of_numbers else frozenset(item.strip(" '\"") for item in items)
