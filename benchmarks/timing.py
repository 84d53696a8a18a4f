"""Clocks for the speed benchmarks."""

import time
from collections.abc import Callable

import numpy as np


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(*works: Callable[[], object], repeats: int = 7, warm_ups: int = 1) -> np.ndarray:
    """The works take turns, so that a slow spell hits them alike."""
    times = [[seconds(work) for work in works] for _ in range(warm_ups + repeats)]
    return np.median(times[warm_ups:], axis=0)
