"""The settings that `tune` tries."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..._base.options import BY_CLASS, ROW_ARGUMENTS, Options
from ..._tables.arguments import read_options

Setting = dict[str, Any]


def read_ranges(ranges: Mapping[str, Any] | None, fixed: Iterable[str]) -> dict[str, list[Any]]:
    """A list of values for each argument, every one of them checked."""
    if not isinstance(ranges, Mapping | None):
        raise TypeError('`ranges` must map arguments to values, as in {"cost": [1, 10, 100]}.')
    lists = {name: _as_list(name, values) for name, values in (ranges or {}).items()}
    for name, values in lists.items():
        if name in ROW_ARGUMENTS:
            raise ValueError(f"`{name}` cannot be tuned: all settings are scored on the same rows.")
        if name in fixed:
            raise ValueError(f"`{name}` is both in `ranges` and an argument: give it once.")
        if not values:
            raise ValueError(f"`ranges` must have at least one value for `{name}`.")
        for value in values:
            read_options({name: value})
    return lists


def list_settings(
    ranges: dict[str, list[Any]], n_random: int, random: np.random.Generator
) -> list[Setting]:
    """The grid, or a random part of it. As in R's expand.grid, the first name varies fastest."""
    if not ranges:
        return [{}]
    shape = [len(values) for values in ranges.values()]
    size = math.prod(shape)
    chosen = random.choice(size, n_random, replace=False) if 0 < n_random < size else range(size)
    return [
        {name: values[i] for (name, values), i in zip(ranges.items(), cell, strict=True)}
        for cell in zip(*np.unravel_index(np.sort(chosen), shape, order="F"), strict=True)
    ]


def with_setting(options: Options, setting: Setting) -> Options:
    checked = read_options(setting)
    changed = replace(options, **{name: getattr(checked, name) for name in setting})
    if (changed.classifies, changed.regresses) != (options.classifies, options.regresses):
        raise ValueError("The types in `ranges` must all classify, or all regress.")
    return changed


def _as_list(name: str, values: Any) -> list[Any]:
    if isinstance(values, np.ndarray):
        values = values.tolist()
    if name in BY_CLASS and hasattr(values, "items"):
        values = dict(values.items())
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        return [values]
    return [value.item() if isinstance(value, np.generic) else value for value in values]
