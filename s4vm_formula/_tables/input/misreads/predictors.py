"""Checks of a predictor that has levels: is it the set of categories that it would be coded as?"""

from ...._base.messages import Fix, Message, quoted, warn
from ..columns import Column, level_name
from ..text_kinds import TextKind, has_phrases, has_vectors, kind_of_text, repeats
from .numbers import check_not_dates, check_not_numbers, check_not_quantities
from .spellings import check_twins, missing_spelling

# So many categories of so many words, on average, may be prose. R has the first number too.
_MANY_PHRASES, _SEVERAL_WORDS = 30, 4
_MOST_QUIET_LEVELS = 500


def check_predictor(column: Column, name: str) -> None:
    """Refuse text that holds something else, and warn of text that may.

    Levels that the caller declared are meant as categories, and so are never refused.
    """
    if column.kind == "factor":
        _warn_if_declared_prose(column, name)
    if column.kind != "text" or not column.levels:
        return
    # Two numbers that repeat may be the ends of a range.
    if (kind := kind_of_text(column)) == "vectors" or has_vectors(column, n_numbers=3):
        raise ValueError(_on_vectors(column, name))
    check_not_dates(column, name)
    check_not_numbers(column, name)
    check_not_quantities(column, name)
    _check_categories(column, name, kind)
    if (cell := missing_spelling(column)) is not None:
        warn(
            Message(
                f"Column {quoted(name)} has the text {quoted(cell)}, which is taken as a category; "
                "if it means missing, use ",
                Fix("missing_marker", cell),
                ".",
            )
        )
    check_twins(column, name)


def _check_categories(column: Column, name: str, kind: TextKind) -> None:
    """Refuse IDs and prose, and warn of categories that may be one of them."""
    subject, found = f"Column {quoted(name)}", _different_texts(column)
    as_text = Message("write ", Fix("as_text", name), " in a formula")
    as_factor = Message("use ", Fix("as_factor"))
    if kind == "prose":
        cause = f"{subject} holds prose, with {found}; "
        raise ValueError(Message(cause, as_text, " to read its words, or leave it out."))
    if kind == "IDs":
        cause = f"{subject} looks like an ID, with {found}; leave it out, "
        fixes = as_text, " if it is made of words, or ", as_factor, " if each should have a column."
        raise ValueError(Message(cause, *fixes))
    if _has_many_phrases(column):
        cause = f"{subject} has {found}, which are taken as categories; "
        warn(Message(cause, as_text, " to read their words, or ", as_factor, " to confirm it."))
    elif len(column.levels) > _MOST_QUIET_LEVELS:
        cause = f"{subject} has {found}, and each gets a column; "
        fix = "if it is an ID, leave it out or give it as `groups`, and if not, "
        warn(Message(cause, fix, as_factor, " to confirm it."))


def _warn_if_declared_prose(column: Column, name: str) -> None:
    """A level that has a row or two teaches nothing about other rows, but its words would."""
    if len(column.levels) < _MANY_PHRASES:
        return
    used = column.without_unused_levels()
    if _has_many_phrases(used) and not repeats(used):
        warn(
            Message(
                f"Column {quoted(name)} is a factor with {_different_texts(used)}, so few rows "
                "share a category; write ",
                Fix("as_text", name),
                " in a formula to read their words.",
            )
        )


def _has_many_phrases(column: Column) -> bool:
    return len(column.levels) >= _MANY_PHRASES and has_phrases(column, _SEVERAL_WORDS)


def _different_texts(column: Column) -> str:
    first, n_filled = level_name(column.levels[0]), int((~column.missing).sum())
    return f"{len(column.levels):,} different texts such as {quoted(first)} in {n_filled:,} rows"


def _on_vectors(column: Column, name: str) -> Message:
    first = level_name(column.levels[0])
    cause = f"Column {quoted(name)} holds vectors as text ({quoted(first)}), as a CSV file has them"
    if "..." in first:
        return Message(
            f'{cause}, and "..." stands for numbers that were not saved; save the vectors again, '
            "with a column for each number or in a Parquet file."
        )
    return Message(f"{cause}; convert each cell with ", Fix("as_vectors"), ".")
