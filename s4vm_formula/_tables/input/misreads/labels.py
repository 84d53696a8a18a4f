"""Checks of a response's classes: labels that mean "unlabeled", slips, and quantities."""

import re
from itertools import product, zip_longest
from typing import Any

import numpy as np

from ...._core.messages import Fix, Message, closest, count, listed, quoted, warn
from ..columns import Column, level_name
from ..text_kinds import MAX_TEXT_LEVELS
from .numbers import PLAIN_NUMBER, check_not_numbers, check_not_quantities
from .spellings import PERHAPS_MISSING, missing_spelling, warn_of_twins

MAX_INFERRED_CLASSES = 20  # more distinct whole numbers are taken for a quantity
_FEWEST_MEASUREMENTS = 5  # fewer distinct numbers are classes, however few rows they have
_RARE, _COMMONER = 3, 2  # a slip has at most so many rows, and its class so many times more
_SHORTEST_WORD = 4  # shorter ones are often one letter from another real word
_MINUS_ONE = ("-1", "-1.0")  # scikit-learn's mark for an unlabeled row

# What someone who labels rows writes in place of a class. Both are matched in lower case, with
# spaces between words and without apostrophes.
_NO_ANSWER = re.compile(
    r"(im |i am )?(not ?sure|unsure)|skip(ped|ping)?( it| this)?|idk|dunno|no idea|to ?do|tb[cd]"
    r"|(i )?(cant|cannot|can not|hard to|unable to) (tell|say|decide|judge|determine)"
    r"|(no|needs?) label|(not( yet)?|to be) (labell?ed|annotated|reviewed|checked|determined)"
    r"|unannotated|unreviewed"
)
# These are often real classes too, so a caller who declared the levels is believed.
_PERHAPS_NO_ANSWER = re.compile(
    rf"{PERHAPS_MISSING.pattern}|unk|not known|(i )?(dont|do not) know|no answer|unclear|uncertain"
    r"|undecided|undetermined|unclassified|ambiguous|ignored?|needs? review"
)
_TOTAL = re.compile(r"((grand|sub)[ -]?)?totals?:?|sum:?", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"[-+]?\d+(\.0*)?")
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+|\d+|\S")


def check_classes(column: Column, name: str, *, declared: bool = False) -> None:
    """Check a response with levels. `declared` says that the caller asked for classes."""
    _check_missing_spelling(column, name)
    if column.kind == "text" and not declared:
        _check_not_amounts(column, name)
    warn_of_non_answers(column, name)
    counts = {
        text.strip(): n for text, n in zip(column.level_names, column.counts(), strict=True) if n
    }
    _warn_of_minus_one(counts, name)
    for text in (text for text, n in counts.items() if n == 1 and _TOTAL.fullmatch(text)):
        warn(
            f"The response {quoted(name)} has one row labeled {quoted(text)}, which is taken as a "
            "class; drop that row if it sums up the others."
        )
    _warn_of_slips(counts, name)
    warn_of_twins(column, name)


def _check_missing_spelling(column: Column, name: str) -> None:
    if (cell := missing_spelling(column)) is None:
        return
    message = Message(
        f"The response {quoted(name)} has the label {quoted(cell)}; if it means unlabeled, name "
        "it in `unlabeled_label` or use ",
        Fix("missing_marker", cell),
        ", and if it is a class, rename it.",
    )
    if column.kind == "text":
        raise ValueError(message)
    warn(message)


def _check_not_amounts(column: Column, name: str) -> None:
    """Text that holds a quantity would give a class for each amount. A few codes are classes."""
    are_codes = all(_WHOLE_NUMBER.fullmatch(text.strip()) for text in column.level_names)
    if are_codes and len(column.levels) <= MAX_INFERRED_CLASSES:
        return
    marks = np.flatnonzero([text.strip() in _MINUS_ONE for text in column.level_names])
    others = column.take(~np.isin(column.values, marks)).without_unused_levels()
    check_not_numbers(others, name)
    check_not_quantities(others, name, may_refuse=False)


def is_non_answer(text: str, *, declared: bool = False) -> bool:
    """Whether a label, such as "not sure", says that the row's class is not known.

    If it was `declared` as a level, words such as "unknown" and "none" count as classes.
    """
    words = " ".join(re.findall(r"[^\W_]+", re.sub("['\u2019]", "", text.casefold())))
    return bool(
        _NO_ANSWER.fullmatch(words) or (not declared and _PERHAPS_NO_ANSWER.fullmatch(words))
    )


def warn_of_non_answers(column: Column, name: str) -> None:
    counts, declared = column.counts(), column.kind != "text"
    found = {
        text: n
        for text, n in zip(column.level_names, counts, strict=True)
        if n and is_non_answer(text, declared=declared)
    }
    if not found:
        return
    labels, rows = listed(list(found)), count(sum(found.values()), "row")
    if len(found) == 1:
        cause = f"the label {labels} in {rows}, which is taken as a class"
        fix = "if it means unlabeled, make it missing or name it in `unlabeled_label`. If it"
    else:
        cause = f"the labels {labels} in {rows}, which are taken as classes"
        fix = "make those missing that mean unlabeled. If one"
    if any(is_non_answer(text, declared=True) for text in found):
        confirm = Message("rename it.")
    else:
        confirm = Message("use ", Fix("as_factor"), " to confirm it.")
    warn(Message(f"The response {quoted(name)} has {cause}; {fix} is a class, ", confirm))


def warn_of_unused_marker(marker: str, labels: list[Any], name: str) -> None:
    """For an `unlabeled_label` that is none of the response's distinct `labels`."""
    texts = list(map(level_name, labels))
    meant = closest(marker, (label for label in labels if isinstance(label, str)))
    hint = f"its values are {listed(texts)}." if meant is None else f"did you mean {quoted(meant)}?"
    warn(
        f"`unlabeled_label` is {quoted(marker)}, but no row of the response {quoted(name)} has "
        f"that value, so it marks no row as unlabeled; {hint}"
    )


def _warn_of_slips(counts: dict[str, int], name: str) -> None:
    common = sorted(counts, key=counts.__getitem__)[-MAX_TEXT_LEVELS:]
    rare = [text for text, n in counts.items() if n <= _RARE][:MAX_TEXT_LEVELS]
    for text, other in product(rare, common):
        if counts[other] >= _COMMONER * counts[text] and _is_slip(text, other):
            warn(
                f"The response {quoted(name)} has the label {quoted(text)} in "
                f"{count(counts[text], 'row')}, which is taken as a class; respell it if "
                f"{quoted(other)} is meant."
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


def _warn_of_minus_one(counts: dict[str, int], name: str) -> None:
    if not (marked := sum(counts.get(text, 0) for text in _MINUS_ONE)):
        return
    numbers = {float(text) for text in counts if PLAIN_NUMBER.fullmatch(text)}
    is_commonest_code = {0, 1} <= numbers and marked >= max(counts.values())
    if len(numbers) < len(counts) or is_commonest_code:
        warn(
            f"The response {quoted(name)} has the label -1 in {count(marked, 'row')}, which is "
            "taken as a class; if it means unlabeled, set `unlabeled_label` to -1 or make it "
            "missing, and if not, rename it."
        )


def check_not_measurements(column: Column, name: str, are_all_labeled: bool) -> None:
    """Check whole numbers that were taken for classes without the caller's saying so."""
    values, counts = np.unique(column.values[~column.missing], return_counts=True)
    # Beside unlabeled rows, a label or two for each of the classes 1, 2, 3, ... is as expected.
    are_few_codes = not are_all_labeled and values[0] in (0, 1) and values[-1] < 1.5 * len(values)
    if len(values) >= _FEWEST_MEASUREMENTS and (counts <= 2).mean() > 0.5 and not are_few_codes:
        warn(
            f"The response {quoted(name)} is taken as {len(values)} classes, most with one or two "
            'rows; pass type="eps-regression" if it is a quantity, or type="C-classification" if '
            "these are classes."
        )
