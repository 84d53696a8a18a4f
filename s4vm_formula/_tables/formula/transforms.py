"""`poly` and `scale`, which learn from the training rows and must treat new rows the same.

As in R, what they learn is written back into the call, so that `scale(a)` is kept as
`scale(a, center = 1.5, scale = 0.2)`. A fitted formula is then plain text.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..input.columns import Column
from .arguments import FALSE, TRUE, Vector, flag, numbers, single_number, vector, whole_number
from .expressions import Call, Constant, Expression

MAX_DEGREE = 25

_LINEAR = Column(np.array(1.0))


@dataclass(frozen=True)
class Learned:
    """A result, and the arguments after `x` that give the same result without learning."""

    column: Column
    keywords: dict[str, Expression]


@dataclass(frozen=True)
class Coefficients:
    """R's `coefs`: the three-term recurrence of a family of orthogonal polynomials."""

    alpha: list[float]
    norm2: list[float]


def coefficients(*, alpha: Vector, norm2: Vector) -> Coefficients:
    return Coefficients(vector(alpha, "a coefficient"), vector(norm2, "a coefficient"))


def poly(
    x: Column, degree: Column = _LINEAR, *, raw: Column = FALSE, coefs: Coefficients | None = None
) -> Column | Learned:
    from formulaic.transforms import poly as basis

    values, order = np.atleast_1d(numbers(x)), whole_number(degree, "degree", 1, MAX_DEGREE)
    if flag(raw, "raw"):
        return Column(basis(values, order, raw=True))
    if coefs is not None:
        _check_recurrence(coefs, order)
        # R's norm2 is formulaic's norms2 with a 1 in front.
        state: dict[str, Any] = {"alpha": coefs.alpha, "norms2": coefs.norm2[1:]}
        return Column(np.asarray(basis(values, order, _state=state)))
    if len(np.unique(values[~np.isnan(values)])) <= order:
        raise ValueError("degree must be less than the number of distinct values")
    column = Column(np.asarray(basis(values, order, _state=(state := {}))))
    alpha, norm2 = (
        [value for _, value in sorted(state[key].items())] for key in ("alpha", "norms2")
    )
    learned = Call("list", (), (("alpha", written(alpha)), ("norm2", written([1, *norm2]))))
    return Learned(column, {"degree": written(order), "coefs": learned})


def _check_recurrence(coefs: Coefficients, degree: int) -> None:
    fits = isinstance(coefs, Coefficients) and len(coefs.alpha) == len(coefs.norm2) - 2 == degree
    if not fits or min(coefs.norm2) <= 0:
        raise ValueError("coefs does not fit the degree")


def scale(x: Column, center: Column = TRUE, scale: Column = TRUE) -> Learned:
    values = numbers(x)
    known = values[~np.isnan(values)]
    shift = _setting(center, "center", known.sum() / max(len(known), 1), off=0.0)
    root_mean_square = np.sqrt(np.square(known - shift).sum() / max(len(known) - 1, 1))
    spread = _setting(scale, "scale", root_mean_square, off=1.0)
    if spread == 0:
        raise ValueError("a constant column cannot be scaled")
    keywords = {"center": written(shift), "scale": written(spread)}
    return Learned(Column(np.asarray((values - shift) / spread)), keywords)


def _setting(argument: Column, name: str, learned: float, off: float) -> float:
    if argument.kind == "logical":
        return learned if flag(argument, name) else off
    return single_number(argument, name)


def written(value: float | list[float]) -> Expression:
    if isinstance(value, list):
        return Call("c", tuple(map(written, value)))
    if isinstance(value, bool):
        return Constant(value)
    if not np.isfinite(value):
        raise ValueError("its values are infinite or too large")
    size = Constant(abs(float(value)))
    return Call("-", (size,)) if value < 0 else size
