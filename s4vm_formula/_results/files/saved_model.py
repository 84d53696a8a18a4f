"""A saved model: the parts "training", written here, and "fit"."""

from typing import Any

import numpy as np
import pandas as pd

from ..._core.arrays import Floats, Matrix
from ..._fitting.fit import Fit
from ..._tables.design.design import Design
from ..._tables.design.model_frame import plain_variables
from ..._tables.response.response import Response
from ..._tables.training import Training, dataset_of
from .archive import blaming_the_file, read_archive, write_archive
from .atomic import FilePath
from .checks import expect, flags, floats, one, positions, read_matrix, write_matrix
from .saved_design import read_design, read_response, write_design, write_response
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
        "design": write_design(training.design),
        "response": write_response(training.response),
        "x": write_matrix(training.rows.x),
        "y": training.rows.y,
        "index": write_index(training.rows.index),
        "positions": training.positions,
        "unlabeled_index": write_index(training.unlabeled_index),
        "unlabeled_complete": training.unlabeled_complete,
        "n_omitted": training.n_omitted,
        "has_all_rows": training.has_all_rows,
        "weights": training.rows.weights,
        "groups": training.rows.groups,
        "variables": _write_variables(training),
        "left_out": _write_left_out(training.left_out),
    }


def _read_training(saved: dict[str, Any]) -> Training:
    design, response = read_design(saved["design"]), read_response(saved["response"])
    y = _read_y(saved["y"], response)
    expect(len(y) or not saved["has_all_rows"], "a row")
    x = read_matrix(saved["x"], len(y), len(design.columns))
    complete = flags(saved["unlabeled_complete"], None)
    expect(complete.sum() == np.isnan(y).sum(), "a flag for each unlabeled row")
    weights = None if saved["weights"] is None else floats(saved["weights"], len(y))
    expect(weights is None or (weights[~np.isnan(y)] > 0).all(), "positive weights")
    groups = None if saved["groups"] is None else floats(saved["groups"], len(y), finite=False)
    index = read_index(saved["index"], len(y))
    return Training(
        rows=dataset_of(design, response, x, y, index=index, weights=weights, groups=groups),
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
        left_out=_read_left_out(saved["left_out"], response),
    )


def _write_left_out(rows: pd.DataFrame | None) -> dict[str, Any] | None:
    if rows is None:
        return None
    return {"index": write_index(rows.index), "row": rows["row"].values, "y": rows["y"].values}


def _read_left_out(saved: Any, response: Response) -> pd.DataFrame | None:
    if saved is None:
        return None
    y = _read_y(saved["y"], response)
    columns = {"row": positions(saved["row"], len(y), below=2**62), "y": y}
    return pd.DataFrame(columns, read_index(saved["index"], len(y)))


def _read_y(saved: Any, response: Response) -> Floats:
    y = floats(saved, None, finite=False)
    if response.levels:
        expect(np.isin(y[~np.isnan(y)], np.arange(len(response.levels))).all(), "class codes")
    return y


def _write_variables(training: Training) -> list[Any] | None:
    """The predictors' own columns, for plots. Without a coding, they are those of x."""
    if training.design.coding is None or training.variables is None:
        return None
    return [_write_variable(training.variables[name]) for name in training.design.variables]


def _write_variable(cells: "pd.Series[Any]") -> Any:
    if cells.dtype == "category":
        return write_factor(cells.array)
    return np.array(cells.tolist()) if cells.dtype == object else cells.to_numpy()


def _read_variables(saved: Any, design: Design, x: Matrix) -> pd.DataFrame | None:
    if design.coding is None or saved is None:  # from R, they are not known
        return plain_variables(design, x)
    columns = dict(zip(design.variables, map(_read_variable, saved), strict=True))
    return pd.DataFrame(columns, pd.RangeIndex(x.shape[0]))


def _read_variable(saved: Any) -> Any:
    if isinstance(saved, dict):
        return read_factor(saved)
    if np.ndim(saved) == 2:
        return list(floats(saved, None, None, finite=False))
    return floats(saved, None, finite=False)
