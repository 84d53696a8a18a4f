"""The held-out predictions of a cross-validation, in the caller's terms."""

import numpy as np
import pandas as pd

from .._fitting.scoring.cross import HeldOut
from .._tables.training import Training


def tabulate_held_out(training: Training, held_out: HeldOut | None) -> pd.DataFrame:
    if held_out is None:
        raise ValueError(
            "The model has no `out_of_fold`, as the release that saved it kept only the scores "
            "of `cross`. Fit it again."
        )
    response, index = training.response, training.rows.index.take(held_out.rows)
    true = np.nan_to_num(training.rows.y[held_out.rows], nan=1)  # one class: all are inside
    columns = {
        "true": response.decode(true).array,
        "predicted": response.decode(held_out.predicted).array,
    }
    shares = () if held_out.probabilities is None else held_out.probabilities.T
    by_class = {f"probability_{response.level_names[code]}": p for code, p in enumerate(shares)}
    return pd.DataFrame({"fold": held_out.fold, **columns, **by_class}, index)
