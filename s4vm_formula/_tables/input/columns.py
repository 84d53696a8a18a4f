"""One column of any dtype, reduced to the few kinds that R has."""

import numbers
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import compress
from typing import Any, Literal, NoReturn, TypeAlias

import numpy as np
import pandas as pd

from ..._base.arrays import Flags, Floats
from ..._base.messages import quoted
from .times import TIME_TYPES, Unit, converted, read_time_dtype, read_time_objects, unlike_training

# Text is a factor whose levels nobody chose: they are whatever the rows hold, sorted.
Kind: TypeAlias = Literal["number", "logical", "text", "factor", "ordered"]

LARGEST_EXACT_INTEGER = 2**53
NA = "NA"  # a blank in plain text, but a level if it is declared as one: a region, a gene


@dataclass(frozen=True, eq=False)
class Column:
    """One variable, with every cell as a float. NaN is a missing cell of any kind.

    A cell is a number, a vector of numbers, or a code: the position of its level in `levels`.
    """

    values: Floats  # (rows,), or (rows, width) for vectors
    kind: Kind = "number"
    levels: tuple[Any, ...] = ()
    unit: Unit = "numbers"

    @cached_property
    def level_names(self) -> tuple[str, ...]:
        return tuple(level_name(level) for level in self.levels)

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("number", "logical")

    @property
    def width(self) -> int:
        return int(self.values.shape[1]) if self.values.ndim == 2 else 1

    @property
    def contents(self) -> str:
        """What the column holds, in the words of messages."""
        if not self.is_numeric:
            return f"levels such as {quoted(self.level_names[-1])}"
        return numbers_in_words(self.width) if self.kind == "number" else "truth values"

    @property
    def missing(self) -> Flags:
        missing = np.isnan(self.values)
        return missing if missing.ndim < 2 else np.asarray(missing.any(axis=1))

    @cached_property
    def counts(self) -> Any:
        """How many cells hold each level."""
        return np.bincount(self.values[~self.missing].astype(int), minlength=len(self.levels))

    def take(self, rows: Any) -> "Column":
        return replace(self, values=self.values[rows])

    def blank(self, n_rows: int) -> "Column":
        """Missing cells of the same kind."""
        return replace(self, values=np.full((n_rows, *self.values.shape[1:]), np.nan))

    def in_unit(self, unit: Unit, name: str) -> "Column":
        """The column as it would be in the training data, whose `unit` this is."""
        if self.is_numeric:
            return replace(self, values=converted(self.values, self.unit, unit, name), unit=unit)
        if unit != "numbers" and not self.missing.all():
            raise unlike_training(name, unit, self.contents)
        return self

    def codes_among(self, names: Sequence[str]) -> Floats:
        """Each cell's position in `names`; NaN if it is missing or not among them."""
        factor = self.as_factor()
        position = {name: code for code, name in enumerate(names)}
        return translate(factor.values, [position.get(n, np.nan) for n in factor.level_names])

    def as_factor(self) -> "Column":
        """The column itself if it has levels; else its distinct numbers become the levels."""
        if self.kind != "number":
            return self
        codes, distinct = pd.factorize(self.values, sort=True)
        factor = _as_levels([plain_number(value) for value in distinct], "factor")
        return replace(factor, values=np.append(factor.values, np.nan)[codes])

    def without_unused_levels(self) -> "Column":
        used = self.counts > 0
        if used.all():
            return self
        levels = tuple(compress(self.levels, used))
        return Column(translate(self.values, np.cumsum(used) - 1), self.kind, levels)


def logical(values: Any) -> Column:
    return Column(np.asarray(values, dtype=float), "logical", (False, True))


def complete_rows(columns: Iterable[Column], n_rows: int) -> Flags:
    missing = np.zeros(n_rows, dtype=bool)
    for column in columns:
        missing |= column.missing
    return ~missing


def translate(codes: Floats, table: Any) -> Floats:
    """Look each code up in `table`, keeping missing cells missing."""
    padded = np.append(np.asarray(table, dtype=float), np.nan)
    return np.asarray(padded[np.where(np.isnan(codes), -1, codes).astype(int)])


def plain_number(value: Any) -> int | float:
    """An int if the value is a whole number, so that it prints as one."""
    number = float(value)
    return int(number) if number.is_integer() and abs(number) < LARGEST_EXACT_INTEGER else number


def level_name(value: Any) -> str:
    """A value as R prints it: 1 rather than 1.0, TRUE rather than True."""
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | np.floating):
        number = plain_number(value)
        return str(number) if isinstance(number, int) else f"{number:.15g}"
    return str(value)


def index_of_levels(levels: Sequence[Any]) -> "pd.Index[Any]":
    """pandas' own type of text cannot hold a lone surrogate, which a failed decoding leaves."""
    try:
        index: pd.Index[Any] = pd.Index(levels)
    except UnicodeEncodeError as error:
        raise ValueError(
            f"The value {error.object[:60]!a} is no valid Unicode; read the data again, with the "
            "encoding that it was saved in."
        ) from None
    return index


def in_dictionary_order(levels: Iterable[Any]) -> list[Any]:
    """Sort as R does in an English locale (a, A, b, B), whatever the locale is here."""

    def key(level: Any) -> tuple[str, str]:
        name = level_name(level)
        letters = unicodedata.normalize("NFD", name.casefold())
        return "".join(c for c in letters if not unicodedata.combining(c)), name.swapcase()

    return sorted(levels, key=key)


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and cell.strip() in ("", NA))


def blanks(cells: "pd.Series[Any]") -> Flags:
    """The cells with nothing in them, whatever the others hold."""
    blank = cells.isna().to_numpy(dtype=bool, copy=True)
    if cells.dtype.kind in "OU":
        level = NA if isinstance(cells.dtype, pd.CategoricalDtype) else None
        blank |= np.array([is_blank(cell) and cell != level for cell in cells.tolist()], dtype=bool)
    return blank


def factorize(cells: "pd.Series[Any]") -> tuple[Any, Any]:
    """A code for each cell (-1 if it is missing), and the distinct values."""
    # pandas 2 compares texts only up to a NUL, unless another kind of cell is among them.
    codes, distinct = pd.factorize(np.append(cells, [None]) if cells.dtype == object else cells)
    return codes[: len(cells)], distinct


def read_column(cells: "pd.Series[Any]", name: str, known: Collection[str] | None = None) -> Column:
    """Read cells of any dtype. `name` is for errors.

    For other rows than the training data's, `known` has the column's levels there. The text "NA"
    is then a level only if it is among them.
    """
    if cells.dtype.kind in "iufb":
        values = cells.to_numpy(dtype=float, na_value=np.nan)
        return logical(values) if cells.dtype.kind == "b" else Column(values)
    if cells.dtype.kind in "mM":
        values, unit = read_time_dtype(cells)
        return Column(values, unit=unit)
    # Each distinct value is read once. pandas gives a missing cell the code -1.
    if isinstance(cells.dtype, pd.CategoricalDtype):
        codes, levels = cells.cat.codes.to_numpy(), cells.cat.categories.tolist()
        kind: Kind = "ordered" if cells.cat.ordered else "factor"
        distinct = _as_levels(levels, kind, keeps_na=known is None or NA in known)
    else:
        try:
            codes, uniques = factorize(cells)
        except TypeError:
            refuse_containers(name)
        if NA in (known or ()):
            distinct = _as_levels(uniques.tolist(), "text", keeps_na=True)
        else:
            distinct = _read_objects(uniques.tolist(), name)
    return replace(distinct, values=np.append(distinct.values, np.nan)[codes])


def refuse_containers(name: str) -> NoReturn:
    raise TypeError(
        f"Column {quoted(name)} holds lists or other containers; give one value per cell, or for "
        "a predictor one vector of numbers."
    ) from None


def _read_objects(cells: list[Any], name: str) -> Column:
    """Read distinct values whose dtype does not say what they are."""
    is_filled = np.array([not is_blank(cell) for cell in cells], dtype=bool)
    filled, values = list(compress(cells, is_filled)), np.full(len(cells), np.nan)
    if any(isinstance(cell, TIME_TYPES) for cell in filled):
        values[is_filled], unit = read_time_objects(filled, name)
        return Column(values, unit=unit)
    for cell in filled:
        if not isinstance(cell, str | np.bool_ | numbers.Real | Decimal):
            raise TypeError(
                f"Column {quoted(name)} holds {type(cell).__name__} values such as "
                f"{quoted(str(cell))}; turn them into numbers or text, or leave the column out."
            )
    if any(isinstance(cell, str) for cell in filled) and not _is_text_only_for_spaces(cells):
        text = _as_levels(cells, "text")
        return with_levels(text, in_dictionary_order(text.levels), "text")
    values[is_filled] = list(map(float, filled))
    is_logical = bool(filled) and all(isinstance(cell, bool | np.bool_) for cell in filled)
    return logical(values) if is_logical else Column(values)


def _is_text_only_for_spaces(cells: list[Any]) -> bool:
    """Whether these are numbers that `read_csv` left as text because a blank cell has a space."""
    if not any(is_blank(cell) and cell not in ("", NA) for cell in cells):
        return False
    filled = pd.Series([cell for cell in cells if not is_blank(cell)], dtype=object)
    return bool(pd.to_numeric(filled, errors="coerce").notna().all())


def _as_levels(distinct: list[Any], kind: Kind, keeps_na: bool = False) -> Column:
    """A cell for each value, dropping blanks and merging levels that print alike."""
    levels = tuple(value.item() if isinstance(value, np.generic) else value for value in distinct)
    kept = [level for level in levels if not is_blank(level) or (keeps_na and level == NA)]
    return with_levels(Column(np.arange(len(levels), dtype=float), kind, levels), kept, kind)


def with_levels(column: Column, levels: Iterable[Any], kind: Kind) -> Column:
    """The same cells under other levels; a cell that is not among them becomes missing."""
    by_name = {level_name(level): level for level in levels}
    return Column(column.codes_among(list(by_name)), kind, tuple(by_name.values()))


def numbers_in_words(width: int) -> str:
    return "numbers" if width == 1 else f"vectors of {width:,} numbers"
