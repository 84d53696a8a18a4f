"""Numbers that came as text: spoilt by a few cells, by their format, by a unit, or as dates."""

import re

import numpy as np

from ...._base.arrays import Flags, Floats
from ...._base.messages import Fix, Message, quoted
from ..columns import Column, numbers_in_words
from ..text_kinds import NEARLY_ALL
from ..times import unlike_training
from .spellings import MISSING, PERHAPS_MISSING

_MOST_UNITS = 6  # in one column, as in "g", "kg", "lb" and "oz"
_MOST_LETTERS = 3  # seats and school classes, such as "4B", have more letters for their numbers
_FEWEST_BESIDE_A_WORD = 4  # so many different numbers and one word are numbers, in any shares

_NUMBER = re.compile(
    r"[-+\u2212<>]?[$€£]? ?[.,]?\d[\d.,' \xa0]*(e[-+]?\d+)? ?[%$€£]?|[-+]?inf"
    r"|\([$€£]?\d[\d,]*\.\d+\)|\d[\d,]*\.\d+-",  # as accountants write negative numbers
    re.IGNORECASE,
)
_DIGITS = re.compile(r"\d+")
_AMOUNT = r"[-+\u2212]?[.,]?\d+(?:[.,' \xa0\u202f]\d+)*"
_POWER = r"(?:e[-+]?\d+| ?[x\xd7*] ?10\^?-?\d+)"  # as in "5.2 x10^9/L"
_CURRENCY = (
    r"[A-Z]{0,2}[$¢-¥\u20a0-\u20bf]|EUR|USD|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|[SND][EOK]K|PLN"
    r"|BRL|MXN|ZAR|HKD|SGD|KRW|Rs\.?|Rp|kr\.?"
)
# Up to three words, such as "kg", "°C", "mg/dL", "m2" or "years old", but not the "nd" of "2nd".
_UNIT = r"(?!(?:st|nd|rd|th)\b)(?:[^\d\s.,:;+_-][^\d\s]{0,11}[23]?(?: [^\d\s]{1,8}){0,2})"
# A quantity may have two parts, as "5 ft 11 in" has.
_QUANTITY = re.compile(
    rf"[<>~]?\s?-?(?:(?i:{_CURRENCY})\s?)?{_AMOUNT}{_POWER}?(?:\s*{_UNIT}(?:\s?\d+\s?{_UNIT})?)?"
)
PLAIN_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4})([ T]\d.*)?|\d\d?:\d\d.*"
)


def numbers_of(column: Column, name: str, width: int = 1) -> Floats:
    """The values of a column that held numbers in the training data, `width` in each row."""
    if column.is_numeric and column.width == width:
        return column.values
    if column.missing.all():
        return np.full((len(column.values), width) if width > 1 else len(column.values), np.nan)
    if column.kind == "text" and width == 1:
        check_not_numbers(column, name)
    raise unlike_training(name, numbers_in_words(width), column.contents)


def check_not_numbers(column: Column, name: str) -> None:
    """Refuse text that is a column of numbers spoilt by a few cells or by their format."""
    if not _is_nearly_all(_NUMBER, column):
        return
    odd = [text for text in column.level_names if not PLAIN_NUMBER.fullmatch(text.strip())]
    words = [text for text in odd if not _NUMBER.fullmatch(text.strip())]
    cell = (words or odd or column.level_names)[0]
    if words:
        fix = "correct it or, if it means missing, use ", Fix("missing_marker", cell[:60])
    elif odd and "," in cell:
        fix = "use ", Fix("decimal_commas")
    else:
        fix = "remove any units and convert it with ", Fix("as_numbers")
    cause = f"Column {quoted(name)} looks like numbers but holds text such as {quoted(cell)}; "
    raise ValueError(Message(cause, *fix, " (or ", Fix("as_factor"), " if these are categories)."))


def check_not_dates(column: Column, name: str) -> None:
    if _is_nearly_all(_DATE, column):
        first = column.level_names[_matches(_DATE, column).argmax()]
        raise ValueError(
            f"Column {quoted(name)} holds dates or times as text ({quoted(first)}); "
            "convert it to dates or times, stating its format, or leave the column out."
        )


def check_not_quantities(column: Column, name: str) -> None:
    """As categories, numbers with units lose their order. Only a few make a sound factor."""
    if not _is_nearly_all(_QUANTITY, column):
        return
    quantities = [text for text in column.level_names if _QUANTITY.fullmatch(text.strip())]
    units = {_unit_of(text) for text in quantities} - {""}
    amounts = {tuple(_DIGITS.findall(text)) for text in quantities}
    most_units = _MOST_LETTERS if all(len(unit) == 1 for unit in units) else _MOST_UNITS
    if not 0 < len(units) <= most_units or len(amounts) < 2 + 2 * len(units):
        return
    message = Message(
        f"Column {quoted(name)} looks like numbers with units, such as "
        f"{quoted(next(filter(_unit_of, quantities)))}, which as text have no order or size; ",
        "bring them to one unit, remove it" if len(units) > 1 else "remove the unit",
        " and convert the column with ",
        Fix("as_numbers"),
        " (or ",
        Fix("as_factor"),
        " if these are categories).",
    )
    raise ValueError(message)


def _unit_of(quantity: str) -> str:
    """In the singular, so that "1 month" and "2 months" have one unit."""
    letters = re.sub(r"[-+\u2212<>~\d.,\s]", "", quantity).casefold()
    return letters.removesuffix("s") or letters


def _matches(pattern: re.Pattern[str], column: Column) -> Flags:
    """A flag for each level."""
    return np.array([bool(pattern.fullmatch(text.strip())) for text in column.level_names], bool)


def _is_nearly_all(pattern: re.Pattern[str], column: Column) -> bool:
    """Whether nearly all cells, or many distinct ones, match, spellings of missing aside."""
    counts, matching = column.counts, _matches(pattern, column)
    if not matching.any():
        return False
    others = ~(matching | _matches(MISSING, column) | _matches(PERHAPS_MISSING, column))
    by_cells = counts[matching].sum() >= NEARLY_ALL * counts[matching | others].sum()
    # One word for missing can fill most of a column, as it does when labels are few.
    by_levels = others.sum() == 1 and matching.sum() >= _FEWEST_BESIDE_A_WORD
    return bool(by_cells or by_levels)
