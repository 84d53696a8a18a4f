"""One column of any dtype, reduced to the few kinds that R has."""

import numbers
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import compress
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from ..._core.arrays import Flags, Floats
from ..._core.messages import quoted
from .times import TIME_TYPES, Unit, converted, read_time_dtype, read_time_objects

# Text is a factor whose levels nobody chose: they are whatever the rows hold, sorted.
Kind: TypeAlias = Literal["number", "logical", "text", "factor", "ordered"]

LARGEST_EXACT_INTEGER = 2**53
_BLANKS = ("", "NA")
_NUMBER_TYPES = (numbers.Real, Decimal)


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, or positions in `levels`. NaN is a missing cell of any kind."""

    values: Floats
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
    def missing(self) -> Flags:
        missing = np.isnan(self.values)
        return missing if missing.ndim < 2 else np.asarray(missing.any(axis=1))

    def counts(self) -> Any:
        """How many cells hold each level."""
        return np.bincount(self.values[~self.missing].astype(int), minlength=len(self.levels))

    def take(self, rows: Any) -> "Column":
        return replace(self, values=self.values[rows])

    def in_unit(self, unit: Unit, name: str) -> "Column":
        """The column as it would be in the training data, whose `unit` this is."""
        if self.is_numeric:
            return replace(self, values=converted(self.values, self.unit, unit, name), unit=unit)
        if unit != "numbers" and not self.missing.all():
            raise ValueError(
                f"Column {quoted(name)} must hold {unit}, as it does in the training data, not "
                f"{contents(self)}."
            )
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
        used = self.counts() > 0
        levels = tuple(level for level, keep in zip(self.levels, used, strict=True) if keep)
        return Column(translate(self.values, np.cumsum(used) - 1), self.kind, levels)


def logical(values: Any) -> Column:
    return Column(np.asarray(values, dtype=float), "logical", (False, True))


def translate(codes: Floats, table: Any) -> Floats:
    """Look each code up in `table`, keeping missing cells missing."""
    padded = np.append(np.asarray(table, dtype=float), np.nan)
    return np.asarray(padded[np.where(np.isnan(codes), -1, codes).astype(int)])


def plain_number(value: Any) -> int | float:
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


def in_dictionary_order(levels: Iterable[Any]) -> list[Any]:
    """Sort as R does in an English locale (a, A, b, B), whatever the locale is here."""

    def key(level: Any) -> tuple[str, str]:
        name = level_name(level)
        letters = unicodedata.normalize("NFD", name.casefold())
        return "".join(c for c in letters if not unicodedata.combining(c)), name.swapcase()

    return sorted(levels, key=key)


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and cell.strip() in _BLANKS)


def read_column(cells: "pd.Series[Any]", name: str) -> Column:
    if cells.dtype.kind in "iufb" and not _is_categorical(cells.dtype):
        values = cells.to_numpy(dtype=float, na_value=np.nan)
        return logical(values) if cells.dtype.kind == "b" else Column(values)
    if cells.dtype.kind in "mM" and not isinstance(cells.dtype, pd.ArrowDtype):
        values, unit = read_time_dtype(cells)
        return Column(values, unit=unit)
    # Each distinct value is read once. pandas gives a missing cell the code -1.
    if _is_categorical(cells.dtype):
        codes, levels, is_ordered = _categories(cells)
        distinct = _as_levels(levels, "ordered" if is_ordered else "factor")
    else:
        codes, objects = _distinct(cells, name)
        distinct = _read_objects(objects, name)
    return replace(distinct, values=np.append(distinct.values, np.nan)[codes])


def has_number_dtype(dtype: Any) -> bool:
    return dtype.kind in "iuf" and not _is_categorical(dtype)


def _is_categorical(dtype: Any) -> bool:
    if isinstance(dtype, pd.ArrowDtype):
        return dtype.name.startswith("dictionary")
    return isinstance(dtype, pd.CategoricalDtype)


def _categories(cells: "pd.Series[Any]") -> tuple[Any, list[Any], bool]:
    array: Any = cells.array
    if not isinstance(cells.dtype, pd.ArrowDtype):
        return array.codes, array.categories.tolist(), array.ordered
    # Each chunk has its own dictionary, and Arrow cannot join those that hold a null.
    codes: list[Any] = [np.empty(0, dtype=int)]
    levels: list[Any] = []
    for chunk in array.__arrow_array__().chunks:
        own = chunk.indices.cast("int64").fill_null(-1).to_numpy()
        codes.append(np.where(own < 0, -1, own + len(levels)))
        levels += chunk.dictionary.to_pylist()
    return np.concatenate(codes), levels, cells.dtype.pyarrow_dtype.ordered


def _distinct(cells: "pd.Series[Any]", name: str) -> tuple[Any, list[Any]]:
    try:
        codes, uniques = pd.factorize(cells)
    except (TypeError, NotImplementedError):
        raise TypeError(
            f"Column {quoted(name)} holds lists or other containers; give one value per cell."
        ) from None
    return codes, uniques.tolist()


def _read_objects(cells: list[Any], name: str) -> Column:
    """Read distinct values whose dtype does not say what they are."""
    is_filled = np.array([not is_blank(cell) for cell in cells], dtype=bool)
    filled, values = list(compress(cells, is_filled)), np.full(len(cells), np.nan)
    if any(isinstance(cell, TIME_TYPES) for cell in filled):
        values[is_filled], unit = read_time_objects(filled, name)
        return Column(values, unit=unit)
    _refuse_other_types(filled, name)
    if any(isinstance(cell, str) for cell in filled) and not _is_text_only_for_spaces(cells):
        text = _as_levels(cells, "text")
        return with_levels(text, in_dictionary_order(text.levels), "text")
    values[is_filled] = list(map(float, filled))
    is_logical = bool(filled) and all(isinstance(cell, bool | np.bool_) for cell in filled)
    return logical(values) if is_logical else Column(values)


def _is_text_only_for_spaces(cells: list[Any]) -> bool:
    """Whether these are numbers that `read_csv` left as text because a blank cell has a space."""
    if not any(is_blank(cell) and cell not in _BLANKS for cell in cells):
        return False
    filled = pd.Series([cell for cell in cells if not is_blank(cell)], dtype=object)
    return bool(pd.to_numeric(filled, errors="coerce").notna().all())


def _refuse_other_types(cells: list[Any], name: str) -> None:
    for cell in cells:
        if isinstance(cell, (str, np.bool_, *_NUMBER_TYPES)):
            continue
        raise TypeError(
            f"Column {quoted(name)} holds {type(cell).__name__} values such as "
            f"{quoted(str(cell))}; turn them into numbers or text, or leave the column out."
        )


def _as_levels(distinct: list[Any], kind: Kind) -> Column:
    """A cell for each value, dropping blanks and merging levels that print alike."""
    raw = Column(np.arange(len(distinct), dtype=float), kind, tuple(map(_native, distinct)))
    return with_levels(raw, [level for level in raw.levels if not is_blank(level)], kind)


def with_levels(column: Column, levels: Iterable[Any], kind: Kind) -> Column:
    """The same cells under other levels; a cell that is not among them becomes missing."""
    by_name = {level_name(level): level for level in levels}
    return Column(column.codes_among(list(by_name)), kind, tuple(by_name.values()))


def _native(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def contents(column: Column) -> str:
    if column.is_numeric:
        return "numbers" if column.kind == "number" else "truth values"
    return f"levels such as {quoted(column.level_names[-1])}"
