"""Signs that a text column is not the set of categories that it would be coded as."""

import html
import re
import unicodedata
from collections import defaultdict
from itertools import product, zip_longest

import numpy as np

from ..._core.arrays import Floats
from ..._core.messages import Fix, Message, count, listed, quoted, warn
from .columns import NA, Column, level_name, numbers_in_words
from .text_kinds import (
    MAX_TEXT_LEVELS,
    NEARLY_ALL,
    TextKind,
    has_many_texts,
    has_phrases,
    kind_of_text,
)
from .times import unlike_training

MAX_INFERRED_CLASSES = 20
_MANY_PHRASES, _SEVERAL_WORDS = 30, 5  # so many categories of so many words may be prose
_MOST_QUIET_LEVELS = 500
_MOST_UNITS = 3
_FEWEST_MEASUREMENTS = 5  # fewer distinct numbers are classes, however few rows they have
_RARE, _COMMONER = 3, 2  # a slip has at most so many rows, and its class so many times more
_SHORTEST_WORD = 4  # shorter ones are often one letter from another real word
_MINUS_ONE = ("-1", "-1.0")  # scikit-learn's mark for an unlabeled row

_MISSING = re.compile(
    r"\?+|-+|[\u2013\u2014]|\.+|_+|\*|#?n[/.]a\.?|na|nan|<na>|null|nil|\\n|\(?missing\)?"
    r"|\(?blank\)?|unlabell?ed|#[a-z/0]+[!?]",
    re.IGNORECASE,
)
# These are often real categories too.
_PERHAPS_MISSING = re.compile(r"none|unknown|tbd|not available|no label", re.IGNORECASE)
_TOTAL = re.compile(r"((grand|sub)[ -]?)?totals?:?|sum:?", re.IGNORECASE)
_NUMBER = re.compile(
    r"[-+\u2212<>]?[$€£]? ?[.,]?\d[\d.,' \xa0]*(e[-+]?\d+)? ?[%$€£]?|[-+]?inf"
    r"|\([$€£]?\d[\d,]*\.\d+\)|\d[\d,]*\.\d+-",  # as accountants write negative numbers
    re.IGNORECASE,
)
_DIGITS = re.compile(r"\d+")
_AMOUNT = r"[-+\u2212]?[.,]?\d+(?:[.,' \xa0\u202f]\d+)*"
_CURRENCY = (
    r"[A-Z]{0,2}[$¢-¥\u20a0-\u20bf]|EUR|USD|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|[SND][EOK]K|PLN"
    r"|BRL|MXN|ZAR|HKD|SGD|KRW|Rs\.?|Rp|kr\.?"
)
# One or two words, such as "kg", "°C", "mg/dL", "m2" or "years old", but not the "nd" of "2nd".
_UNIT = r"(?!(?:st|nd|rd|th)\b)(?:[^\d\s.,:;+_-][^\d\s]{0,11}[23]?(?: [^\d\s]{1,8})?)"
_QUANTITY = re.compile(
    rf"[<>~]?\s?-?(?:(?:{_CURRENCY})\s?)?{_AMOUNT}(?:\s*{_UNIT}(?:\s?\d+\s?{_UNIT})?)?"
)
_PLAIN_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"[-+]?\d+(\.0*)?")
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4})([ T]\d.*)?|\d\d?:\d\d.*"
)
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+|\d+|\S")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\0\xad\u200b\u2060\ufeff]")
_MARKED_UP = re.compile(r"(?:<\w[^<>]*>|\*\*)([^<>*]+)(?:</\w+>|\*\*)")


def check_predictor(column: Column, name: str) -> None:
    if column.kind != "text":
        return
    if (kind := kind_of_text(column)) == "vectors":
        raise _vectors_as_text(column, name)
    if _is_nearly_all(_DATE, column):
        raise ValueError(
            f"Column {quoted(name)} holds dates or times as text ({_first(_DATE, column)}); "
            "convert it to dates or times, stating its format, or leave the column out."
        )
    check_not_numbers(column, name)
    _check_units(column, name)
    _check_categories(column, name, kind)
    if (cell := _missing_spelling(column)) is not None:
        warn(
            Message(
                f"Column {quoted(name)} has the text {quoted(cell)}, which is taken as a category; "
                "if it means missing, use ",
                Fix("missing_marker", cell),
                ".",
            )
        )
    warn_of_near_twins(column, name)


def _check_categories(column: Column, name: str, kind: TextKind) -> None:
    """Refuse IDs and prose, and warn of categories that may be one of them."""
    if not (n_texts := len(column.levels)):
        return
    found = (
        f"{n_texts:,} different texts such as {quoted(level_name(column.levels[0]))} in "
        f"{int((~column.missing).sum()):,} rows"
    )
    column_named, as_text, as_factor = (
        f"Column {quoted(name)}",
        Fix("as_text", name),
        Fix("as_factor"),
    )
    if kind == "prose":
        raise ValueError(
            Message(
                f"{column_named} holds prose, with {found}; write ",
                as_text,
                " in a formula to read its words, or leave it out.",
            )
        )
    if kind == "IDs":
        raise ValueError(
            Message(
                f"{column_named} looks like an ID, with {found}; leave it out, write ",
                as_text,
                " in a formula if it is made of words, or use ",
                as_factor,
                " if each should have a column.",
            )
        )
    if n_texts >= _MANY_PHRASES and has_phrases(column, _SEVERAL_WORDS):
        warn(
            Message(
                f"{column_named} has {found}, which are taken as categories; write ",
                as_text,
                " in a formula to read their words, or use ",
                as_factor,
                " to confirm it.",
            )
        )
    elif n_texts > _MOST_QUIET_LEVELS:
        warn(
            Message(
                f"{column_named} has {found}, and each gets a column; if it is an ID, leave it "
                "out or give it as `groups`, and if not, use ",
                as_factor,
                " to confirm it.",
            )
        )


def _vectors_as_text(column: Column, name: str) -> ValueError:
    first = level_name(column.levels[0])
    cause = f"Column {quoted(name)} holds vectors as text ({quoted(first)}), as a CSV file has them"
    if "..." in first:
        return ValueError(
            f'{cause}, and "..." stands for numbers that were not saved; save the vectors again, '
            "with a column for each number or in a Parquet file."
        )
    return ValueError(Message(f"{cause}; convert each cell with ", Fix("as_vectors"), "."))


def _check_units(column: Column, name: str) -> None:
    """Numbers with units lose their order as categories. Only a few of them make a sound factor."""
    if not _is_nearly_all(_QUANTITY, column):
        return
    quantities = [text for text in column.level_names if _QUANTITY.fullmatch(text.strip())]
    units = {_unit_of(text) for text in quantities} - {""}
    amounts = {tuple(_DIGITS.findall(text)) for text in quantities}
    # Seats and school classes, such as "4B", have many letters for their numbers.
    if not 0 < len(units) <= _MOST_UNITS or len(amounts) < 2 + 2 * len(units):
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
    if has_many_texts(column):
        raise ValueError(message)
    warn(message)


def _unit_of(quantity: str) -> str:
    """In the singular, so that "1 month" and "2 months" have one unit."""
    letters = re.sub(r"[-+\u2212<>~\d.,\s]", "", quantity).casefold()
    return letters.removesuffix("s") or letters


def check_classes(column: Column, name: str, *, declared: bool = False) -> None:
    """Check a response with levels. `declared` says that the caller asked for classes."""
    if (cell := _missing_spelling(column)) is not None:
        message = Message(
            f"The response {quoted(name)} has the label {quoted(cell)}; if it means unlabeled, "
            "use ",
            Fix("missing_marker", cell),
            ", and if it is a class, rename it.",
        )
        if column.kind == "text":
            raise ValueError(message)
        warn(message)
    if column.kind == "text":
        are_codes = all(_WHOLE_NUMBER.fullmatch(text.strip()) for text in column.level_names)
        if not (declared or (are_codes and len(column.levels) <= MAX_INFERRED_CLASSES)):
            marks = np.flatnonzero([text.strip() in _MINUS_ONE for text in column.level_names])
            others = column.take(~np.isin(column.values, marks))
            check_not_numbers(others.without_unused_levels(), name)
        if any(_PERHAPS_MISSING.fullmatch(text.strip()) for text in column.level_names):
            warn(
                Message(
                    f"The response {quoted(name)} has the label {_first(_PERHAPS_MISSING, column)}"
                    ", which is taken as a class; make it missing if it means unlabeled, or use ",
                    Fix("as_factor"),
                    " to confirm it.",
                )
            )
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
    warn_of_near_twins(column, name)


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
    ((a, b),) = pairs
    shared = next(i for i, (x, y) in enumerate(zip_longest(a, b)) if x != y)
    is_long, a, b = len(b) >= _SHORTEST_WORD, a[shared:], b[shared:]
    return is_long and (a[1:] in (b, b[1:]) or a in (b[1:], b[1::-1] + b[2:]))


def _warn_of_minus_one(counts: dict[str, int], name: str) -> None:
    if not (marked := sum(counts.get(text, 0) for text in _MINUS_ONE)):
        return
    numbers = {float(text) for text in counts if _PLAIN_NUMBER.fullmatch(text)}
    is_commonest_code = {0, 1} <= numbers and marked >= max(counts.values())
    if len(numbers) < len(counts) or is_commonest_code:
        warn(
            f"The response {quoted(name)} has the label -1 in {count(marked, 'row')}, which is "
            "taken as a class; make it missing if it means unlabeled, and if not, rename it."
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
    odd = [text for text in column.level_names if not _PLAIN_NUMBER.fullmatch(text.strip())]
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


def warn_of_near_twins(column: Column, name: str) -> None:
    spellings = defaultdict(list)
    for text in column.without_unused_levels().level_names:
        spellings[_as_seen(text)].append(text)
    twins = [text for group in spellings.values() if len(group) > 1 for text in group]
    if twins:
        warn(
            f"Column {quoted(name)} has labels that differ only by case, spaces, a full stop, "
            f"markup or encoding ({listed(twins)}); they are kept apart, so respell them if they "
            "are one."
        )


def _as_seen(text: str) -> str:
    shown = html.unescape(_MARKED_UP.sub(r"\1", _INVISIBLE.sub("", text)))
    return " ".join(unicodedata.normalize("NFKC", shown).casefold().split()).rstrip(". ")


def _matches(pattern: re.Pattern[str], column: Column) -> list[bool]:
    return [pattern.fullmatch(text.strip()) is not None for text in column.level_names]


def _first(pattern: re.Pattern[str], column: Column) -> str:
    return quoted(column.level_names[_matches(pattern, column).index(True)])


def _is_nearly_all(pattern: re.Pattern[str], column: Column) -> bool:
    """Whether nearly all cells, or many distinct ones, match, spellings of missing aside."""
    counts = column.counts()
    matching = np.array(_matches(pattern, column), dtype=bool)
    aside = np.logical_or(_matches(_MISSING, column), _matches(_PERHAPS_MISSING, column))
    others = ~matching & ~aside
    by_cells = counts[matching].sum() >= NEARLY_ALL * counts[matching | others].sum()
    # One word for missing can fill most of a column, as it does when labels are few.
    by_levels = others.sum() == 1 and matching.sum() >= 4
    return bool(matching.any() and (by_cells or by_levels))


def _missing_spelling(column: Column) -> str | None:
    names = column.without_unused_levels().level_names
    is_sign = "+" in names  # then "-" is its opposite
    for text in names:
        is_meant = text in ("Na", NA) or (is_sign and "-" in text)  # sodium, or a declared level
        if _MISSING.fullmatch(text.strip()) and not is_meant:
            return text
    return None
