"""A coding as JSON, and the checked reading of JSON that may be damaged.

The pieces are those of an R `terms` object and its `xlevels`: each predictor's `label` is one of
R's `variables`, its `expression` is the matching entry of `predvars`, and `terms` lists the
predictors of each term, as the columns of `factors` do.
"""

import math
from collections.abc import Collection
from typing import Any, get_args

from ..formula.expressions import names_in
from ..formula.syntax import parse_expression
from ..formula.terms import Term
from ..input.times import Unit
from .coding import Coding
from .filling import MISSING_LEVEL, Fill
from .predictors import Predictor, PredictorKind


def field(stored: Any, key: str, kind: Any, among: Collection[Any] | None = None) -> Any:
    is_sound = isinstance(stored, dict) and key in stored and isinstance(stored[key], kind)
    require(is_sound and (among is None or stored[key] in among), key)
    return stored[key]


def texts(stored: Any, key: str) -> tuple[str, ...]:
    values = field(stored, key, list)
    require(all(isinstance(v, str) for v in values) and len(set(values)) == len(values), key)
    return tuple(values)


def require(is_sound: bool, key: str) -> None:
    if not is_sound:
        raise ValueError(f"The saved model is damaged: {key!r} is missing or not valid.")


def units_from_json(stored: Any, variables: Collection[str]) -> dict[str, Unit]:
    units = _by_variable(stored, "units", variables)
    require(all(unit in get_args(Unit) for unit in units.values()), "units")
    return {name: unit for name, unit in units.items() if unit != "numbers"}


def fills_from_json(stored: Any, variables: Collection[str], has_factors: bool) -> dict[str, Fill]:
    fills = _by_variable(stored, "fills", variables)
    for fill in fills.values():
        is_number = isinstance(fill, float) and math.isfinite(fill)
        require(is_number or (has_factors and fill == MISSING_LEVEL), "fills")
    return fills


def _by_variable(stored: Any, key: str, variables: Collection[str]) -> dict[str, Any]:
    """A list with an entry for every variable, or for none."""
    values = field(stored, key, list)
    require(len(values) in (0, len(variables)), key)
    return dict(zip(variables, values, strict=False))


def coding_to_json(coding: Coding) -> dict[str, Any]:
    predictors = [
        {"label": p.label, "expression": str(p.expression), "kind": p.kind, "levels": [*p.levels]}
        for p in coding.predictors
    ]
    return {"predictors": predictors, "terms": [list(term) for term in coding.terms]}


def coding_from_json(stored: Any, variables: Collection[str]) -> Coding:
    predictors = tuple(map(_predictor, field(stored, "predictors", list)))
    needed = {name for predictor in predictors for name in names_in(predictor.expression)}
    require(needed == set(variables), "variables")
    terms = tuple(_term(term, len(predictors)) for term in field(stored, "terms", list))
    require(0 < len(terms) == len(set(terms)), "terms")
    return Coding(predictors, terms)


def _predictor(stored: Any) -> Predictor:
    levels = texts(stored, "levels")
    require(bool(levels), "levels")
    return Predictor(
        field(stored, "label", str),
        parse_expression(field(stored, "expression", str)),
        field(stored, "kind", str, among=get_args(PredictorKind)),
        levels,
    )


def _term(stored: Any, n_predictors: int) -> Term:
    is_list = isinstance(stored, list) and bool(stored)
    require(is_list and all(type(i) is int and 0 <= i < n_predictors for i in stored), "terms")
    return tuple(sorted(set(stored)))
