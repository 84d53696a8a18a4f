"""Work on many rows a block at a time, so that only the result grows with them."""

from collections.abc import Callable
from typing import Any

import numpy as np

BLOCK_CELLS = 2**21
BLOCK_ROWS = 2**16


def row_blocks(n_rows: int, width: int = 1) -> list[slice]:
    """There is always one block, so that no rows still give a result of the right shape."""
    step = min(max(BLOCK_CELLS // width, 16), BLOCK_ROWS)
    return [slice(start, start + step) for start in range(0, max(n_rows, 1), step)]


def in_blocks(answer: Callable[[slice], Any], n_rows: int, width: int = 1) -> Any:
    """Stack the arrays that `answer` gives. It needs `width` cells for each row."""
    first, *others = row_blocks(n_rows, width)
    opening = answer(first)
    if not others:
        return opening
    result = np.empty((n_rows, *opening.shape[1:]), opening.dtype)
    result[first] = opening
    for rows in others:
        result[rows] = answer(rows)
    return result
