"""R's requests for advice on labels and for importance. Rows and classes count from 0."""

import numpy as np

from .._core.arrays import Floats
from .._fitting.advice import labels_to_check, rows_to_label
from .._results.advice.importance import Shuffles, score_shuffles
from .values import RList, plain, read_dataset, read_options


def next_labels(dataset: RList, options: RList, n: Floats) -> RList:
    rows, scores = rows_to_label(read_dataset(dataset), read_options(options), plain(n))
    return {"rows": rows, "score": scores}


def suspect_labels(dataset: RList, options: RList, n: Floats) -> RList:
    found = labels_to_check(read_dataset(dataset), read_options(options), plain(n))
    return dict(zip(("rows", "suggested", "score"), found, strict=True))


def shuffles(true: Floats, n_variables: Floats) -> RList:
    """R shuffles and predicts, since only it can evaluate its formulas."""
    drawn = Shuffles.draw(true, plain(n_variables))
    return {"rows": drawn.rows, "orders": drawn.orders.T}


def importance(true: Floats, predicted: Floats, shuffled: RList, options: RList) -> RList:
    """`shuffled` has, by variable, a column of predictions for each order."""
    answers = (np.transpose(own) for own in shuffled.values())
    result = score_shuffles(true, predicted, answers, list(shuffled), read_options(options))
    columns = {str(name): cells.to_numpy() for name, cells in result.table.items()}
    return {"table": columns, "variables": list(result.table.index), "measure": result.measure}
