"""Python's ways of giving an argument, turned into the plain values that `Options` takes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._base.options import BY_CLASS, Options
from .input.columns import level_name


def read_options(arguments: Mapping[str, Any]) -> Options:
    return Options.checked(**{name: _plain(name, value) for name, value in arguments.items()})


def _plain(name: str, value: Any) -> Any:
    if name in BY_CLASS and hasattr(value, "items"):
        return {level_name(level): number for level, number in value.items()}
    if name == "random_state" and isinstance(value, np.random.Generator | np.random.RandomState):
        return int.from_bytes(value.bytes(7), "little")
    return value
