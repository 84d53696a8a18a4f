"""From a fitted model to the scene that `regions` draws."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..._base.arrays import Floats, Ints
from ..._base.messages import listed
from ..._base.plot_style import as_label, axes_or_new, write_notes
from ..._base.variables import guess_columns, of_kind, without_guesses
from ..._fitting.fit import Fit
from ..._tables.design.design import Design
from ..._tables.formula.expressions import names_in
from ..._tables.formula.functions import FACTOR_MAKERS
from ..._tables.input.columns import level_name
from ..._tables.training import Training
from .plane import Dimension, TwoPredictors, choose_axes, classify_plane, hold_fixed, typical
from .projection import principal_axes, shade_nearby
from .regions import Rows, Scene, draw_scene

_MOST_ROWS = 1500  # of the labeled rows, and of the unlabeled
_MOST_CELLS = 3_000_000
_MOST_FIXED_NAMED = 7
_ALL_SUPPORT = "Every row here is a support vector."  # a model from R has no others
_SHADING = "Shading: the class predicted for most rows nearby; white where mixed or empty."


def plot_model(
    training: Training,
    fit: Fit,
    asked: TwoPredictors,
    slice: Mapping[Any, Any] | None,
    fill: bool,
    grid: int,
    ax: Axes | None,
) -> Axes:
    """The arguments are those of `S4VM.plot`, whose `formula` is `asked`."""
    if fit.options.regresses:
        raise ValueError("`plot` draws classes; for a regression, plot `fitted` and `residuals`.")
    if not isinstance(grid, Integral) or not 2 <= grid <= 2000:
        raise ValueError(f"`grid` must be a whole number from 2 to 2000, not {grid!r:.80}.")
    if training.variables is None and training.design.coding:
        raise ValueError("This model came from R without its training rows; plot it there.")
    random, design = np.random.default_rng(0), training.design
    projects = _needs_projection(training, names_axes=asked is not None or bool(slice))
    # Only a projection leaves sparse rows sparse; their `size` counts the stored cells.
    width = training.rows.x.size / len(training.rows.y) if projects else len(design.variables)
    shown = _thinned(training.rows.y, width, random)
    rows, strength, baseline = _roles_of_rows(training, fit, shown), None, None
    if projects:
        guesses = guess_columns(design.matrix_variables)
        scaled = without_guesses(fit.x_scaling.apply(training.rows.x[shown]), guesses)
        predicted = fit.predict(training.rows.x[shown]).astype(int)
        x, y, notes = principal_axes(scaled, _sources(design), predicted, grid)
        regions, strength = shade_nearby(x, y, predicted)
        notes = [_SHADING] * bool(fill) + notes + [_ALL_SUPPORT] * bool(rows.support.all())
    elif design.coding and not training.has_all_rows:
        raise ValueError("The model has no rows to draw, as it was saved with `rows=False`.")
    else:
        variables = _variables(training, shown)
        names = choose_axes(asked, list(design.variables), slice or {})
        fixed = hold_fixed(slice, variables, names)
        blank = pd.Series([""] * len(shown), dtype="category", name="")  # y, for a lone predictor
        columns = [*(variables[name] for name in names), blank][:2]
        x, y = (Dimension.read(column, grid, random) for column in columns)
        regions, notes = classify_plane(fit, design, x, y, fixed), _slice_notes(fixed)
        if not (fit.predicts_as_baseline or fit.has_guesses):  # a point of the plane has no guess
            baseline = classify_plane(fit.baseline, design, x, y, fixed)
    if len(shown) < len(training.rows.y):
        notes.append(f"A random {len(shown):,} of the {len(training.rows.y):,} rows.")
    class_names = list(training.response.level_names) or ["outside", "inside"]
    ax = axes_or_new(ax)
    draw_scene(ax, Scene(x, y, rows, class_names, regions, baseline, strength), fill)
    write_notes(ax, notes)
    return ax


def _needs_projection(training: Training, names_axes: bool) -> bool:
    """Whether to draw principal components. Vectors and texts have no place on a named axis."""
    design = training.design
    is_wide = len(design.variables) > 2 or bool(design.vectors or design.texts)
    if is_wide and not names_axes and len(training.rows.y) > 1:
        return True
    for kind, names in ("vectors", list(design.vectors)), ("text", list(design.texts)):
        if names:
            raise ValueError(
                f"{listed(names)} holds {kind}, so `plot` can only draw the principal components; "
                "name no predictors."
            )
    return False


def _sources(design: Design) -> list[str]:
    """The name of each column of the matrix. A text's columns mean nothing singly, so share one."""
    names = list(design.columns)
    for name, text in zip(design.texts, of_kind(design.matrix_variables, "text"), strict=True):
        names[text.columns] = [f"text({name})"] * text.width
    return names


def _thinned(y: Floats, width: float, random: np.random.Generator) -> Ints:
    """The rows to draw: a sample of the labeled and of the unlabeled, smaller for wide rows."""
    most = int(np.clip(_MOST_CELLS / max(width, 1), 100, _MOST_ROWS))
    groups = np.flatnonzero(np.isnan(y)), np.flatnonzero(~np.isnan(y))
    samples = [random.choice(rows, min(len(rows), most), replace=False) for rows in groups]
    return np.sort(np.concatenate(samples))


def _variables(training: Training, shown: Ints) -> pd.DataFrame:
    """The predictors as floats and categories, with no level that the model cannot take."""
    if training.variables is None:
        return pd.DataFrame(
            training.rows.x[shown].toarray(), columns=list(training.design.variables)
        )
    variables = training.variables.iloc[shown].copy()
    factors = set(variables.select_dtypes("category"))
    for predictor in training.design.coding.predictors if training.design.coding else ():
        outside = names_in(predictor.expression, except_within=FACTOR_MAKERS)
        factors |= set(names_in(predictor.expression)) - set(outside)  # those within `factor()`
    for name in factors:
        variables[name] = variables[name].astype("category").cat.remove_unused_categories()
    with_blanks = variables.columns[variables.isna().any()]  # those that only calls read
    return variables.fillna({name: typical(variables[name]) for name in with_blanks})


def _roles_of_rows(training: Training, fit: Fit, shown: Ints) -> Rows:
    unlabeled = np.isnan(training.rows.y)
    classes, changed = training.rows.y.copy(), np.zeros(len(unlabeled), dtype=bool)
    if fit.options.classifies:
        classes[unlabeled] = fit.transduction
        changed[unlabeled] = fit.transduction != fit.baseline.transduction
    else:
        classes[shown] = fit.predict(training.rows.x[shown])
    support = np.isin(shown, fit.svm.index) & fit.predicts_by_svm
    return Rows(classes[shown].astype(int), ~unlabeled[shown], support, changed[shown])


def _slice_notes(fixed: dict[str, Any]) -> list[str]:
    values = [
        as_label(f"{name}={f'{value:.4g}' if isinstance(value, float) else level_name(value)}")
        for name, value in list(fixed.items())[:_MOST_FIXED_NAMED]
    ]
    more = f" and {len(fixed) - len(values):,} more" if len(fixed) > len(values) else ""
    return [f"Regions at {', '.join(values)}{more}."] if values else []
