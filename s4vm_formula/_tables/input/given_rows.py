"""The record of the rows that the caller gave: what each is called, where it was, and its role."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..._base.arrays import Flags, Floats, Ints


class Role(IntEnum):
    """What became of a row. The first two are the rows of x, and the others were left out."""

    LABELED = 0
    UNLABELED = 1  # also any row of one-classification, and a row of weight 0
    INCOMPLETE_LABELED = 2  # lacks a predictor
    INCOMPLETE_UNLABELED = 3
    EMPTY = 4  # has nothing in any cell, as the gap between two parts of a sheet


IN_X = Role.LABELED, Role.UNLABELED
WITHOUT_LABEL = Role.UNLABELED, Role.INCOMPLETE_UNLABELED
LEFT_OUT = Role.INCOMPLETE_LABELED, Role.INCOMPLETE_UNLABELED, Role.EMPTY


@dataclass(frozen=True, eq=False)
class GivenRows:
    """One entry for each row of the data that `subset` chose, and then for each of `unlabeled`.

    The entries whose role is `IN_X` are the rows of x, in x's order. Those `WITHOUT_LABEL` are in
    the order in which they were given.
    """

    keys: "pd.Index[Any]"  # the caller's index, which may repeat
    positions: Ints  # in the data, or len(data) + the position in `unlabeled`
    roles: NDArray[np.int8]
    omitted_y: Floats = field(default_factory=lambda: np.empty(0))  # of each INCOMPLETE_LABELED
    n_unrecorded: int = 0  # incomplete labeled rows of which a saved model has only the number

    @classmethod
    def all_in_x(
        cls, keys: "pd.Index[Any]", y: Floats, positions: Ints | None = None
    ) -> "GivenRows":
        """For rows of which none was left out. `y` is NaN in the unlabeled ones."""
        roles = roles_of(np.isnan(y), complete=np.ones(len(y), dtype=bool))
        return cls(keys, np.arange(len(y)) if positions is None else positions, roles)

    def __len__(self) -> int:
        return len(self.roles)

    def having(self, *roles: Role) -> Flags:
        """A flag for each entry: whether it has one of the roles."""
        is_wanted = np.isin(np.arange(len(Role)), roles)
        return np.asarray(is_wanted[self.roles])

    def count(self, *roles: Role) -> int:
        return int(self.having(*roles).sum())

    def keys_of(self, *roles: Role) -> "pd.Index[Any]":
        wanted = self.having(*roles)
        return self.keys if wanted.all() else self.keys[wanted]

    def positions_of(self, *roles: Role) -> Ints:
        wanted = self.having(*roles)
        return self.positions if wanted.all() else self.positions[wanted]

    def labels(self, y: Floats) -> Floats:
        """The given response of each entry, or NaN, from the response `y` of the rows of x."""
        labels = np.full(len(self), np.nan)
        labels[self.having(*IN_X)] = y
        labels[self.having(Role.INCOMPLETE_LABELED)] = self.omitted_y
        return labels

    @classmethod
    def from_saved_parts(
        cls,
        in_x: "GivenRows",
        unlabeled_keys: "pd.Index[Any]",
        unlabeled_complete: Flags,
        n_omitted: int,
        left_out: pd.DataFrame | None,
    ) -> "GivenRows":
        """Put together what a saved model has apart.

        Args:
            in_x: The rows of x.
            unlabeled_keys: Of all unlabeled rows, the incomplete ones too.
            unlabeled_complete: Which of those are in x.
            n_omitted: How many labeled rows were incomplete (0 in one-classification).
            left_out: The `row` and `y` of each row that is not in x, if there are any.
        """
        incomplete_keys = unlabeled_keys[~unlabeled_complete]
        if left_out is None:
            if len(incomplete_keys):
                raise ValueError("Expected a record of the rows that were left out.")
            return cls(in_x.keys, in_x.positions, in_x.roles, n_unrecorded=n_omitted)
        y = left_out["y"].to_numpy(dtype=float)
        roles = np.where(np.isnan(y), Role.EMPTY, Role.INCOMPLETE_LABELED).astype(np.int8)
        without_label = np.flatnonzero(np.isnan(y))
        incomplete = without_label[_find_in_order(incomplete_keys, left_out.index[without_label])]
        roles[incomplete] = Role.INCOMPLETE_UNLABELED

        # An incomplete unlabeled row goes before the next complete one, and the others go last.
        unlabeled_in_x = np.append(np.flatnonzero(in_x.having(Role.UNLABELED)), len(in_x))
        goes_before = np.full(len(y), len(in_x))
        goes_before[incomplete] = unlabeled_in_x[np.cumsum(unlabeled_complete)[~unlabeled_complete]]
        order = np.insert(np.arange(len(in_x)), goes_before, len(in_x) + np.arange(len(y)))
        omitted_y = y[~np.isnan(y)]
        return cls(
            in_x.keys.append(left_out.index).take(order),
            np.concatenate([in_x.positions, left_out["row"].to_numpy(dtype=np.intp)])[order],
            np.concatenate([in_x.roles, roles])[order],
            omitted_y,
            n_unrecorded=n_omitted - len(omitted_y),
        )


def roles_of(is_unlabeled: Flags, complete: Flags) -> NDArray[np.int8]:
    roles = np.full(len(complete), Role.LABELED, dtype=np.int8)
    roles[is_unlabeled] = Role.UNLABELED
    roles[~complete] = Role.INCOMPLETE_LABELED
    roles[is_unlabeled & ~complete] = Role.INCOMPLETE_UNLABELED
    return roles


def _find_in_order(wanted: "pd.Index[Any]", keys: "pd.Index[Any]") -> Ints:
    """The places in `keys` of the `wanted` ones, which stand there in order. Keys may repeat."""
    if len(wanted) == len(keys):
        return np.arange(len(keys))
    codes, _ = keys.append(wanted).factorize(use_na_sentinel=False)
    remaining = enumerate(codes[: len(keys)].tolist())
    places = [
        next((place for place, found in remaining if found == code), None)
        for code in codes[len(keys) :].tolist()
    ]
    if None in places:
        raise ValueError("Expected each incomplete row among those that were left out.")
    return np.array(places, dtype=np.intp)
