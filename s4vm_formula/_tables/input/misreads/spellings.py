"""How people spell a missing cell, and how one category comes to have two spellings."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable

from ...._core.messages import listed, quoted, warn
from ..columns import NA, Column

MISSING = re.compile(
    r"\?+|-+|[\u2013\u2014]|\.+|_+|\*|#?n[/.]a\.?|na|nan|<na>|null|nil|\\n|\(?missing\)?"
    r"|\(?blank\)?|unlabell?ed|#[a-z/0]+[!?]",
    re.IGNORECASE,
)
# These are often real categories too.
PERHAPS_MISSING = re.compile(r"none|unknown|tbd|not available|no label", re.IGNORECASE)

_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\0\xad\u200b\u2060\ufeff]")
_MARKED_UP = re.compile(r"(?:<\w[^<>]*>|\*\*)([^<>*]+)(?:</\w+>|\*\*)")
_BRACKETED = re.compile(r"(?:c|list|array)?[\[({](.*)[\])}]", re.DOTALL)
_BETWEEN_ITEMS = re.compile(r"""[,;|]|(?<=['"])\s+(?=['"])""")  # NumPy writes no commas


def missing_spelling(column: Column) -> str | None:
    """A level in use that most likely stands for a missing cell, if there is one."""
    names = column.without_unused_levels().level_names
    is_sign = "+" in names  # then "-" is its opposite
    for text in names:
        is_meant = text in ("Na", NA) or (is_sign and "-" in text)  # sodium, or a declared level
        if MISSING.fullmatch(text.strip()) and not is_meant:
            return text
    return None


def warn_of_twins(column: Column, name: str) -> None:
    """Warn of levels that are different texts, but that a reader would take for the same."""
    texts = column.without_unused_levels().level_names
    if look_alike := _twins(texts, _as_seen):
        warn(
            f"Column {quoted(name)} has labels that differ only by case, spaces, a full stop, "
            f"markup or encoding ({listed(look_alike)}); they are kept apart, so respell them if "
            "they are one."
        )
    one_of_each_look = tuple({_as_seen(text): text for text in texts}.values())
    if same_items := _twins(one_of_each_look, _items_of):
        warn(
            f"Column {quoted(name)} has lists written as text that hold the same items "
            f"({listed(same_items, 4)}); they are kept apart, so if their order means nothing, "
            "sort the items and write all lists in one way."
        )


def _twins(texts: tuple[str, ...], key: Callable[[str], Hashable]) -> list[str]:
    """The texts that share their key with another, group after group."""
    groups = defaultdict(list)
    for text in texts:
        groups[key(text)].append(text)
    return [text for group in groups.values() if len(group) > 1 for text in group]


def _as_seen(text: str) -> str:
    shown = html.unescape(_MARKED_UP.sub(r"\1", _INVISIBLE.sub("", text)))
    return " ".join(unicodedata.normalize("NFKC", shown).casefold().split()).rstrip(". ")


def _items_of(text: str) -> Hashable:
    """The same for `["a", "b"]`, `{'b', 'a'}` and `b|a`."""
    bracketed = _BRACKETED.fullmatch(text.strip())
    items = _BETWEEN_ITEMS.split(bracketed[1] if bracketed else text)
    # Bare numbers are more often a range or a point, as in (1, 2], than a set.
    is_of_numbers = not re.search(r"""[^\W\d]|['"]""", text) and not re.fullmatch(r"\[.*\]", text)
    return text if is_of_numbers else frozenset(item.strip(" '\"") for item in items)
