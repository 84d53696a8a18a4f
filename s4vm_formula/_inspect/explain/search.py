"""Finding the parts of a row, its words or its variables, that its label depends on most."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ..._base.arrays import Floats, Ints

_FEWEST_TRIALS = 24  # for a row in each round
_SHRINKAGE = 4  # of the parts that are left, in each round
_ROUNDING = 1e-9


class Removal(NamedTuple):
    """A row without some of its parts."""

    row: int
    parts: Ints


# For each row, some parts with their effects, the largest first.
Strongest: TypeAlias = list[list[tuple[int, float]]]


def strongest_parts(
    parts: Sequence[Ints], effects_of: Callable[[list[Removal]], Floats], n: int
) -> Strongest:
    """Up to `n` of each row's `parts` whose effect is positive.

    Few parts are each taken out alone. Many are first taken out in groups, and only the strongest
    groups go on, so the trials grow with the logarithm of the parts. That can overlook a part, but
    an effect is always that of one part alone.
    """
    n_trials = max(_FEWEST_TRIALS, _SHRINKAGE * n)
    found: Strongest = [[] for _ in parts]
    left = {row: some for row, some in enumerate(parts) if len(some)}
    while left:
        groups = {row: np.array_split(some, min(len(some), n_trials)) for row, some in left.items()}
        effects = effects_of([Removal(row, group) for row in groups for group in groups[row]])
        by_row = np.split(effects, np.cumsum([len(some) for some in groups.values()])[:-1])
        for row, row_effects in zip(groups, by_row, strict=True):
            # Rounded, so that R and Python break a tie alike.
            order = np.argsort(-row_effects.round(12), kind="stable")
            ranked = np.concatenate([groups[row][group] for group in order])
            if len(ranked) > n_trials:
                left[row] = np.sort(ranked[: max(n_trials, len(ranked) // _SHRINKAGE)])
                continue
            best = zip(ranked[:n].tolist(), row_effects[order[:n]].tolist(), strict=True)
            found[row] = [(part, effect) for part, effect in best if effect > _ROUNDING]
            del left[row]
    return found
