"""The exponential of the kernels. Labeling many rows is mostly this."""

import sys
from typing import Any

import numpy as np

from .arrays import Floats, Singles


def decay(distances: Floats | Singles, rate: float, take_roots: bool = False) -> Any:
    """exp(-rate * distances), which it overwrites. With `take_roots`, they are given squared.

    Singles are only within 1e-6. Compiled code does them twice as fast, but numba takes longer to
    load than most predictions do, so that code is used once something else has loaded numba.
    Doubles always take the same way, so that a new process repeats every digit.
    """
    if distances.dtype == np.float32 and "numba" in sys.modules:
        from .compiled_decay import compiled_decay

        return compiled_decay(np.asarray(distances, np.float32), rate, take_roots)
    return plain_decay(distances, rate, take_roots)


def plain_decay(distances: Floats | Singles, rate: float, take_roots: bool) -> Any:
    np.abs(distances, out=distances)  # rounding can pass 0
    if take_roots:
        np.sqrt(distances, out=distances)
    distances *= -rate
    return np.exp(distances, out=distances)
