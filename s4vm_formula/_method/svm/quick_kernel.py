"""The model's kernel with a compiled exponential, for the steps that load numba anyway.

On processors without AVX-512, NumPy's `exp` takes one double at a time, and labeling many rows
is mostly that.
"""

from dataclasses import astuple

import numpy as np

from ..._base.arrays import Floats
from ..._base.compiled import compiled
from .kernels import Kernel

_LEAST_EXPONENT = -708.0  # below it, the result is not a normal number
_PER_LOG_2 = 1.4426950408889634  # 1 / log(2)
# log(2) in two parts, so that a multiple of the first is exact.
_LOG_2_HEAD, _LOG_2_TAIL = 0.693145751953125, 1.4286068203094173e-06
# Adding this rounds to an integer k, and leaves k + 1023, the exponent of 2 ** k, in the last bits.
_ROUNDER = 1.5 * 2.0**52 + 1023


class _QuickRadialKernel(Kernel):
    def of(self, values: Floats) -> Floats:
        values = np.ascontiguousarray(values, dtype=np.float64)
        _exp_of_product(values.reshape(-1), -float(self.gamma))
        return values


def quickened(kernel: Kernel) -> Kernel:
    """The same `kernel`, but for rounding in the last digit."""
    return _QuickRadialKernel(*astuple(kernel)) if kernel.name == "radial" else kernel


@compiled
def _exp_of_product(cells: Floats, factor: float) -> None:
    """exp(factor * |cells|) in place, for a factor below 0: 2 ** k times exp of the rest."""
    for i in range(len(cells)):
        x = abs(cells[i]) * factor
        rounded = np.float64(x * _PER_LOG_2 + _ROUNDER)
        k = rounded - _ROUNDER
        r = x - k * _LOG_2_HEAD - k * _LOG_2_TAIL
        # Taylor's series for exp(r) up to r ** 13 / 13!, in groups that run side by side.
        r2 = r * r
        r4 = r2 * r2
        low = 1 / 2 + r * (1 / 6) + r2 * (1 / 24 + r * (1 / 120))
        middle = 1 / 720 + r * (1 / 5040) + r2 * (1 / 40320 + r * (1 / 362880))
        high = 1 / 3628800 + r * (1 / 39916800) + r2 * (1 / 479001600 + r * (1 / 6227020800))
        series = 1 + (r + r2 * (low + r4 * (middle + r4 * high)))
        power_of_2 = np.int64(rounded.view(np.int64) << 52).view(np.float64)
        cells[i] = 0.0 if x < _LEAST_EXPONENT else series * power_of_2
