"""The ways people come by their labeled rows."""

import numpy as np

SCHEMES = ("stratified", "random", "equal")


def draw_labeled(y: np.ndarray, n: int, scheme: str, random: np.random.Generator) -> np.ndarray:
    """Positions of about `n` rows, with at least one of every class."""
    sizes = np.bincount(y)
    if scheme == "random":
        while True:
            rows = random.choice(len(y), n, replace=False)
            if len(set(y[rows])) == len(sizes):
                return rows
    if scheme == "equal":
        counts = np.minimum(n // len(sizes), sizes - 1)
    else:
        counts = np.ones(len(sizes), dtype=int)
        while counts.sum() < n:
            counts[np.argmax(n * sizes / len(y) - counts)] += 1
    rows = [random.choice(np.flatnonzero(y == c), k, replace=False) for c, k in enumerate(counts)]
    return random.permutation(np.concatenate(rows))
