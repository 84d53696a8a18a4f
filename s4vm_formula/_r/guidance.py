"""R's requests to read guesses and `classes`. Classes count from 0."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from .._base.messages import closest
from .._tables.design.guesses import read_guesses
from .._tables.guidance import Guidance, described_classes
from .._tables.input.columns import Column
from .._tables.response.response import Response
from .values import RList, as_python


def guide(
    labels: RList, name: Any, guesses: RList, classes: Any, descriptions: list[str] | None
) -> RList:
    """The `labels` and each column of `guesses` have their distinct texts, and a code a row."""
    listed = classes if classes is None or isinstance(classes, list) else _numbers(classes)
    described = dict(zip(listed, descriptions, strict=True)) if listed and descriptions else None
    guidance = Guidance.of(list(guesses), described or listed)
    kind = as_python(labels["kind"])
    levels = _numbers(labels["levels"]) if kind == "number" else labels["levels"]
    response = Response(as_python(name), "category" if kind == "factor" else "class", (*levels,))
    known = guidance.classes.names if guidance.classes else response.level_names
    columns = {source: _column(sent, source, known) for source, sent in guesses.items()}
    guided = guidance.guided(response, labels["codes"], columns)
    return {
        "levels": list(guided.response.level_names),
        "codes": guided.codes,
        "cells": guided.cells,
        "note": guided.response.note,
        "texts": described_classes(guidance.classes) if guidance.classes and described else None,
    }


def closest_name(name: Any, names: list[str]) -> RList:
    return {"name": closest(as_python(name), names)}


def _numbers(sent: Any) -> list[Any]:
    return [as_python(number) for number in np.array(sent, dtype=float)]


def _column(sent: RList, name: str, known: tuple[str, ...]) -> Column:
    """R sends numbers as text too."""
    levels = pd.Series(sent["levels"], dtype=object)
    numbers = pd.to_numeric(levels, errors="coerce")
    are_numbers = [f"{number:.15g}" for number in numbers] == sent["levels"]
    codes = np.nan_to_num(sent["codes"], nan=-1).astype(np.intp)
    return read_guesses((numbers if are_numbers else levels).reindex(codes), name, known)


TASKS: dict[str, Callable[..., RList | None]] = {
    "guide": guide,
    "closest": closest_name,
}
