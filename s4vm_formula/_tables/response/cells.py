"""A column of labels as people leave it: in several spellings, and with words for "no answer"."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..._base.messages import Fix, Message, count, listed, quoted, warn
from ..input.columns import (
    NA,
    Column,
    in_dictionary_order,
    level_name,
    read_column,
    translate,
    with_levels,
)
from ..input.misreads.numbers import PLAIN_NUMBER
from ..input.misreads.spellings import check_twins, is_case_meant
from .classes import Classes, commonest_spellings
from .spelling import Says, key_of, says, says_among


def read_labels(cells: "pd.Series[Any]", name: str, marker: str | None) -> Column:
    """The labels that a table comes with, when nothing else says what the classes are."""
    return settled(unmarked(read_cells(cells, name), marker), name)


def read_known_labels(
    cells: "pd.Series[Any]", name: str, marker: str | None, classes: Sequence[str]
) -> Column:
    """Labels in the spelling of `classes`. One that is none of them stays, for the caller."""
    return respelled(unmarked(read_column(cells, name, classes), marker), classes)


def read_cells(cells: "pd.Series[Any]", name: str) -> Column:
    """As `read_column`, but the text "NA" stays unless it is how this column writes a blank."""
    column = read_column(cells, name)
    if column.kind != "text" or not column.missing.any():
        return column
    whole = read_column(cells, name, [NA])
    return (
        with_levels(whole, in_dictionary_order(whole.levels), "text") if _has_na(whole) else column
    )


def _has_na(column: Column) -> bool:
    """Whether plain text has an "NA" that may be a class."""
    names, has_blanks = column.level_names, bool(column.missing.any())
    return NA in names and says_among(names, has_blanks)[NA] is not Says.NOTHING


def unmarked(column: Column, marker: str | None) -> Column:
    """With the marker's cells missing. Among text, a CSV file may have 0 as "0" or as "0.0"."""
    if marker is None or column.width > 1:
        return column
    spellings = marker, f"{marker}.0"
    if column.is_numeric:
        is_marked = column.codes_among(spellings) >= 0
        return replace(column, values=np.where(is_marked, np.nan, column.values))
    spelling_of = key_of if column.kind == "text" else str.strip
    marks = set(map(spelling_of, spellings))
    others = (level for level in column.levels if spelling_of(level_name(level)) not in marks)
    return with_levels(column, others, column.kind)


def settled(column: Column, name: str) -> Column:
    """With one spelling for each class, and missing where a label gives no answer.

    That is for plain text. The levels of a categorical are the classes, whatever they say.
    """
    if column.is_numeric:
        return column
    counts = _counts(column)
    if column.kind != "text":
        _warn_of_declared(column, counts, name)
        return column
    said = says_among(counts, has_blanks=bool(column.missing.any()))
    classes = {t: n for t, n in counts.items() if said[t] not in (Says.NOTHING, Says.NO_ANSWER)}
    spellings = commonest_spellings(classes)
    if is_case_meant(list(classes)):
        twins = [text for pair in spellings.items() if pair[0] != pair[1] for text in pair]
        cause = f"The response {quoted(name)} has labels that differ only by case ({listed(twins)})"
        fix = "; respell them if they are one class, and if not, use "
        raise ValueError(Message(cause, fix, Fix("as_factor"), "."))
    column = _renamed(column, spellings)
    _check_doubts(column, said, name)
    return column


def respelled(column: Column, classes: Sequence[str]) -> Column:
    """With each spelling of a class as that class, and missing where a label gives no answer."""
    if column.is_numeric or not classes:
        return column
    known, spellings = Classes(classes), {}
    for text in column.level_names:
        if len(meanings := known.meanings(text)) == 1:
            spellings[text] = meanings[0]
        elif meanings or says(text) is Says.NAME:
            spellings[text] = text
    return _renamed(column, spellings)


def as_numbers(column: Column) -> Column:
    """Numbers that were text only for a "?" among them. Codes such as "007" stay text."""
    names = [text.strip() for text in column.level_names]
    if not all(PLAIN_NUMBER.fullmatch(text) and not re.match(r"0\d", text) for text in names):
        return column
    numbers = list(map(float, names))
    return Column(translate(column.values, numbers)) if len(set(numbers)) == len(names) else column


def note_on_reading(given: Column, read: Column) -> str:
    """For the summary: the labels that were taken for blanks, or for spellings of others."""
    if given.kind != "text":
        return ""
    blanked = _counts(given.take(read.missing))
    kept = set(read.level_names)
    twins = [text for text in _counts(given) if text not in blanked and text not in kept]
    sentences = []
    if blanked:
        rows = count(sum(blanked.values()), "row")
        sentences.append(f"The text {listed(list(blanked), 4)} marks {rows} as unlabeled.")
    if twins:
        sentences.append(f"The text {listed(twins, 4)} is read as another spelling of a class.")
    return " ".join(sentences)


def _counts(column: Column) -> dict[str, int]:
    pairs = zip(column.level_names, column.counts.tolist(), strict=True)
    return {text: n for text, n in pairs if n}


def _renamed(column: Column, spellings: dict[str, str]) -> Column:
    """A level that `spellings` lacks becomes missing. The others keep their order."""
    levels = dict(zip(column.level_names, column.levels, strict=True))
    names = [text for text in levels if spellings.get(text) == text]
    codes = {text: code for code, text in enumerate(dict.fromkeys([*names, *spellings.values()]))}
    table = [codes[spellings[text]] if text in spellings else np.nan for text in column.level_names]
    renamed = tuple(levels.get(text, text) for text in codes)
    return Column(translate(column.values, table), column.kind, renamed)


def _check_doubts(column: Column, said: dict[str, Says], name: str) -> None:
    """For words such as "unknown", which may name a class or say that there is none."""
    counts, has_unlabeled = _counts(column), column.missing.any()
    for text, n in counts.items():
        # "none" is a common class. But Python's None becomes that word, and then no blank is left.
        is_lost_none = key_of(text) == "none" and not has_unlabeled and 2 * n > len(column.values)
        if said[text] is not Says.PERHAPS_NO_ANSWER and not is_lost_none:
            continue
        message = Message(
            f"The response {quoted(name)} has the label {quoted(text)} in {count(n, 'row')}. If "
            "it means unlabeled, name it in `unlabeled_label`; if it is a class, use ",
            Fix("as_factor"),
            ".",
        )
        if has_unlabeled or text == NA or n == max(counts.values()):
            raise ValueError(message)
        warn(Message(message, " It is taken as a class, as every row has a label."))


def _warn_of_declared(column: Column, counts: dict[str, int], name: str) -> None:
    said = says_among(counts, has_blanks=True)
    if found := [text for text in counts if said[text] is Says.NO_ANSWER]:
        rows = count(sum(counts[text] for text in found), "row")
        warn(
            f"The response {quoted(name)} is a factor, so {listed(found)} in {rows} is taken as a "
            "class; if it means unlabeled, make it missing or name it in `unlabeled_label`."
        )
    check_twins(column, name)
