"""Checks on the arguments of a formula's functions. Their messages finish a longer sentence."""

from typing import TypeAlias

import numpy as np

from ..._base.arrays import Floats
from ..._base.messages import listed
from ..input.columns import Column, logical

Vector: TypeAlias = tuple[Column, ...] | Column  # c(...), or one constant

TRUE, FALSE = logical(True), logical(False)


def numbers(x: Column) -> Floats:
    if not x.is_numeric:
        raise ValueError(f"it needs numbers, not levels such as {listed(x.level_names[:1])}")
    return x.values


def single_number(x: Column, name: str) -> float:
    if not x.is_numeric or x.values.ndim or not np.isfinite(x.values):
        raise ValueError(f"{name} must be one finite number")
    return float(x.values)


def vector(x: Vector, name: str) -> list[float]:
    return [single_number(part, name) for part in (x if isinstance(x, tuple) else (x,))]


def whole_number(x: Column, name: str, low: int, high: int) -> int:
    number = single_number(x, name)
    if not (number.is_integer() and low <= number <= high):
        raise ValueError(f"{name} must be a whole number from {low} to {high}")
    return int(number)


def flag(x: Column, name: str) -> bool:
    return bool(single_number(x, name))
