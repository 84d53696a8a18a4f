"""How a saved model reads new rows, and what its answers mean.

A coding has the pieces of an R `terms` object and its `xlevels`: each predictor's `label` is one of
R's `variables`, its `expression` is the matching entry of `predvars`, and `terms` lists the
predictors of each term, as the columns of `factors` do.
"""

import math
import re
from numbers import Real
from typing import Any, get_args

import numpy as np
import pandas as pd

from ..._tables.design.coding import Coding
from ..._tables.design.design import Design
from ..._tables.design.filling import MISSING_LEVEL, Fill
from ..._tables.design.guesses import GuessColumns
from ..._tables.design.imputing import Imputer
from ..._tables.design.predictors import FormulaVariable, PredictorKind
from ..._tables.design.texts import TextPredictor
from ..._tables.formula.expressions import names_in
from ..._tables.formula.syntax import parse_expression
from ..._tables.formula.terms import Terms, text_in
from ..._tables.input.columns import level_name
from ..._tables.input.sources import Source
from ..._tables.input.times import Unit
from ..._tables.response.response import Form, Response
from ..._tables.text.encoder import TextEncoder
from .checks import expect, one
from .saved_text import SENTENCE_MODEL, TEXT_ENCODER
from .schema import Array, ByName, Maybe, Positions, Record, Scalar, Texts

IMPUTER = Maybe(
    Record(
        Imputer,
        inputs=Positions(None),
        center=Array("features"),
        weights=Array("features", "targets"),
        bounds=Array(2, "targets"),
    )
)

GUESSES = Maybe(
    Record(
        GuessColumns, names=Texts(), classes=Texts(), renamed=Maybe(ByName(Scalar(str)))
    ).checked_by(
        lambda read: expect({*(read.renamed or {}).values()} <= {*read.classes}, "known classes")
    )
)
DESCRIPTIONS = Maybe(Array(None, None))
_TEXTS = ByName(TEXT_ENCODER)
_JSON_TYPES = (str, bool, int, float)
_INTERVAL_END = re.compile(r"-?(inf|[0-9]{1,19}(\.[0-9]+)?(e[-+][0-9]+)?)")


def write_design(design: Design) -> dict[str, Any]:
    """`units` and `fills` have an entry for every variable, or for none."""
    names, coding = design.variables, design.coding
    return {
        "variables": names,
        "source": design.source,
        "coding": coding and _write_coding(coding),
        "units": [design.units.get(name, "numbers") for name in names if design.units],
        "fills": [design.fills[name] for name in names if design.fills],
        "sees_blanks": design.sees_blanks,
        "imputer": IMPUTER.write(design.imputer),
        "guesses": GUESSES.write(design.guesses),
        "descriptions": DESCRIPTIONS.write(design.descriptions),
        "sentence_model": SENTENCE_MODEL.write(design.sentence_model),
        "texts": _TEXTS.write(design.texts),
    }


def read_design(saved: Any) -> Design:
    names = _texts(saved["variables"])
    texts = _TEXTS.read(saved["texts"], {"model": SENTENCE_MODEL.read(saved["sentence_model"], {})})
    coding = None if saved["coding"] is None else _read_coding(saved["coding"], names, texts)
    units, fills = (
        dict(zip(names, saved[key], strict=True)) if one(list, saved[key]) else {}
        for key in ("units", "fills")
    )
    return Design(
        names,
        _among(Source, saved["source"]),
        coding,
        {name: unit for name, unit in units.items() if _among(Unit, unit) != "numbers"},
        {name: _read_fill(fill, coding is not None) for name, fill in fills.items()},
        one(bool, saved["sees_blanks"]),
        checked_imputer(IMPUTER.read(saved["imputer"], {}), coding, len(names)),
        GUESSES.read(saved["guesses"], {}),
        DESCRIPTIONS.read(saved["descriptions"], {}),
    )


def checked_imputer(
    imputer: Imputer | None, coding: Coding | None, n_variables: int | None = None
) -> Imputer | None:
    """With no `coding`, each variable is one number."""
    if imputer is None:
        return None
    n_plain = int(imputer.inputs.max()) + 1 if n_variables is None else n_variables
    widths = np.array([p.n_features for p in coding.predictors] if coding else [1] * n_plain)
    inputs, n_targets = imputer.inputs, imputer.weights.shape[1]
    expect(len(np.unique(inputs[inputs < len(widths)])) == len(inputs), "distinct inputs")
    stops = np.cumsum(widths[inputs])
    expect(n_targets in stops and stops[-1] == len(imputer.center), "a feature for each column")
    targets = [coding.predictors[i] for i in inputs[stops <= n_targets]] if coding else []
    expect(all(predictor.kind != "text" for predictor in targets), "no text to guess")
    return imputer


def _write_coding(coding: Coding) -> dict[str, Any]:
    predictors = [
        {"label": p.label, "expression": str(p.expression), "kind": p.kind, "levels": p.levels}
        for p in coding.predictors
    ]
    return {"predictors": predictors, "terms": coding.terms}


def _read_coding(saved: Any, variables: tuple[str, ...], texts: dict[str, TextEncoder]) -> Coding:
    predictors = tuple(_read_predictor(p, texts) for p in one(list, saved["predictors"]))
    expect({n for p in predictors for n in names_in(p.expression)} == set(variables), "variables")
    terms = tuple(tuple(sorted({one(int, i) for i in term})) for term in one(list, saved["terms"]))
    are_known = all(term and term[0] >= 0 and term[-1] < len(predictors) for term in terms)
    expect(are_known and 0 < len(terms) == len(set(terms)), "distinct terms")
    Terms(None, tuple(p.expression for p in predictors), terms).check_texts()
    in_terms = {text_in(predictors[term[0]].expression) for term in terms} - {None}
    n_texts = sum(p.kind == "text" for p in predictors)
    expect(len(in_terms) == n_texts, "one term for each text")
    return Coding(predictors, terms)


def _read_predictor(saved: Any, texts: dict[str, TextEncoder]) -> FormulaVariable:
    expression = parse_expression(one(str, saved["expression"]))
    kind, name = _among(PredictorKind, saved["kind"]), text_in(expression)
    expect((kind == "text") == (name is not None), "text() for a text")
    if name is not None:
        return TextPredictor.with_encoder(expression, texts[name])
    return FormulaVariable(one(str, saved["label"]), expression, kind, _texts(saved["levels"]))


def _read_fill(saved: Any, is_coded: bool) -> Fill:
    if is_coded and saved == MISSING_LEVEL:
        return MISSING_LEVEL
    is_vector = is_coded and isinstance(saved, list)
    medians = tuple(one(float, value) for value in (saved if is_vector else [saved]))
    expect(all(map(math.isfinite, medians)), "finite medians")
    return medians if is_vector else medians[0]


def write_response(response: Response) -> dict[str, Any]:
    return {**vars(response), "levels": list(map(_write_level, response.levels))}


def read_response(saved: Any) -> Response:
    form, levels = _among(Form, saved["form"]), tuple(map(_read_level, one(list, saved["levels"])))
    name, note, text, marker = (
        None if saved[key] is None else one(str, saved[key])
        for key in ("name", "note", "expression", "marker")
    )
    expect(len(set(levels)) == len(levels), "distinct classes")
    expect(not levels if form in ("number", "inlier") else len(levels) > 1, "other classes")
    if text is not None:
        parse_expression(text)
    return Response(name, form, levels, note, text, marker)


def _write_level(level: Any) -> Any:
    """Intervals are what `pandas.cut` makes. Their ends are text, as JSON has no infinity."""
    if isinstance(level, pd.Interval) and isinstance(level.left, Real):
        return {"left": str(level.left), "right": str(level.right), "closed": level.closed}
    return level if isinstance(level, _JSON_TYPES) else level_name(level)


def _read_level(saved: Any) -> Any:
    if not isinstance(saved, dict):
        expect(isinstance(saved, _JSON_TYPES) and saved == saved, "a class")
        return saved
    ends = saved["left"], saved["right"]
    expect(all(map(_INTERVAL_END.fullmatch, ends)), "an interval")
    left, right = (int(end) if end.lstrip("-").isdigit() else float(end) for end in ends)
    return pd.Interval(left, right, saved["closed"])


def _texts(saved: Any) -> tuple[str, ...]:
    texts = tuple(one(str, text) for text in one(list, saved))
    expect(0 < len(texts) == len(set(texts)), "distinct names")
    return texts


def _among(choices: Any, saved: Any) -> Any:
    expect(one(str, saved) in get_args(choices), f"one of {get_args(choices)}")
    return saved
