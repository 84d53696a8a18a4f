"""`first_labels`: where to begin when no row has a label."""

from typing import Any

import pandas as pd

from .._base.messages import warn
from .._tables.arguments import read_options
from .._tables.formula.spellings import from_formulaic
from .._tables.input.r_objects import from_rpy2
from .._tables.training import read_training
from .advice_tables import table_of
from .clusters import first_rows


def first_labels(
    x: Any,
    data: Any = None,
    n: int = 20,
    *,
    scale: Any = True,
    na_action: str = "auto",
    random_state: Any = 0,
    text_model: Any = None,
) -> pd.DataFrame:
    """The rows to label first, one from each of `n` clusters: `first_labels("~ .", data)`.

    The table has the data's index, and each row's position in `row`. The largest cluster is first.

    Args:
        x: An R formula, or the predictors. A response is not used, but name it, as in
            `"y ~ ."`, if the data have one: `.` would hold it.
        data: The formula's data frame.
        n: How many rows to choose.
        scale: As in `s4vm`.
        na_action: Blanks are filled, unless it is "omit" or "fail".
        random_state: One seed gives one table. None is a fresh seed.
        text_model: As in `s4vm`.

    Example:
        >>> sorted(first_labels([[0], [1], [2], [10], [11], [12]], n=2)["row"].tolist())
        [1, 4]
    """
    options = read_options({"scale": scale, "random_state": random_state})
    training = read_training(
        from_formulaic(from_rpy2(x)),
        data=data,
        na_action=na_action,
        text_model=text_model,
        reads_response=False,
    )
    chosen = first_rows(training.rows, options, n)
    if len(chosen) < n and training.n_omitted:
        warn(
            f"There are only {len(chosen):,} rows to choose from, as {training.n_omitted:,} more "
            'lack a predictor. To fill the blanks, pass na_action="impute".'
        )
    return table_of(training, chosen)
