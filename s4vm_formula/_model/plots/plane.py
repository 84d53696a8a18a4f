"""The plane that a plot shows: two predictors vary, and the others are held fixed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from ..._base.arrays import Floats, Ints
from ..._base.blocks import blocks
from ..._base.messages import listed
from ..._fitting.fit import Fit
from ..._tables.design.design import Design
from ..._tables.formula.terms import read_formula
from ..._tables.input.columns import level_name

TwoPredictors = str | Sequence[str | int] | None

_JITTER = 0.35  # either way from a level's position
_MOST_CODES = 12  # distinct whole numbers that are drawn as levels


@dataclass(frozen=True, eq=False)
class Dimension:
    """What lies along an axis. A factor's `levels` lie at 0, 1, 2, ..., with jittered `rows`.

    `grid` has positions on the axis, and `values[steps]` the predictor's value at each.
    """

    name: str
    rows: Floats
    grid: Floats
    values: "pd.Index[Any]"
    steps: Ints
    levels: list[str] | None

    @classmethod
    def continuous(cls, name: str, rows: Floats, size: int) -> "Dimension":
        margin = 0.05 * np.ptp(rows) or 0.05 * abs(rows[0]) or 0.5
        grid = np.linspace(rows.min() - margin, rows.max() + margin, size)
        return cls(name, rows, grid, pd.Index(grid), np.arange(size), None)

    @classmethod
    def read(cls, column: "pd.Series[Any]", size: int, random: np.random.Generator) -> "Dimension":
        name = str(column.name)
        if not isinstance(column.dtype, pd.CategoricalDtype) and not _holds_codes(column):
            return cls.continuous(name, column.to_numpy(), size)
        column = column.astype("category")
        levels = column.cat.categories
        grid = np.linspace(-0.5, len(levels) - 0.5, size)
        rows = column.cat.codes.to_numpy() + random.uniform(-_JITTER, _JITTER, len(column))
        steps = np.clip(np.rint(grid), 0, len(levels) - 1).astype(int)
        return cls(name, rows, grid, levels, steps, list(map(level_name, levels)))


def choose_axes(asked: TwoPredictors, names: list[str], sliced: Iterable[Any]) -> list[str]:
    """The names for x and, unless only one predictor is free, for y."""
    if asked is None:
        fixed = {_name(key, names) for key in sliced}
        return ([name for name in names if name not in fixed] or names)[:2]
    if isinstance(asked, str) and "~" in asked:
        terms = read_formula(asked, names)
        is_simple = terms.are_plain_columns and terms.response is not None
        asked = [*terms.variables, str(terms.response).strip("`")] if is_simple else []
    if not isinstance(asked, list | tuple) or len(asked) != 2:
        raise ValueError('`plot` takes two predictors, as "y ~ x" or as ("x", "y").')
    chosen = [_name(key, names) for key in asked]
    if chosen[0] == chosen[1]:
        raise ValueError("`plot` takes two different predictors.")
    return chosen


def hold_fixed(
    given: Mapping[Any, Any] | None, variables: pd.DataFrame, axes: list[str]
) -> dict[str, Any]:
    """The other predictors' values: those given first, then medians and commonest levels."""
    fixed = {_name(key, list(variables.columns)): value for key, value in (given or {}).items()}
    for name, value in fixed.items():
        if name in axes:
            raise ValueError(f"`slice` cannot fix {name!r}, which is on an axis.")
        if not pd.api.types.is_scalar(value) or pd.isna(value):
            raise ValueError(f"`slice` must give one value for {name!r}, not {value!r:.80}.")
    rest = (name for name in variables.columns if name not in fixed and name not in axes)
    return fixed | {name: typical(variables[name]) for name in rest}


def classify_plane(
    predictor: Fit, design: Design, x: Dimension, y: Dimension, fixed: dict[str, Any]
) -> Ints:
    """The class at each grid point, (y, x); -1 where the formula has no value, as for log(-1)."""
    up, across = np.indices((len(y.values), len(x.values))).reshape(2, -1)
    classes = np.full(len(up), -1)
    for block in blocks(len(up), len(design.columns), cached=True):
        points = fixed | {y.name: y.values[up[block]], x.name: x.values[across[block]]}
        encoded = design.encode(pd.DataFrame({name: points[name] for name in design.variables}))
        classes[block][encoded.complete] = predictor.predict(encoded.x)
    return classes.reshape(len(y.values), -1).take(y.steps, axis=0).take(x.steps, axis=1)


def _name(key: Any, names: list[str]) -> str:
    if isinstance(key, Integral) and 0 <= int(key) < len(names):
        return names[int(key)]
    if not isinstance(key, str) or key not in names:
        raise ValueError(f"{key!r:.80} is not a predictor; the model has {listed(names)}.")
    return key


def _holds_codes(numbers: "pd.Series[Any]") -> bool:
    """A few whole numbers, each on many rows, which would hide each other without jitter."""
    most = min(_MOST_CODES, len(numbers) / 5)
    return bool((numbers % 1 == 0).all()) and numbers.nunique() <= most


def typical(column: "pd.Series[Any]") -> Any:
    is_factor = isinstance(column.dtype, pd.CategoricalDtype)
    return column.mode().iloc[0] if is_factor else column.median()
