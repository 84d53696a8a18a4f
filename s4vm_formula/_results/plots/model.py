"""From a fitted model to the scene that `regions` draws."""

import textwrap
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..._core.arrays import Ints
from ..._fitting.fit import Fit
from ..._tables.columns import level_name
from ..._tables.formula.expressions import names_in
from ..._tables.formula.functions import FACTOR_MAKERS
from ..._tables.training import Training
from .plane import Dimension, TwoPredictors, choose_axes, classify_plane, hold_fixed
from .regions import Rows, Scene, draw_scene
from .style import axes_or_new, plain

_MOST_ROWS = 1500  # of the labeled rows, and of the unlabeled
_MOST_CELLS = 3_000_000
_MOST_FIXED_NAMED = 7


def plot_model(
    training: Training,
    fit: Fit,
    asked: TwoPredictors,
    slice: Mapping[Any, Any] | None,
    fill: bool,
    grid: int,
    ax: Axes | None,
) -> Axes:
    if fit.options.regresses:
        raise ValueError("`plot` draws classes; for a regression, plot `fitted` and `residuals`.")
    if not isinstance(grid, Integral) or not 2 <= grid <= 2000:
        raise ValueError(f"`grid` must be a whole number from 2 to 2000, not {grid!r:.80}.")
    random = np.random.default_rng(0)
    shown = _thinned(training, random)
    variables, rows = _variables(training, shown), _roles(training, fit, shown)
    names = choose_axes(asked, variables, rows.classes)
    fixed = hold_fixed(slice, variables, names)
    blank = pd.Series([""] * len(shown), dtype="category", name="")  # y, for a lone predictor
    columns = [*(variables[name] for name in names), blank][:2]
    x, y = (Dimension.read(column, grid, random) for column in columns)

    regions, baseline = classify_plane(fit.model, training.design, x, y, fixed), None
    if fit.outcome.svm is not fit.outcome.baseline:
        baseline = classify_plane(fit.baseline, training.design, x, y, fixed)
    class_names = list(training.response.level_names) or ["outside", "inside"]
    notes = _notes(fixed, len(shown), len(training.y))
    ax = axes_or_new(ax)
    draw_scene(ax, Scene(x, y, rows, class_names, regions, baseline, notes), fill)
    return ax


def _thinned(training: Training, random: np.random.Generator) -> Ints:
    most = np.clip(_MOST_CELLS // len(training.design.variables), 100, _MOST_ROWS)
    groups = np.flatnonzero(np.isnan(training.y)), np.flatnonzero(~np.isnan(training.y))
    samples = [random.choice(rows, min(len(rows), most), replace=False) for rows in groups]
    return np.sort(np.concatenate(samples))


def _variables(training: Training, shown: Ints) -> pd.DataFrame:
    """The predictors as floats and categories, with no level that the model cannot take."""
    if training.variables is None and training.design.coding:
        raise ValueError("This model came from R without its training rows; plot it there.")
    if training.variables is None:
        return pd.DataFrame(training.x[shown].toarray(), columns=list(training.design.variables))
    variables = training.variables.iloc[shown].copy()
    for name in {*variables.select_dtypes("category"), *_made_factors(training)}:
        variables[name] = variables[name].astype("category").cat.remove_unused_categories()
    return variables


def _made_factors(training: Training) -> set[str]:
    """The columns within `factor()`, which have no values between their levels."""
    made: set[str] = set()
    for predictor in training.design.coding.predictors if training.design.coding else ():
        outside = names_in(predictor.expression, except_within=FACTOR_MAKERS)
        made |= set(names_in(predictor.expression)) - set(outside)
    return made


def _roles(training: Training, fit: Fit, shown: Ints) -> Rows:
    outcome, unlabeled = fit.outcome, np.isnan(training.y)
    classes, changed = training.y.copy(), np.zeros(len(unlabeled), dtype=bool)
    if fit.options.classifies:
        classes[unlabeled] = outcome.transduction
        changed[unlabeled] = outcome.transduction != outcome.baseline_transduction
    else:
        classes[shown] = fit.model.predict(training.x[shown])
    support = np.isin(shown, outcome.svm.index)
    return Rows(classes[shown].astype(int), ~unlabeled[shown], support, changed[shown])


def _notes(fixed: dict[str, Any], n_shown: int, n_rows: int) -> list[str]:
    notes = [f"A random {n_shown:,} of the {n_rows:,} rows."] if n_shown < n_rows else []
    values = [
        plain(f"{name}={f'{value:.4g}' if isinstance(value, float) else level_name(value)}")
        for name, value in list(fixed.items())[:_MOST_FIXED_NAMED]
    ]
    if values:
        more = f" and {len(fixed) - len(values):,} more" if len(fixed) > len(values) else ""
        notes += textwrap.wrap(f"Regions at {', '.join(values)}{more}.", 80)
    return notes
