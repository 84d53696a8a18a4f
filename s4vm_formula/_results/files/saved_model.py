"""A saved model: the parts "training", written here, and "fit"."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..._core.arrays import Floats, Matrix
from ..._fitting.fit import Fit
from ..._tables.design.design import Design
from ..._tables.response.response import Response
from ..._tables.training import Training, dataset_of
from .archive import blaming_the_file, read_archive, write_archive
from .atomic import FilePath
from .checks import flags, floats, one, positions, read_matrix, require, write_matrix
from .saved_fit import read_fit, write_fit
from .saved_index import read_factor, read_index, write_factor, write_index


def save_parts(training: Training, fit: Fit, path: FilePath) -> None:
    write_archive({"training": _write_training(training), "fit": write_fit(fit)}, path)


def load_parts(path: FilePath) -> tuple[Training, Fit]:
    saved = read_archive(path)
    with blaming_the_file(path):
        training = _read_training(saved["training"])
        return training, read_fit(saved["fit"], training)


def _write_training(training: Training) -> dict[str, Any]:
    return {
        "type": training.type,
        "formula": training.formula,
        "design": training.design.to_json(),
        "response": training.response.to_json(),
        "x": write_matrix(training.rows.x),
        "y": training.rows.y,
        "index": write_index(training.rows.index),
        "positions": training.positions,
        "unlabeled_index": write_index(training.unlabeled_index),
        "unlabeled_complete": training.unlabeled_complete,
        "n_omitted": training.n_omitted,
        "has_all_rows": training.has_all_rows,
        "weights": training.rows.weights,
        "variables": _write_variables(training),
    }


def _read_training(saved: dict[str, Any]) -> Training:
    design, response = Design.from_json(saved["design"]), Response.from_json(saved["response"])
    y = _read_response(saved["y"], response)
    require(len(y) or not saved["has_all_rows"], "a row")
    x = read_matrix(saved["x"], len(y), len(design.columns))
    complete = flags(saved["unlabeled_complete"], None)
    require(complete.sum() == np.isnan(y).sum(), "a flag for each unlabeled row")
    weights = None if saved["weights"] is None else floats(saved["weights"], len(y))
    require(weights is None or (weights[~np.isnan(y)] > 0).all(), "positive weights")
    index = read_index(saved["index"], len(y))
    return Training(
        rows=dataset_of(design, response, x, y, index=index, weights=weights),
        type=one(str, saved["type"]),
        formula=None if saved["formula"] is None else one(str, saved["formula"]),
        design=design,
        response=response,
        positions=positions(saved["positions"], len(y), below=2**62),
        unlabeled_index=read_index(saved["unlabeled_index"], len(complete)),
        unlabeled_complete=complete,
        n_omitted=one(int, saved["n_omitted"]),
        has_all_rows=one(bool, saved["has_all_rows"]),
        variables=_read_variables(saved["variables"], design, x),
    )


def _read_response(saved: Any, response: Response) -> Floats:
    y = floats(saved, None, finite=False)
    if response.levels:
        require(np.isin(y[~np.isnan(y)], np.arange(len(response.levels))).all(), "class codes")
    return y


def _write_variables(training: Training) -> list[Any] | None:
    """The predictors' own columns, for plots. Without a coding, they are those of x."""
    if training.design.coding is None or training.variables is None:
        return None
    columns = (training.variables[name] for name in training.design.variables)
    return [write_factor(c.array) if c.dtype == "category" else c.to_numpy() for c in columns]


def _read_variables(saved: Any, design: Design, x: Matrix) -> pd.DataFrame | None:
    if design.coding is None and not sparse.issparse(x):
        return pd.DataFrame(x, columns=list(design.variables), copy=False)
    if design.coding is None or saved is None:  # from R, they are not known
        return None
    columns = (
        read_factor(column) if isinstance(column, dict) else floats(column, None, finite=False)
        for column in saved
    )
    rows = pd.RangeIndex(x.shape[0])
    return pd.DataFrame(dict(zip(design.variables, columns, strict=True)), rows)
