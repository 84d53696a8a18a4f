"""`poly` and `scale`, which learn from the training rows and must treat new rows the same.

As in R, what they learn is written back into the call, so that `scale(a)` is kept as
`scale(a, center = 1.5, scale = 0.2)`. A fitted formula is then plain text.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._core.arrays import Floats
from ..input.columns import Column, logical
from .arguments import flag, numbers, single_number, whole_number
from .expressions import Call, Constant, Expression

MAX_DEGREE = 25

_TRUE, _FALSE = logical(True), logical(False)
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


def coefficients(*, alpha: Any, norm2: Any) -> Coefficients:
    def vector(values: Any) -> list[float]:
        parts = values if isinstance(values, tuple) else (values,)
        return [single_number(part, "a coefficient") for part in parts]

    return Coefficients(vector(alpha), vector(norm2))


def poly(
    x: Column, degree: Column = _LINEAR, *, raw: Column = _FALSE, coefs: Coefficients | None = None
) -> Column | Learned:
    values, order = np.atleast_1d(numbers(x)), whole_number(degree, "degree", 1, MAX_DEGREE)
    if flag(raw, "raw"):
        return Column(values[:, None] ** np.arange(1, order + 1))
    if coefs is None and len(np.unique(values[~np.isnan(values)])) <= order:
        raise ValueError("degree must be less than the number of distinct values")
    if coefs is not None:
        _check_recurrence(coefs, order)
        return Column(orthogonal_polynomials(values, order, coefs)[0])
    basis, found = orthogonal_polynomials(values, order)
    learned = Call("list", (), (("alpha", _vector(found.alpha)), ("norm2", _vector(found.norm2))))
    return Learned(Column(basis), {"degree": Constant(float(order)), "coefs": learned})


def orthogonal_polynomials(
    x: Floats, degree: int, coefs: Coefficients | None = None
) -> tuple[Floats, Coefficients]:
    """A column for each degree from 1, orthonormal over `x` unless `coefs` are given."""
    known = ~np.isnan(x)
    recurrence = coefs or Coefficients([], [1.0, float(known.sum())])
    alpha, norm2 = recurrence.alpha, recurrence.norm2
    basis = [np.zeros(len(x)), np.ones(len(x))]
    for k in range(degree):
        if coefs is None:
            alpha.append((x * basis[-1] ** 2)[known].sum() / norm2[-1])
        basis.append((x - alpha[k]) * basis[-1] - norm2[k + 1] / norm2[k] * basis[-2])
        if coefs is None:
            norm2.append((basis[-1][known] ** 2).sum())
    return np.column_stack(basis[2:]) / np.sqrt(norm2[2:]), recurrence


def _check_recurrence(coefs: Coefficients, degree: int) -> None:
    fits = isinstance(coefs, Coefficients) and len(coefs.alpha) == len(coefs.norm2) - 2 == degree
    if not fits or min(coefs.norm2) <= 0:
        raise ValueError("coefs does not fit the degree")


def scale(x: Column, center: Column = _TRUE, scale: Column = _TRUE) -> Learned:
    values = numbers(x)
    known = values[~np.isnan(values)]
    shift = _setting(center, "center", known.sum() / max(len(known), 1), off=0.0)
    root_mean_square = np.sqrt(np.square(known - shift).sum() / max(len(known) - 1, 1))
    spread = _setting(scale, "scale", root_mean_square, off=1.0)
    if spread == 0:
        raise ValueError("a constant column cannot be scaled")
    keywords = {"center": _constant(shift), "scale": _constant(spread)}
    return Learned(Column(np.asarray((values - shift) / spread)), keywords)


def _setting(argument: Column, name: str, learned: float, off: float) -> float:
    if argument.kind == "logical":
        return learned if flag(argument, name) else off
    return single_number(argument, name)


def _vector(values: Iterable[float]) -> Call:
    return Call("c", tuple(map(_constant, values)))


def _constant(value: float) -> Expression:
    if not np.isfinite(value):
        raise ValueError("its values are infinite or too large")
    size = Constant(abs(float(value)))
    return Call("-", (size,)) if value < 0 else size
