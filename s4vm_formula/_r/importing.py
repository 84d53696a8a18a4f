"""A Python model from the fields of an R fit. Its only training rows are its support vectors."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._base.arrays import Flags, Floats, Matrix
from .._base.options import KERNELS, TYPES, Options
from .._fitting.fit import Fit
from .._fitting.rows.scaling import Scaling
from .._fitting.scoring.calibration import Calibration
from .._method.outcome import Safety
from .._method.predictors.by_guesses import GuessPredictor
from .._method.svm.kernels import Kernel
from .._method.svm.machine import Svm
from .._model.files.saved_design import DESCRIPTIONS, GUESSES, IMPUTER, checked_imputer
from .._model.files.saved_fit import PREDICTORS, lengths_of
from .._model.files.saved_predictor import read_predictor
from .._model.files.saved_text import SENTENCE_MODEL, TEXT_ENCODER
from .._model.files.schema import ByName
from .._model.model import S4VM
from .._tables.design.coding import Coding
from .._tables.design.design import Design
from .._tables.design.filling import MISSING_LEVEL, Fill
from .._tables.design.model_frame import plain_variables
from .._tables.design.predictors import FormulaVariable
from .._tables.design.texts import TextPredictor
from .._tables.formula.syntax import parse_expression
from .._tables.formula.terms import Terms, text_in
from .._tables.input.given_rows import GivenRows
from .._tables.response.response import Form, Response
from .._tables.text.encoder import TextEncoder
from .._tables.training import Training, dataset_of
from .exporting import sum_of_numbers
from .records import RList, from_r, read_matrix, table_from_r
from .values import as_python
from .wire import decode

_FROM_R = "This SVM was fitted in R; only its support vectors were brought over."


def import_model(message: bytes, text_model: Any = None) -> S4VM:
    sent = decode(message)
    if "error" in sent:
        raise ValueError(f"Cannot read the R object. {as_python(sent['error'])}")
    fit = read_svm(sent)
    training = _training(sent, fit)
    design = _with_blanks_and_units(training.design, sent["variables"])
    if text_model is not None:
        if design.sentence_model is None:
            raise ValueError("The model was fitted without `text_model`.")
        design.sentence_model.replace_with(text_model)
    return S4VM(replace(training, design=design), fit)


def read_svm(sent: RList) -> Fit:
    """All that predicts, from `describe_svm` in r-bridge/R/python-exchange.R."""
    options = Options(
        type=TYPES[as_python(sent["type"])],
        kernel=KERNELS[as_python(sent["kernel"])],
        degree=as_python(sent["degree"]),
        probability=as_python(sent["compprob"]),
        fitted=False,
        **{name: sent[name].item() for name in ("gamma", "coef0", "cost", "nu", "epsilon")},
    )
    x_scaling = _scaling(sent["scaled"], sent["x.scale"])
    y_scaling = _scaling(np.array([sent["y.scale"] is not None]), sent["y.scale"])
    svm = _svm(sent, options)
    for_new_rows = table_from_r(PREDICTORS, sent["predictors"], lengths_of(svm))
    fit = Fit(
        options,
        read_predictor(svm, for_new_rows["surrogate"], for_new_rows["guessing"]),
        x_scaling,
        y_scaling if options.regresses else None,
        Safety(0, 0.0, False, _FROM_R),
        calibration=_calibration(sent, options),
        seen=for_new_rows["seen"],
    )
    predictor = "auto" if fit.predicts_by_svm else "committee"
    fit = replace(fit, options=replace(options, predictor=predictor))
    if isinstance(fit.predictor, GuessPredictor):
        guesses = replace(fit, predictor=fit.predictor.keeping_guesses)
        return replace(fit, plain=guesses.as_baseline(fit.transduction))
    return fit


def _svm(sent: RList, options: Options) -> Svm:
    kernel = Kernel(options.kernel, sent["gamma"].item(), options.degree, options.coef0)
    # Where there are no classes, e1071 has two zeros.
    classes = slice(None if options.classifies else 0)
    labels, n_per_class = (sent[name][classes].astype(np.intp) for name in ("labels", "nSV"))
    index = np.arange(len(sent["index"]))
    coefs = sent["coefs"].reshape(len(index), max(len(labels) - 1, 1))
    return Svm(kernel, read_matrix(sent["SV"]), index, coefs, sent["rho"], labels - 1, n_per_class)


def _scaling(scaled: Flags, sent: RList | None) -> Scaling:
    """e1071 keeps a center and a spread only for the `scaled` columns."""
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
    x, y = support_rows(fit)
    guesses = from_r(GUESSES, sent["guidance"]["guesses"])
    design = replace(
        _design(sent, x.shape[1] - (len(guesses.names) if guesses else 0)),
        guesses=guesses,
        descriptions=from_r(DESCRIPTIONS, sent["guidance"]["descriptions"]),
    )
    positions = sent["index"].astype(np.intp) - 1
    index = pd.Index(positions)
    response = _response(sent, fit.options)
    return Training(
        rows=dataset_of(design, response, x, y, index=index),
        type=str(fit.options.type),
        design=design,
        response=response,
        given=GivenRows.all_in_x(index, y, positions),
        formula=None,
        variables=plain_variables(design, x),
    )


def support_rows(fit: Fit) -> tuple[Matrix, Floats]:
    """The support vectors, unscaled, and their responses."""
    x = _unscaled(fit.svm.support_vectors, fit.x_scaling)
    return x, _responses(x, fit)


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
    name = as_python(sent["formula"]["response"]) if sent["formula"] else None
    levels = tuple(sent["levels"] or ())
    return Response(
        name and name.strip("`"), form, levels, marker=as_python(sent["marker"]) or None
    )


def _design(sent: RList, n_columns: int) -> Design:
    if sent["formula"] is None:
        names = sent["columns"] or [f"V{j + 1}" for j in range(n_columns)]
        return Design(tuple(names), "frame" if sent["columns"] else "array")
    coding = _coding(sent["formula"], _encoders(sent["texts"]))
    if len(coding.column_names()) != n_columns:
        raise ValueError("Cannot read the R object. Its formula gives other columns in Python.")
    terms = Terms(None, tuple(p.expression for p in coding.predictors), coding.terms)
    are_numbers = all(p.kind == "number" for p in coding.predictors)
    needs_no_coding = terms.are_plain_columns and are_numbers and len(terms.variables) == n_columns
    return Design(terms.variables, "formula", None if needs_no_coding else coding)


def _with_blanks_and_units(design: Design, sent: RList) -> Design:
    fills = {}
    if isinstance(sent["fills"], dict):
        # R keeps no fill for a logical that gets a level.
        named = {name: _fill(fill) for name, fill in sent["fills"].items()}
        fills = {name: named.get(name, MISSING_LEVEL) for name in design.variables}
    elif sent["fills"] is not None:
        fills = dict(zip(design.variables, sent["fills"].tolist(), strict=True))
    units = as_python(sent["units"])
    coding = design.coding or (sum_of_numbers(design.variables) if units else None)
    return replace(
        design,
        coding=coding,
        fills=fills,
        units=units,
        sees_blanks=as_python(sent["sees.blanks"]),
        imputer=checked_imputer(from_r(IMPUTER, sent["imputer"]), coding),
    )


def _fill(sent: list[str] | Floats) -> Fill:
    values = sent if isinstance(sent, list) else sent.tolist()
    return tuple(map(float, values)) if len(values) > 1 else values[0]


def _encoders(sent: RList) -> dict[str, TextEncoder]:
    model = from_r(SENTENCE_MODEL, sent["model"])
    return dict(from_r(ByName(TEXT_ENCODER), sent["encoders"], {"model": model}))


def _coding(sent: RList, encoders: dict[str, TextEncoder]) -> Coding:
    """`uses` is predictors by terms, as the `factors` of R's terms are."""

    def predictor(label: str, described: RList) -> FormulaVariable:
        expression = parse_expression(as_python(described["expression"]))
        if (name := text_in(expression)) is not None:
            return TextPredictor.with_encoder(expression, encoders[name])
        return FormulaVariable(
            label, expression, as_python(described["kind"]), (*described["levels"],)
        )

    predictors = tuple(predictor(*item) for item in sent["predictors"].items())
    return Coding(predictors, tuple((*np.flatnonzero(term).tolist(),) for term in sent["uses"].T))
