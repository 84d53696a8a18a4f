"""A saved model: the parts "training", written here, and "fit"."""

from typing import Any

import numpy as np
import pandas as pd

from ..._base.arrays import Floats, Matrix, dense
from ..._base.atomic import FilePath
from ..._base.variables import guess_columns, of_kind
from ..._fitting.fit import Fit
from ..._tables.design.design import Design
from ..._tables.design.model_frame import plain_variables
from ..._tables.input.given_rows import GivenRows
from ..._tables.response.response import Response
from ..._tables.training import Training, dataset_of
from .archive import blaming_the_file, read_archive, write_archive
from .checks import expect
from .saved_design import read_design, read_response, write_design, write_response
from .saved_fit import read_fit, write_fit
from .saved_index import read_factor, read_index, write_factor, write_index
from .saved_text import expect_coordinates
from .schema import (
    Array,
    DenseOrSparse,
    Maybe,
    Positions,
    Saved,
    Scalar,
    Table,
    read_table,
    write_table,
)

# The design, the response and the row labels have writers and readers in files of their own.
_TRAINING: Table = {
    "type": Scalar(str),
    "formula": Maybe(Scalar(str)),
    "has_all_rows": Scalar(bool),
    "x": DenseOrSparse("rows", "columns"),
    "y": Array("rows", finite=False),
    "weights": Maybe(Array("rows")),
    "groups": Maybe(Array("rows", finite=False)),
    "positions": Positions("rows"),
    "unlabeled_complete": Array(None, dtype=bool),
    "n_omitted": Scalar(int),
}
_LEFT_OUT: Table = {"row": Positions("left out"), "y": Array("left out", finite=False)}


def save_parts(training: Training, fit: Fit, path: FilePath) -> None:
    write_archive({"training": _write_training(training), "fit": write_fit(fit, training)}, path)


def load_parts(path: FilePath, text_model: Any = None) -> tuple[Training, Fit]:
    saved = read_archive(path)
    with blaming_the_file(path):
        training = _read_training(saved["training"])
        fit = read_fit(saved["fit"], training)
    if text_model is not None:
        if (model := training.design.sentence_model) is None:
            raise ValueError("This model was fitted without a `text_model`, so it takes none.")
        model.replace_with(text_model)
    return training, fit


def _write_training(training: Training) -> Saved:
    rows = training.rows
    values = {
        "type": training.type,
        "formula": training.formula,
        "has_all_rows": training.has_all_rows,
        "x": rows.x,
        "y": rows.y,
        "weights": rows.weights,
        "groups": rows.groups,
        "positions": training.positions,
        "unlabeled_complete": training.unlabeled_complete,
        "n_omitted": training.n_omitted,
    }
    return {
        **write_table(_TRAINING, values),
        "design": write_design(training.design),
        "response": write_response(training.response),
        "index": write_index(rows.index),
        "unlabeled_index": write_index(training.unlabeled_index),
        "variables": _write_variables(training),
        "left_out": _write_left_out(training.left_out),
    }


def _read_training(saved: Saved) -> Training:
    design, response = read_design(saved["design"]), read_response(saved["response"])
    values = read_table(_TRAINING, saved, {"columns": len(design.columns)})
    x, y, weights, complete = (values[key] for key in ("x", "y", "weights", "unlabeled_complete"))
    _check_codes(y, response)
    _check_guesses(design, response, x)
    for text in of_kind(design.matrix_variables, "text"):
        expect_coordinates(x[:, text.columns])
        expect(text.n_score_columns in (0, len(response.levels)), "a score for each class")
    expect(len(y) or not values["has_all_rows"], "a row")
    expect(complete.sum() == np.isnan(y).sum(), "a flag for each unlabeled row")
    expect(weights is None or (weights[~np.isnan(y)] > 0).all(), "positive weights")
    index, groups = read_index(saved["index"], len(y)), values["groups"]
    given = GivenRows.from_saved_parts(
        GivenRows.all_in_x(index, y, values["positions"]),
        read_index(saved["unlabeled_index"], len(complete)),
        complete,
        0 if response.form == "inlier" else values["n_omitted"],  # there, they count as unlabeled
        _read_left_out(saved["left_out"], response),
    )
    return Training(
        rows=dataset_of(design, response, x, y, index=index, weights=weights, groups=groups),
        type=values["type"],
        formula=values["formula"],
        design=design,
        response=response,
        given=given,
        has_all_rows=values["has_all_rows"],
        variables=_read_variables(saved["variables"], design, x),
    )


def _write_left_out(rows: pd.DataFrame | None) -> Saved | None:
    if rows is None:
        return None
    columns = {key: rows[key].to_numpy() for key in _LEFT_OUT}
    return {"index": write_index(rows.index), **write_table(_LEFT_OUT, columns)}


def _read_left_out(saved: Any, response: Response) -> pd.DataFrame | None:
    if saved is None:
        return None
    columns = read_table(_LEFT_OUT, saved, {})
    _check_codes(columns["y"], response)
    return pd.DataFrame(columns, read_index(saved["index"], len(columns["y"])))


def _check_codes(y: Floats, response: Response) -> None:
    if response.levels:
        expect(np.isin(y[~np.isnan(y)], np.arange(len(response.levels))).all(), "class codes")


def _check_guesses(design: Design, response: Response, x: Matrix) -> None:
    n_levels, descriptions = len(response.levels), design.descriptions
    if design.guesses:
        cells = dense(x[:, guess_columns(design.matrix_variables)])
        expect(design.guesses.classes == response.level_names, "guesses of the response's classes")
        expect(np.isin(cells, range(n_levels + 1)).all(), "class codes")
    if descriptions is not None:
        expect(design.texts and descriptions.shape == (n_levels, x.shape[1]), "described classes")
        expect_coordinates(descriptions)


def _write_variables(training: Training) -> list[Any] | None:
    """The columns that the formula read, for plots. Without a coding, they are those of x."""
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
        return list(Array(None, None, finite=False).read(saved, {}))
    return Array(None, finite=False).read(saved, {})
