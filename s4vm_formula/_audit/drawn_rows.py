"""The rows of `audit_rows`, as a table under the caller's index."""

import numpy as np
import pandas as pd

from .._base.arrays import Ints
from .._labels.advice_tables import table_of_given
from .._tables.input.given_rows import GivenRows, Role
from .sampling import draw_audit


def audit_rows(
    given: GivenRows, labels: Ints, n: int, seed: int | None, by_class: bool
) -> pd.DataFrame:
    """`labels` are the inferred ones of the complete unlabeled rows."""
    places = draw_audit(labels, n, seed, by_class)
    return table_of_given(given, np.flatnonzero(given.having(Role.UNLABELED))[places])
