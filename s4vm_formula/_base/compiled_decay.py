"""exp(-rate * distance) in single precision, as one loop that vectorizes."""

import numpy as np

from .arrays import Singles
from .compiled import compiled


def compiled_decay(distances: Singles, rate: float, take_roots: bool) -> Singles:
    distances = np.ascontiguousarray(distances)
    _decay(distances.reshape(-1), np.float32(rate), take_roots)
    return distances


@compiled
def _decay(cells: Singles, rate: np.float32, take_roots: bool) -> None:
    """Taylor's series for e = exp(x / 16) - 1, then (1 + e) ** 16."""
    one, two, factor = np.float32(1), np.float32(2), -rate / np.float32(16)
    for i in range(len(cells)):
        distance = np.sqrt(abs(cells[i])) if take_roots else abs(cells[i])
        x = max(distance * factor, np.float32(-1.25))
        e = np.float32(1 / 24) + x * np.float32(1 / 120) + x * x * np.float32(1 / 720)
        e = x * (one + x * (np.float32(1 / 2) + x * (np.float32(1 / 6) + x * e)))
        e *= e + two
        e *= e + two
        e *= e + two
        cells[i] = one + e * (e + two)
