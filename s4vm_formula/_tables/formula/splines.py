"""formulaic's splines. Like `poly`, they write what they learn back into the call."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..._base.arrays import Floats
from ..._base.messages import warn
from ..input.columns import Column
from .arguments import FALSE, Vector, flag, numbers, single_number, vector, whole_number
from .transforms import MAX_DEGREE, Learned, written

MAX_KNOTS = 100

_NOT_BETWEEN = "a knot is not between the bounds"
_STEP_OFF_BOUND = 1 / 8  # of the way to the next knot, which gives the knots of R's bs()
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
    bounds = (lower_bound, upper_bound) if Boundary_knots is None else Boundary_knots
    if not isinstance(bounds, tuple) or len(bounds) != 2:
        raise ValueError("Boundary.knots must be two numbers")
    order, is_full = whole_number(degree, "degree", 1, MAX_DEGREE), flag(intercept, "intercept")
    values = np.atleast_1d(numbers(x))
    low, high = _bounds(values, bounds)
    if df is None:
        inner = _given_knots(knots)
    else:  # as in R, the knots are quantiles of the values within the bounds
        inside = _within(values, low, high, knots)
        n_knots = whole_number(df, "df", order + is_full, MAX_KNOTS) - order - is_full
        inner = _off_bounds(np.quantile(inside, np.linspace(0, 1, n_knots + 2)[1:-1]), low, high)
    if not (low < high and all(low <= knot <= high for knot in inner)):
        raise ValueError(_NOT_BETWEEN)
    column = _columns(values, lambda v: _b_splines(v, inner, low, high, order)[:, 1 - is_full :])
    learned: dict[str, Any] = {"knots": inner, "degree": order, "intercept": is_full}
    learned["Boundary.knots"] = [low, high]
    return Learned(column, {key: written(v) for key, v in learned.items() if v != []})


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
    values = np.atleast_1d(numbers(x))
    low, high = _bounds(values, (lower_bound, upper_bound))
    basis = partial(basis, lower_bound=low, upper_bound=high, extrapolation="extend")
    state: dict[str, Any] = {}
    if df is None:
        inner = _given_knots(knots)
    else:
        inside = _within(values, low, high, knots)
        basis(inside, df=whole_number(df, "df", 3 - bool(given), MAX_KNOTS), _state=state)
        inner = list(state["knots"][1:-1])
    if not (low < high and all(low < knot < high for knot in inner)):
        raise ValueError(_NOT_BETWEEN)
    state.clear()
    column = _columns(values, lambda v: _stacked(basis(v, knots=inner, _state=state)))
    low, *inner, high = state["knots"]
    learned = {"knots": inner, "lower_bound": low, "upper_bound": high}
    learned |= {"constraints": state["constraints"][0].tolist()} if given else {}
    return Learned(column, {key: written(v) for key, v in learned.items()})


def _bounds(values: Floats, given: tuple[Column | None, ...]) -> tuple[float, float]:
    """By default, the least and the greatest value."""
    known = values[np.isfinite(values)]
    ends = known.min(initial=np.inf), known.max(initial=-np.inf)
    low, high = (
        float(end) if bound is None else single_number(bound, "a bound")
        for bound, end in zip(given, ends, strict=True)
    )
    return low, high


def _given_knots(knots: Vector | None) -> list[float]:
    inner = [] if knots is None else sorted(vector(knots, "a knot"))
    if len(inner) > MAX_KNOTS:
        raise ValueError(f"the limit is {MAX_KNOTS} knots")
    return inner


def _within(values: Floats, low: float, high: float, knots: Vector | None) -> Floats:
    """The values from which `df` chooses the knots."""
    inside = values[(low <= values) & (values <= high)]
    if knots is not None or len(np.unique(inside)) < 2:
        raise ValueError("df needs distinct values within the bounds, and no knots")
    return inside


def _off_bounds(knots: Floats, low: float, high: float) -> list[float]:
    """Many equal values put quantiles on a bound. They move inward, unless all lie on it."""
    for bound in (low, high):
        if (is_on := knots == bound).any():
            warn(f"Many values in bs() are {bound:g}, so some of its knots coincide; lower df.")
            if len(others := knots[~is_on]):
                nearest = others[np.argmin(abs(others - bound))]
                knots[is_on] += _STEP_OFF_BOUND * (nearest - bound)
    return list(map(float, knots))


def _b_splines(values: Floats, knots: list[float], low: float, high: float, degree: int) -> Floats:
    """(values, knots + degree + 1). Each knot on a bound adds a column of zeros on that side."""
    from formulaic.transforms import basis_spline

    basis = basis_spline(
        values,
        knots=[knot for knot in knots if low < knot < high],
        degree=degree,
        include_intercept=True,
        lower_bound=low,
        upper_bound=high,
        extrapolation="extend",
        _state={},
    )
    return np.pad(_stacked(basis), [(0, 0), (knots.count(low), knots.count(high))])


def _stacked(columns: Any) -> Floats:
    return np.column_stack(list(columns.values()))


def _columns(values: Floats, basis: Callable[[Floats], Floats]) -> Column:
    """The `basis` of the finite values. What is infinite must not pass for missing."""
    is_finite = np.isfinite(values)
    found = basis(values[is_finite])
    columns = np.repeat(values[:, None], found.shape[1], axis=1)
    columns[is_finite] = np.where(np.isfinite(found), found, np.inf)
    return Column(columns)
