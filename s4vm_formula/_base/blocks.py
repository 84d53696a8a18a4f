"""Work on many rows a block at a time, so that only the result grows with them."""

from collections.abc import Callable
from typing import Any

import numpy as np

BLOCK_CELLS = 2**21
BLOCK_ROWS = 2**16
_CACHED_CELLS, _FEWEST_FOR_PRODUCTS = 2**18, 256


def blocks(n_rows: int, width: int = 1, cached: bool = False) -> list[slice]:
    """Equal runs of rows of this `width`; if `cached`, small enough for the processor's cache.

    There is always one, so that no rows still give a result of the right shape.
    """
    cells, fewest = (_CACHED_CELLS, _FEWEST_FOR_PRODUCTS) if cached else (BLOCK_CELLS, 16)
    count = -(-n_rows // min(max(cells // max(width, 1), fewest), BLOCK_ROWS)) or 1
    return [slice(n * n_rows // count, (n + 1) * n_rows // count) for n in range(count)]


def in_blocks(answer: Callable[[slice], Any], n_rows: int, width: int = 1) -> Any:
    """Stack the arrays that `answer` gives. It needs `width` cells for each row."""
    first, *others = blocks(n_rows, width)
    opening = answer(first)
    if not others:
        return opening
    result = np.empty((n_rows, *opening.shape[1:]), opening.dtype)
    result[first] = opening
    for rows in others:
        result[rows] = answer(rows)
    return result
