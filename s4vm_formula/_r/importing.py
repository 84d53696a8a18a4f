"""A Python model from the fields of an R fit. Its only training rows are its support vectors."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.arrays import Flags, Floats, Matrix
from .._core.options import KERNELS, TYPES, Options
from .._core.outcome import Safety
from .._core.svm.imitation import Surrogate
from .._core.svm.kernels import Kernel
from .._core.svm.machine import Svm
from .._fitting.fit import Fit
from .._fitting.rows.scaling import Scaling
from .._fitting.scoring.calibration import Calibration
from .._results.model import S4VM
from .._tables.design.coding import Coding
from .._tables.design.design import Design
from .._tables.design.filling import MISSING_LEVEL, Fill
from .._tables.design.model_frame import plain_variables
from .._tables.design.predictors import Predictor
from .._tables.formula.syntax import parse_expression
from .._tables.formula.terms import Terms
from .._tables.response.response import Form, Response
from .._tables.training import Training, dataset_of
from .exporting import plain_sum
from .values import RList, plain, read_matrix
from .wire import decode

_FROM_R = "This SVM was fitted in R; only its support vectors were brought over."


def import_model(message: bytes) -> S4VM:
    sent = decode(message)
    if "error" in sent:
        raise ValueError(f"Cannot read the R object. {plain(sent['error'])}")
    fit = replace(read_svm(sent), surrogate=sent["surrogate"] and _surrogate(sent["surrogate"]))
    training = _training(sent, fit)
    return S4VM(replace(training, design=_with_variables(training.design, sent["variables"])), fit)


def read_svm(sent: RList) -> Fit:
    options = Options(
        type=TYPES[plain(sent["type"])],
        kernel=KERNELS[plain(sent["kernel"])],
        degree=plain(sent["degree"]),
        probability=plain(sent["compprob"]),
        fitted=False,
        **{name: sent[name].item() for name in ("gamma", "coef0", "cost", "nu", "epsilon")},
    )
    x_scaling = _scaling(sent["scaled"], sent["x.scale"])
    y_scaling = _scaling(np.array([sent["y.scale"] is not None]), sent["y.scale"])
    return Fit(
        options,
        _svm(sent, options),
        x_scaling,
        y_scaling if options.regresses else None,
        Safety(0, 0.0, False, _FROM_R),
        calibration=_calibration(sent, options),
    )


def _svm(sent: RList, options: Options) -> Svm:
    kernel = Kernel(options.kernel, sent["gamma"].item(), options.degree, options.coef0)
    classes = slice(None if options.classifies else 0)
    labels, n_per_class = (sent[name][classes].astype(np.intp) for name in ("labels", "nSV"))
    index = np.arange(len(sent["index"]))
    coefs = sent["coefs"].reshape(len(index), -1)
    return Svm(kernel, read_matrix(sent["SV"]), index, coefs, sent["rho"], labels - 1, n_per_class)


def _surrogate(sent: RList) -> Surrogate:
    fields = read_matrix(sent["rows"]), sent["weights"], sent["biases"], plain(sent["follows.svm"])
    return Surrogate(sent["reach"].item(), *fields)


def _scaling(scaled: Flags, sent: RList | None) -> Scaling:
    center, spread = np.zeros(len(scaled)), np.ones(len(scaled))
    if sent is not None:
        center[scaled], spread[scaled] = sent["scaled:center"], sent["scaled:scale"]
    return Scaling(scaled, center, spread)


def _calibration(sent: RList, options: Options) -> Calibration | None:
    if options.probability and options.classifies:
        return Calibration(sent["probA"], sent["probB"])
    if options.probability and options.regresses:
        return Calibration(np.empty(0), np.empty(0), sent["sigma"].item())
    return None


def _training(sent: RList, fit: Fit) -> Training:
    x = _unscaled(fit.svm.support_vectors, fit.x_scaling)
    y, design = _responses(x, fit), _design(sent, x.shape[1])
    positions = sent["index"].astype(np.intp) - 1
    response = _response(sent, fit.options)
    return Training(
        rows=dataset_of(design, response, x, y, index=pd.Index(positions)),
        type=str(fit.options.type),
        design=design,
        response=response,
        positions=positions,
        unlabeled_index=pd.Index(positions[np.isnan(y)]),
        unlabeled_complete=np.ones(np.isnan(y).sum(), dtype=bool),
        n_omitted=0,
        formula=None,
        variables=plain_variables(design, x),
    )


def _unscaled(x: Matrix, scaling: Scaling) -> Matrix:
    return sparse.csr_array(x.multiply(scaling.spread)) if sparse.issparse(x) else scaling.undo(x)


def _responses(x: Matrix, fit: Fit) -> Floats:
    """R does not keep a regression's responses, so the predictions stand in for them."""
    svm = fit.svm
    if fit.options.classifies:
        return np.repeat(svm.labels, svm.n_per_class).astype(float)
    return fit.predict(x) if fit.options.regresses else np.full(x.shape[0], np.nan)


def _response(sent: RList, options: Options) -> Response:
    form: Form = "category" if options.classifies else "number" if options.regresses else "inlier"
    name = plain(sent["formula"]["response"]) if sent["formula"] else None
    levels = tuple(sent["levels"] or ())
    return Response(name and name.strip("`"), form, levels, marker=plain(sent["marker"]) or None)


def _design(sent: RList, n_columns: int) -> Design:
    if sent["formula"] is None:
        names = sent["columns"] or [f"V{j + 1}" for j in range(n_columns)]
        return Design(tuple(names), "frame" if sent["columns"] else "array")
    coding = _coding(sent["formula"])
    if len(coding.column_names()) != n_columns:
        raise ValueError("Cannot read the R object. Its formula gives other columns in Python.")
    terms = Terms(None, tuple(p.expression for p in coding.predictors), coding.terms)
    are_numbers = all(p.kind == "number" for p in coding.predictors)
    is_plain = terms.are_plain_columns and are_numbers and len(terms.variables) == n_columns
    return Design(terms.variables, "formula", None if is_plain else coding)


def _with_variables(design: Design, sent: RList) -> Design:
    """With the fills and the time units."""
    fills = {}
    if isinstance(sent["fills"], dict):
        # R keeps no fill for a logical that gets a level.
        named = {name: _fill(fill) for name, fill in sent["fills"].items()}
        fills = {name: named.get(name, MISSING_LEVEL) for name in design.variables}
    elif sent["fills"] is not None:
        fills = dict(zip(design.variables, sent["fills"].tolist(), strict=True))
    units = plain(sent["units"])
    coding = design.coding or (plain_sum(design.variables) if units else None)
    return replace(design, coding=coding, fills=fills, units=units)


def _fill(sent: list[str] | Floats) -> Fill:
    values = sent if isinstance(sent, list) else sent.tolist()
    return tuple(map(float, values)) if len(values) > 1 else values[0]


def _coding(sent: RList) -> Coding:
    predictors = tuple(
        Predictor(
            label, parse_expression(plain(p["expression"])), plain(p["kind"]), (*p["levels"],)
        )
        for label, p in sent["predictors"].items()
    )
    return Coding(predictors, tuple((*np.flatnonzero(term).tolist(),) for term in sent["uses"].T))
