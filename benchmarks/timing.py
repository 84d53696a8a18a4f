"""Clocks for the speed benchmarks."""

import time
from collections.abc import Callable

import numpy as np


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(*works: Callable[[], object], repeats: int = 7) -> np.ndarray:
    """After one warm-up each, the works take turns, so that a slow spell hits them alike."""
    return np.median([[seconds(work) for work in works] for _ in range(repeats + 1)][1:], axis=0)
