"""One column of any dtype, reduced to the few kinds that R has."""

import numbers
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from .._core.arrays import Flags, Floats
from .._core.messages import quoted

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
        return _with_levels(codes, [plain_number(value) for value in distinct], "factor")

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
    return isinstance(cell, str) and cell.strip() in _BLANKS


def read_column(cells: "pd.Series[Any]", name: str) -> Column:
    if cells.dtype.kind in "iufb" and not _is_categorical(cells.dtype):
        values = cells.to_numpy(dtype=float, na_value=np.nan)
        return logical(values) if cells.dtype.kind == "b" else Column(values)
    if _is_categorical(cells.dtype):
        categorical = _as_categorical(cells)
        kind: Kind = "ordered" if categorical.ordered else "factor"
        return _with_levels(categorical.codes, categorical.categories.tolist(), kind)
    return _read_objects(cells, name)


def has_number_dtype(dtype: Any) -> bool:
    return dtype.kind in "iuf" and not _is_categorical(dtype)


def _is_categorical(dtype: Any) -> bool:
    if isinstance(dtype, pd.ArrowDtype):
        return dtype.name.startswith("dictionary")
    return isinstance(dtype, pd.CategoricalDtype)


def _as_categorical(cells: "pd.Series[Any]") -> Any:
    if isinstance(cells.dtype, pd.ArrowDtype):
        arrow: Any = cells.array
        return arrow.__arrow_array__().to_pandas().array
    return cells.array


def _read_objects(cells: "pd.Series[Any]", name: str) -> Column:
    """Read a column whose dtype does not say what it holds."""
    try:
        codes, uniques = pd.factorize(cells)
    except (TypeError, NotImplementedError):
        raise TypeError(
            f"Column {quoted(name)} holds lists or other containers; give one value per cell."
        ) from None
    distinct = uniques.tolist()
    filled = [cell for cell in distinct if not is_blank(cell)]
    _refuse_other_types(filled, name)
    codes_or_nan = np.where(codes < 0, np.nan, codes)
    if any(isinstance(cell, str) for cell in filled) and not _is_text_only_for_spaces(distinct):
        text = _with_levels(codes, distinct, "text")
        return with_levels(text, in_dictionary_order(text.levels), "text")
    values = translate(codes_or_nan, [np.nan if is_blank(c) else float(c) for c in distinct])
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
        if any(hasattr(cell, part) for part in ("year", "hour", "days")):
            raise ValueError(
                f"Column {quoted(name)} holds dates or times such as {quoted(str(cell))}; "
                "turn them into numbers (days since a start, say) or leave the column out."
            )
        raise TypeError(
            f"Column {quoted(name)} holds {type(cell).__name__} values such as "
            f"{quoted(str(cell))}; turn them into numbers or text, or leave the column out."
        )


def _with_levels(codes: Any, distinct: list[Any], kind: Kind) -> Column:
    """Build a column from pandas codes, dropping blanks and merging levels that print alike."""
    raw = Column(np.where(codes < 0, np.nan, codes), kind, tuple(map(_native, distinct)))
    return with_levels(raw, [level for level in raw.levels if not is_blank(level)], kind)


def with_levels(column: Column, levels: Iterable[Any], kind: Kind) -> Column:
    """The same cells under other levels; a cell that is not among them becomes missing."""
    by_name = {level_name(level): level for level in levels}
    return Column(column.codes_among(list(by_name)), kind, tuple(by_name.values()))


def _native(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def stack(top: Column, bottom: Column, name: str) -> Column:
    """Join a column of the data to the same column of the unlabeled rows."""
    if bottom.missing.all() or (top.is_numeric and bottom.is_numeric and not top.missing.all()):
        is_mixed = (
            top.kind == "logical" and not np.isin(bottom.values[~bottom.missing], (0, 1)).all()
        )
        values = np.concatenate([top.values, bottom.values])
        return Column(values) if is_mixed else replace(top, values=values)
    if top.kind == "number" and top.missing.all():
        return replace(bottom, values=np.concatenate([top.values, bottom.values]))
    if top.is_numeric or (top.kind == "text" and bottom.is_numeric):
        raise ValueError(
            f"Column {quoted(name)} holds {_contents(top)} in the data but {_contents(bottom)} "
            "in unlabeled; give it one type in both."
        )
    levels = _joint_levels(top, bottom.as_factor(), name)
    parts = [with_levels(part, levels, top.kind) for part in (top, bottom)]
    return replace(parts[0], values=np.concatenate([part.values for part in parts]))


def _contents(column: Column) -> str:
    if column.is_numeric:
        return "numbers" if column.kind == "number" else "truth values"
    return f"levels such as {quoted(column.level_names[-1])}"


def _joint_levels(top: Column, bottom: Column, name: str) -> list[Any]:
    known = set(top.level_names)
    new = [v for v in bottom.without_unused_levels().levels if level_name(v) not in known]
    if top.kind == "text":
        return in_dictionary_order([*top.levels, *new])
    if top.kind == "factor" or not new:
        return [*top.levels, *new]
    if bottom.kind == "ordered" and known <= set(bottom.level_names):
        return list(bottom.levels)
    raise ValueError(
        f"Ordered column {quoted(name)} has the level {quoted(level_name(new[0]))} only in "
        "unlabeled; add it to the data's categories, so that its place in the order is known."
    )
