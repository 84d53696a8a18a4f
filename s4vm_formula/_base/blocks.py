"""Work on many rows a block at a time, so that only the result grows with them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .workers import Workers, start_workers

BLOCK_CELLS = 2**21
BLOCK_ROWS = 2**16
_CACHED_CELLS, _FEWEST_FOR_PRODUCTS = 2**18, 256
_LEAST_WIDTH_FOR_THREADS = 128


def blocks(n_rows: int, width: int = 1, cached: bool = False) -> list[slice]:
    """Equal runs of rows of this `width`; if `cached`, small enough for the processor's cache.

    There is always one, so that no rows still give a result of the right shape.
    """
    cells, fewest = (_CACHED_CELLS, _FEWEST_FOR_PRODUCTS) if cached else (BLOCK_CELLS, 16)
    count = -(-n_rows // min(max(cells // max(width, 1), fewest), BLOCK_ROWS)) or 1
    return [slice(n * n_rows // count, (n + 1) * n_rows // count) for n in range(count)]


def blocks_for_threads(n_rows: int, width: int) -> list[slice]:
    """Each is long enough to repay its set-up, and even narrow rows give some to every core."""
    return blocks(n_rows, max(width, _LEAST_WIDTH_FOR_THREADS), cached=True)


def fill_symmetric(
    matrix: Any, n_rows: int, lower: Callable[[slice], Any], workers: Workers, title: str
) -> None:
    """The first `n_rows` rows and columns. `lower` gives a run of rows, as far as the diagonal."""

    def fill(rows: slice) -> None:
        matrix[rows, : rows.stop] = lower(rows)
        matrix[: rows.start, rows] = matrix[rows, : rows.start].T

    workers.map(fill, blocks(n_rows, n_rows, cached=True)[::-1], title)  # the longest first


def in_blocks(
    answer: Callable[[slice], Any], n_rows: int, width: int = 1, n_jobs: int | None = 1
) -> Any:
    """Stack the arrays that `answer` gives. It needs `width` cells for each row."""
    if len(runs := blocks(n_rows, width)) == 1:
        return answer(runs[0])
    first_row, on_errors = answer(slice(0, 1)), np.geterr()  # it shows the result's shape and type
    result = np.empty((n_rows, *first_row.shape[1:]), first_row.dtype)

    def fill(rows: slice) -> None:
        with np.errstate(**on_errors):  # another thread does not inherit it
            result[rows] = answer(rows)

    if n_jobs == 1:
        for rows in runs:
            fill(rows)
    else:
        with start_workers(n_jobs, progress=False) as workers:
            workers.map(fill, runs, "")
    return result
