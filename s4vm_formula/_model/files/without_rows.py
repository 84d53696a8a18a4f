"""A model cut down to what its predictions need."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..._base.arrays import NO_ROWS
from ..._fitting.fit import Fit
from ..._tables.input.given_rows import GivenRows
from ..._tables.training import Training
from .saved_predictor import read_predictor, saved_guessing, saved_surrogate

_REASON = "This model was saved with `rows=False`, which keeps only the rows that predict."


def without_rows(training: Training, fit: Fit) -> tuple[Training, Fit]:
    """The support vectors are the only rows left. They lose their row labels and raw cells."""
    rows, svm = fit.svm.index, fit.svm
    y = training.rows.y[rows]
    if fit.options.classifies:
        y = np.repeat(svm.labels, svm.n_per_class).astype(float)
    index, variables = pd.RangeIndex(len(rows)), training.variables
    kept = replace(
        training,
        rows=replace(training.rows.take(rows), y=y, index=index, weights=None),
        given=GivenRows.all_in_x(index, y, training.positions[rows]),
        variables=None if variables is None else _blank(variables, index),
        has_all_rows=False,
    )
    renumbered = replace(svm, index=np.arange(len(rows)))
    return kept, replace(
        fit,
        options=replace(fit.options, fitted=False),
        predictor=read_predictor(
            renumbered, saved_surrogate(fit.predictor), saved_guessing(fit.predictor)
        ),
        safety=replace(fit.safety, reason=_REASON),
        transduction=NO_ROWS,
        certainty=None,
        wild=NO_ROWS,
        separators=None,
        plain=None,
        cross=fit.cross and replace(fit.cross, held_out=None),
    )


def _blank(variables: pd.DataFrame, index: "pd.Index[int]") -> pd.DataFrame:
    """Missing throughout. A factor keeps its levels, by which R reads the model's formula."""
    kept = variables.select_dtypes("category").iloc[:0].reindex(index)
    return kept.reindex(columns=variables.columns)
