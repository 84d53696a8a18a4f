"""The balance constraint (the set B of Eq. 1): how many unlabeled rows each class may get."""

from typing import NamedTuple

import numpy as np

from ..._base.arrays import Floats, Ints
from ..._base.options import Options
from ..constants import BETA_AROUND_PRIOR
from ..partition import RowPartition


class Balance(NamedTuple):
    """Bounds on the number of rows of each class (last axis)."""

    fewest: Ints
    most: Ints

    @classmethod
    def between(cls, low: Floats, high: Floats, n_rows: int) -> "Balance":
        """From bounds on shares. Rounding outward keeps the tightest constraint feasible."""
        fewest = np.floor(np.clip(low, 0, 1) * n_rows + 1e-9)
        most = np.ceil(np.clip(high, 0, 1) * n_rows - 1e-9)
        return cls(fewest.astype(np.int32), most.astype(np.int32))

    @classmethod
    def around(cls, shares: Floats, beta: float, n_rows: int) -> "Balance":
        """The paper's beta bounds the mean of labels that are 1 or -1, so a share by beta / 2."""
        return cls.between(shares - beta / 2, shares + beta / 2, n_rows)


def given_balance(partition: RowPartition, options: Options) -> Balance | None:
    """The bounds for the sampled unlabeled rows, if the user set `balance` or `class_prior`."""
    shares, beta = partition.class_prior, options.balance
    if isinstance(beta, str):
        if shares is None:
            return None
        beta = BETA_AROUND_PRIOR
    if shares is None:
        known = partition.classes[partition.labeled_sample]
        shares = np.bincount(known) / len(known)
    return Balance.around(shares, beta, len(partition.unlabeled_sample))
