"""Signs that a text column is not the set of categories that it would be coded as."""

import html
import re
import unicodedata
from collections import defaultdict
from itertools import product, zip_longest

import numpy as np

from ..._core.arrays import Floats
from ..._core.messages import Fix, Message, count, listed, quoted, warn
from .columns import NA, Column, numbers_in_words
from .times import unlike_training

MAX_TEXT_LEVELS = 100
MAX_INFERRED_CLASSES = 20
_NEARLY_ALL = 0.8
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
    if _is_nearly_all(_DATE, column):
        raise ValueError(
            f"Column {quoted(name)} holds dates or times as text ({_first(_DATE, column)}); "
            "convert it to dates or times, stating its format, or leave the column out."
        )
    check_not_numbers(column, name)
    distinct, filled = len(column.levels), int(column.counts().sum())
    if distinct > MAX_TEXT_LEVELS or distinct >= max(10, _NEARLY_ALL * filled):
        raise ValueError(
            Message(
                f"Column {quoted(name)} looks like an ID, with {distinct:,} different texts such "
                f"as {quoted(column.level_names[0])} in {filled:,} rows; leave it out, or use ",
                Fix("as_factor"),
                " if each should have a column.",
            )
        )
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
    by_cells = counts[matching].sum() >= _NEARLY_ALL * counts[matching | others].sum()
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
