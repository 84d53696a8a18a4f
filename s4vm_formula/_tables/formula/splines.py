"""formulaic's splines. Like `poly`, they write what they learn back into the call."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..input.columns import Column
from .arguments import FALSE, Vector, flag, numbers, single_number, vector, whole_number
from .transforms import MAX_DEGREE, Learned, written

MAX_KNOTS = 100

_CUBIC = Column(np.array(3.0))


def bs(
    x: Column,
    df: Column | None = None,
    knots: Vector | None = None,
    degree: Column = _CUBIC,
    intercept: Column = FALSE,
    *,
    Boundary_knots: Vector | None = None,
    lower_bound: Column | None = None,
    upper_bound: Column | None = None,
) -> Learned:
    """It is kept as R's `splines::bs` takes it."""
    from formulaic.transforms import basis_spline

    bounds = (lower_bound, upper_bound) if Boundary_knots is None else Boundary_knots
    if not isinstance(bounds, tuple) or len(bounds) != 2:
        raise ValueError("Boundary.knots must be two numbers")
    order, is_full = whole_number(degree, "degree", 1, MAX_DEGREE), flag(intercept, "intercept")
    basis = partial(basis_spline, degree=order, include_intercept=is_full)
    column, state = _spline(basis, x, df, knots, bounds, fewest=order + is_full, padding=order)
    low, *inner, high = state["knots"][order:-order]
    learned = {"knots": inner, "degree": order, "intercept": is_full, "Boundary.knots": [low, high]}
    return Learned(column, {key: written(own) for key, own in learned.items() if own != []})


def cr(
    x: Column,
    df: Column | None = None,
    knots: Vector | None = None,
    lower_bound: Column | None = None,
    upper_bound: Column | None = None,
    constraints: Vector | None = None,
) -> Learned:
    from formulaic.transforms import natural_cubic_spline

    if df is None and not knots:
        raise ValueError("it needs df or knots")
    is_centered = isinstance(constraints, Column) and constraints.levels == ("center",)
    given = "center" if is_centered else constraints and vector(constraints, "a constraint")
    basis = partial(natural_cubic_spline, constraints=given)
    column, state = _spline(basis, x, df, knots, (lower_bound, upper_bound), fewest=3 - bool(given))
    low, *inner, high = state["knots"]
    learned = {"knots": inner, "lower_bound": low, "upper_bound": high}
    learned |= {"constraints": state["constraints"][0].tolist()} if given else {}
    return Learned(column, {key: written(own) for key, own in learned.items()})


def _spline(
    basis: Callable[..., Any],
    x: Column,
    df: Column | None,
    knots: Vector | None,
    bounds: tuple[Column | None, ...],
    fewest: int,
    padding: int = 0,
) -> tuple[Column, dict[str, Any]]:
    """The columns, which go on beyond the bounds, and formulaic's state."""
    values = np.atleast_1d(numbers(x))
    known = values[np.isfinite(values)]
    ends = known.min(initial=np.inf), known.max(initial=-np.inf)
    low, high = (
        float(end) if given is None else single_number(given, "a bound")
        for given, end in zip(bounds, ends, strict=True)
    )
    state: dict[str, Any] = {}
    basis = partial(basis, lower_bound=low, upper_bound=high, extrapolation="extend")
    inner = [] if knots is None else sorted(vector(knots, "a knot"))
    if df is not None:  # as in R, the knots are quantiles of the values within the bounds
        inside = known[(low <= known) & (known <= high)]
        if knots is not None or len(np.unique(inside)) < 2:
            raise ValueError("df needs distinct values within the bounds, and no knots")
        basis(inside, df=whole_number(df, "df", fewest, MAX_KNOTS), _state=state)
        inner = state["knots"][padding + 1 : -padding - 1]
    if len(inner) > MAX_KNOTS:
        raise ValueError(f"the limit is {MAX_KNOTS} knots")
    if not (low < high and all(low < knot < high for knot in inner)):
        raise ValueError("a knot is not between the bounds; with many equal values, lower df")
    state.clear()
    found = np.column_stack(list(basis(known, knots=inner, _state=state).values()))
    # What is infinite must be refused as such, and not pass for missing.
    columns = np.repeat(values[:, None], found.shape[1], axis=1)
    columns[np.isfinite(values)] = np.where(np.isfinite(found), found, np.inf)
    return Column(columns), state
