"""Rows that `tune` scores in place of held-out ones."""

from typing import Any

import numpy as np

from ..._fitting.rows.dataset import Dataset
from ..._tables.design.tuned_texts import tunable_texts
from ..._tables.input.table import check_same_order
from ..._tables.training import Training, dataset_of


def read_validation(training: Training, x: Any, y: Any) -> Dataset | None:
    """The complete, labeled rows of a validation set, coded as the training rows are."""
    if x is None and y is None:
        return None
    if x is None or (y is None and training.formula is None):
        raise TypeError("Give `validation_x`, and without a formula `validation_y` too.")
    table = training.design.match(x, "newdata")
    rows = training.design.encode(table, times_as_numbers=False)
    true = training.response.read(table if y is None else y)
    if len(true) != len(rows.index):
        raise ValueError("`validation_x` and `validation_y` must have the same length.")
    check_same_order(y, table, "validation_y")
    true = true[rows.complete]
    if not len(labeled := np.flatnonzero(~np.isnan(true))):
        raise ValueError("The validation set has no complete row with a response to score.")
    design, positions = training.design, np.flatnonzero(rows.complete)[labeled]
    texts = tunable_texts(design, [table], positions) if training.rows.texts else ()
    return dataset_of(design, training.response, rows.x[labeled], true[labeled], texts=texts)
