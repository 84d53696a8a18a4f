"""Checks on the arguments of a formula's functions. Their messages finish a longer sentence."""

import numpy as np

from ..._core.arrays import Floats
from ..._core.messages import listed
from ..input.columns import Column


def numbers(x: Column) -> Floats:
    if not x.is_numeric:
        raise ValueError(f"it needs numbers, not levels such as {listed(x.level_names[:1])}")
    return x.values


def single_number(x: Column, name: str) -> float:
    if not x.is_numeric or x.values.ndim or not np.isfinite(x.values):
        raise ValueError(f"{name} must be one finite number")
    return float(x.values)


def whole_number(x: Column, name: str, low: int, high: int) -> int:
    number = single_number(x, name)
    if not (number.is_integer() and low <= number <= high):
        raise ValueError(f"{name} must be a whole number from {low} to {high}")
    return int(number)


def flag(x: Column, name: str) -> bool:
    return bool(single_number(x, name))
