"""Checks of a response's classes: -1, sums, slips, and quantities."""

import re
from collections.abc import Iterator, Mapping
from itertools import product, zip_longest
from typing import Any

from ...._base.messages import Fix, Message, closest, count, listed, quoted, warn
from ..columns import Column, level_name
from ..text_kinds import MAX_TEXT_LEVELS
from .numbers import PLAIN_NUMBER, check_not_numbers, check_not_quantities
from .spellings import on_same_lists, same_lists

MAX_INFERRED_CLASSES = 20  # more distinct whole numbers are taken for a quantity
_RARE, _COMMONER = 3, 2  # a slip has at most so many rows, and its class so many times more
_SHORTEST_WORD = 4  # shorter ones are often one letter from another real word
_MINUS_ONE = ("-1", "-1.0")  # scikit-learn's mark for an unlabeled row

_TOTAL = re.compile(r"((grand|sub)[ -]?)?totals?:?|sum:?", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"[-+]?\d+(\.0*)?")
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+|\d+|\S")


def check_classes(column: Column, name: str, *, declared: bool = False) -> None:
    """Check a response with levels. If the caller `declared` them, a doubt is only a warning."""
    check_minus_one(column, name, declared=declared)
    counts, subject = _counts(column), f"The response {quoted(name)} has"
    if column.kind == "text" and not declared:
        _check_not_amounts(column, name)
        if lists := same_lists(list(counts)):
            _doubt(f"{subject} {on_same_lists(lists)}", refuses=True)
    for text in (text for text, n in counts.items() if n == 1 and _TOTAL.fullmatch(text)):
        cause = f"{subject} one row labeled {quoted(text)}; drop that row if it sums up the others"
        _doubt(cause, refuses=not declared)
    sure = sure_slips(counts)
    for text, meant in (dict(_slips(counts)) | sure).items():
        _doubt(
            f"{subject} the label {quoted(text)} in {count(counts[text], 'row')}; respell it if "
            f"{quoted(meant)} is meant",
            refuses=not declared and text in sure,
        )


def sure_slips(counts: Mapping[str, int]) -> dict[str, str]:
    """The label that is meant by each rare one with a letter added, lost or swapped.

    One changed letter often makes another real word, as in "Iran" and "Iraq".
    """
    return {
        text: meant
        for text, meant in _slips(counts)
        if len(text) != len(meant) or sorted(text.lower()) == sorted(meant.lower())
    }


def _slips(counts: Mapping[str, int]) -> Iterator[tuple[str, str]]:
    common = sorted(counts, key=counts.__getitem__)[-MAX_TEXT_LEVELS:]
    rare = [text for text, n in counts.items() if n <= _RARE][:MAX_TEXT_LEVELS]
    for text, other in product(rare, common):
        if counts[other] >= _COMMONER * counts[text] and _is_slip(text, other):
            yield text, other


def _counts(column: Column) -> dict[str, int]:
    pairs = zip(column.level_names, column.counts, strict=True)
    return {text.strip(): n for text, n in pairs if n}


def _doubt(cause: str, *, refuses: bool) -> None:
    if refuses:
        raise ValueError(Message(cause, ". If the classes are right, use ", Fix("as_factor"), "."))
    warn(f"{cause}. It is taken as a class.")


def _check_not_amounts(column: Column, name: str) -> None:
    """Text that holds a quantity would give a class for each amount. A few codes are classes."""
    are_codes = all(_WHOLE_NUMBER.fullmatch(text.strip()) for text in column.level_names)
    if not (are_codes and len(column.levels) <= MAX_INFERRED_CLASSES):
        check_not_numbers(column, name)
        check_not_quantities(column, name)


def warn_of_unused_marker(marker: str, labels: list[Any], name: str) -> None:
    """For an `unlabeled_label` that is none of the response's distinct `labels`."""
    texts = list(map(level_name, labels))
    meant = closest(marker, (label for label in labels if isinstance(label, str)))
    hint = f"its values are {listed(texts)}." if meant is None else f"did you mean {quoted(meant)}?"
    warn(
        f"`unlabeled_label` is {quoted(marker)}, but no row of the response {quoted(name)} has "
        f"that value, so it marks no row as unlabeled; {hint}"
    )


def _is_slip(text: str, other: str) -> bool:
    """One letter added, lost, changed or swapped in a long word. "A1" and "type B" are names."""
    words = zip_longest(_WORD.findall(text), _WORD.findall(other), fillvalue="")
    pairs = [(a.casefold(), b.casefold()) for a, b in words if a.casefold() != b.casefold()]
    if len(pairs) != 1 or not all(map(str.isalpha, pairs[0])):
        return False
    ((typed, meant),) = pairs
    if len(meant) < _SHORTEST_WORD:
        return False
    n_shared = next(at for at, (a, b) in enumerate(zip_longest(typed, meant)) if a != b)
    typed, meant = typed[n_shared:], meant[n_shared:]
    is_added, is_lost, is_changed = typed[1:] == meant, typed == meant[1:], typed[1:] == meant[1:]
    return is_added or is_lost or is_changed or typed == meant[1::-1] + meant[2:]


def check_minus_one(column: Column, name: str, *, declared: bool) -> None:
    """-1 may be a class, or scikit-learn's mark for an unlabeled row."""
    counts = _counts(column)
    if not (marked := sum(counts.pop(text, 0) for text in _MINUS_ONE)):
        return
    numbers = {float(text) for text in counts if PLAIN_NUMBER.fullmatch(text)}
    has_words = not all(map(PLAIN_NUMBER.fullmatch, counts))
    is_most = len(counts) >= 2 and marked > sum(counts.values())
    is_commonest = {0, 1} <= numbers and marked >= max(counts.values())
    cause = (
        f"The response {quoted(name)} has the label -1 in {count(marked, 'row')}; if it means "
        "unlabeled, set `unlabeled_label` to -1 or make it missing"
    )
    # Only the scale -1, 0, 1 is so common that a factor of it is believed.
    if is_most and (has_words or numbers != {0, 1}):
        raise ValueError(f"{cause}. If it is a class, rename it.")
    if is_most or has_words or is_commonest:
        _doubt(cause, refuses=not declared and (is_most or has_words))
