"""A Python model, as the message from which R builds its own."""

from collections.abc import Iterable

import numpy as np

from .._base.messages import quoted
from .._model.files.saved_design import DESCRIPTIONS, GUESSES, IMPUTER
from .._model.files.saved_text import SENTENCE_MODEL, TEXT_ENCODER
from .._model.files.schema import ByName
from .._model.model import S4VM
from .._tables.design.coding import Coding
from .._tables.design.predictors import FormulaVariable
from .._tables.formula.expressions import Call, Name, backticked
from .._tables.formula.syntax import parse_expression
from .._tables.input.columns import level_name
from .._tables.training import Training
from .records import RList, describe_matrix, to_r
from .values import describe_fit
from .wire import encode


def export_model(model: S4VM) -> bytes:
    """What `model_from_python` in r-bridge/R/python-exchange.R takes."""
    training, fit = model._training, model._fit
    training.require_unedited()
    design = training.design
    fills = {name: f if isinstance(f, str) else np.array(f) for name, f in design.fills.items()}
    has_formula = design.coding or design.guesses or design.source == "formula"
    return encode(
        {
            "fit": describe_fit(fit, training.rows),
            "about": _about(training),
            "formula": _formula(training) if has_formula else None,
            "variables": {
                "fills": fills,
                "units": design.units,
                "sees.blanks": design.sees_blanks,
                "imputer": to_r(IMPUTER, design.imputer),
            },
            "texts": {
                "encoders": to_r(ByName(TEXT_ENCODER), design.texts),
                "model": to_r(SENTENCE_MODEL, design.sentence_model),
            },
            "guidance": {
                "guesses": to_r(GUESSES, design.guesses),
                "descriptions": to_r(DESCRIPTIONS, design.descriptions),
            },
            "labeled": _labeled(model) if fit.options.fitted else None,
        }
    )


def _about(training: Training) -> RList:
    # R's one-classification calls no row unlabeled.
    unlabeled = slice(0 if training.response.form == "inlier" else None)
    complete = training.unlabeled_complete[unlabeled]
    about: RList = {
        "levels": training.response.level_names or None,
        "columns": None if training.design.source == "array" else training.design.columns,
        "rows": _names(training.rows.index if training.has_all_rows else training.positions + 1),
        "unlabeled": {"complete": complete, "names": _names(training.unlabeled_index[unlabeled])},
        "n.incomplete": training.n_omitted,
    }
    if training.response.marker is not None:
        about["marker"] = training.response.marker
    if not training.has_all_rows:
        about["without.rows"] = True
    return about


def _labeled(model: S4VM) -> RList:
    """The rows from which R computes `fitted`, `decision.values` and `residuals`."""
    (x, index), rows = model._labeled_rows(), model._training.rows
    y = rows.y[rows.labeled] if model._fit.options.regresses else None
    return {"x": describe_matrix(x), "y": y, "names": _names(index)}


def _names(index: Iterable[object]) -> list[str]:
    return [str(name) for name in index]


def _formula(training: Training) -> RList:
    """The pieces of R's `terms` and `xlevels`."""
    coding = training.design.coding or sum_of_numbers(training.design.variables)
    response, predictors = training.response.expression, coding.predictors
    return {
        "response": [_as_code(response)] if response else [],
        "labels": [_as_code(predictor.label) for predictor in predictors],
        "expressions": [_for_r(predictor) for predictor in predictors],
        "kinds": [predictor.kind for predictor in predictors],
        "levels": {str(i): predictor.levels for i, predictor in enumerate(predictors)},
        "terms": {str(i): np.array(term) for i, term in enumerate(coding.terms)},
        "columns": _columns(training, coding),
    }


def sum_of_numbers(names: tuple[str, ...]) -> Coding:
    """The coding of `~ a + b + ...`, for a design that needed none."""
    predictors = tuple(
        FormulaVariable(backticked(name), Name(name), "number", ("",)) for name in names
    )
    return Coding(predictors, tuple((i,) for i in range(len(names))))


def _for_r(predictor: FormulaVariable) -> str:
    function = predictor.expression.function if isinstance(predictor.expression, Call) else None
    if function == "cr":
        raise ValueError(f"R has no cr(), so {quoted(predictor.label)} cannot go there; use bs().")
    return "splines::" * (function == "bs") + str(predictor.expression)


def _as_code(text: str) -> str:
    """R will parse it, and it may come from a file. Only what our parser accepts gets through."""
    return str(parse_expression(text))


def _columns(training: Training, coding: Coding) -> RList:
    """The kind and the levels of each column that the formula reads."""
    columns: RList = {name: {"kind": "number"} for name in training.design.variables}
    if training.variables is not None:
        for name, cells in training.variables.select_dtypes("category").items():
            levels = [level_name(level) for level in cells.cat.categories]
            kind = "ordered" if cells.cat.ordered else "factor"
            is_logical = cells.cat.categories.inferred_type == "boolean"
            columns[str(name)] = {"kind": "logical" if is_logical else kind, "levels": levels}
    for predictor in coding.predictors:
        if isinstance(predictor.expression, Name):
            columns[predictor.expression.name] = {
                "kind": predictor.kind,
                "levels": predictor.levels,
            }
    return columns | {name: {"kind": "text"} for name in training.design.texts}
