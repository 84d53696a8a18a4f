"""Views: ways to turn rows into features. Each is learned on a sample, and then fits any row."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse
from scipy.special import ndtr
from sklearn.utils.extmath import randomized_svd, row_norms

from ..arrays import Flags, Floats, Ints, Matrix, Singles, dense, ends_of, varies
from ..scaled_rows import ScaledRows

View: TypeAlias = Callable[["Block"], Any]

_MOST_COLUMNS, _MOST_AXES = 512, 256
_MOST_STEPS, _STEPS_PER_COLUMN = 512, 7
_LEVEL, _TWO_LEVELS = 1.2, 2.0  # what a level's column counts for, beside a standardized number
_NORMAL_SCORES = np.linspace(-2.05, 2.05, 9)  # from the 2nd percentile to the 98th
_FARTHEST = 1e4  # standard deviations, so that squares stay within single precision
_ALIKE_UNITS = 0.4  # of the columns must carry the variance


class Block(dict[View, Any]):
    """Some rows. A view of them is computed once, when the first expert asks for it."""

    def __init__(self, x: ScaledRows, rows: Ints) -> None:
        self.x, self.rows = x, rows

    def __missing__(self, view: View) -> Any:
        return self.setdefault(view, view(self))


class Columns(NamedTuple):
    """Three views with the same columns: the numbers, then one for each level of a factor."""

    standardized: View
    ranks: View
    own_units: View | None  # if the numbers share a unit, as pixels and embeddings do
    variables: Ints  # of each column


def scaled(block: Block) -> Matrix:
    """The rows as the model's SVM gets them."""
    return block.x[block.rows]


def _unscaled(block: Block) -> Matrix:
    return block.x.unscaled(block.rows)


def learn_columns(sample: Block) -> Columns:
    """They do not depend on `scale`, or on the contrasts that coded a factor."""
    kept, low, span = _varying(sample[_unscaled])

    def within_range(block: Block) -> Any:
        own = dense(block[_unscaled][:, kept])
        with np.errstate(over="ignore"):
            return np.clip((own - low) / span, -_FARTHEST, _FARTHEST, dtype=np.float32)

    x, is_number = sample[within_range], sample.x.scalable[kept] | (span > 2)
    is_level = ((x == 0) | (x == 1)).all(axis=0) & (is_number | (low == 0))
    numbers = np.flatnonzero(is_number & ~is_level)
    levels, factors = _level_columns(x, is_level, span * (~is_number & ~is_level & x.any(axis=0)))
    center, spread = x.mean(axis=0), x[:, numbers].std(axis=0)

    def centered(block: Block) -> Singles:
        return np.asarray(block[within_range] - center)

    def z(block: Block) -> Singles:
        return np.asarray(block[centered][:, numbers] / spread)

    def coded(block: Block) -> Singles:
        return np.asarray(block[centered] @ levels)

    def with_factors(view: View) -> View:
        return unit(lambda block: np.hstack([view(block), block[coded]]), sample)

    units = (spread * (span[numbers] / span[numbers].max(initial=1e-300))).astype(np.float32)
    are_alike = (units @ units) ** 2 > _ALIKE_UNITS * len(units) * (units**4).sum()
    columns = Columns(
        with_factors(lambda block: block[z]),
        with_factors(_normal_scores(z, sample)),
        with_factors(lambda block: block[z] * (units / units.mean())) if are_alike else None,
        np.r_[np.arange(len(numbers)), len(numbers) + factors],
    )
    for spent in _unscaled, within_range, centered, z, coded:
        sample.pop(spent, None)
    return columns


def unit(view: View, sample: Block) -> View:
    """Centered, with a total variance of 1."""
    own = view(sample)
    center = own.mean(axis=0)
    own = own - center
    factor = np.float32(max(float(row_norms(own, squared=True).mean()), 1e-30) ** -0.5)

    def normalized(block: Block) -> Singles:
        return np.asarray((view(block) - center) * factor)

    sample[normalized] = own * factor
    return normalized


def principal_axes(view: View, sample: Block) -> tuple[View, Singles]:
    """The coordinates on the axes, and the spread along each as a share of the widest."""
    x = sample[view]
    if x.shape[1] > _MOST_AXES:
        _, spreads, axes = randomized_svd(x, min(_MOST_AXES, len(x)), n_iter=2, random_state=0)
        variances, axes = spreads**2, axes.T
    else:
        variances, axes = np.linalg.eigh(x.T @ x)
    shares = (np.maximum(variances, 0) + 1e-30) / (variances.max() + 1e-30)
    axes = axes[:, shares > 1e-6]
    return (lambda block: block[view] @ axes), np.sqrt(shares[shares > 1e-6])


def steps(view: View, sample: Block) -> View:
    """Whether each cell is above each of its column's quantiles: a sum of these is any shape."""
    x = sample[view]
    n_steps = min(_STEPS_PER_COLUMN, max(_MOST_STEPS // x.shape[1], 2))
    cuts = np.sort(x, axis=0)[(np.arange(1, n_steps + 1) * len(x)) // (n_steps + 1)]
    # Half a step at the cut itself, so that the top and the bottom value are treated alike.
    return unit(lambda block: np.hstack([np.sign(block[view] - cut) for cut in cuts]), sample)


def _varying(x: Matrix) -> tuple[Ints, Floats, Floats]:
    """The columns to look at, with their least values and ranges. Of many, the fullest."""
    low, high = ends_of(x)
    kept = np.flatnonzero(varies(low, high))
    if not len(kept):
        return np.zeros(1, dtype=np.intp), low[:1], np.full(1, 1e300)
    with np.errstate(over="ignore"):
        span = high - low
    if len(kept) > _MOST_COLUMNS:
        fullness = (x != 0).sum(axis=0) if sparse.issparse(x) else x.std(axis=0) / (span + 1e-300)
        kept = np.sort(kept[np.argsort(-fullness[kept], kind="stable")[:_MOST_COLUMNS]])
    return kept, low[kept], span[kept]


def _level_columns(x: Singles, is_level: Flags, contrast_spans: Floats) -> tuple[Matrix, Ints]:
    """A matrix that makes a column for every level, and the factor that each belongs to.

    Neighbouring indicators that never overlap are one factor, whoever coded it. An ordered
    factor's contrasts already set its levels equally far apart.
    """
    runs: list[list[int]] = []
    taken = np.ones(len(x), dtype=bool)
    for j in np.flatnonzero(is_level).tolist():
        if not runs or runs[-1][-1] != j - 1 or x[taken, j].any():
            runs.append([])
            taken[:] = False
        runs[-1].append(j)
        taken |= x[:, j] > 0
    sums = [[([j], _LEVEL * span)] for j, span in enumerate(contrast_spans.tolist()) if span]
    for run in runs:
        own = [([j], _LEVEL) for j in run] + [(run, -_LEVEL)] * (not x[:, run].any(axis=1).all())
        sums.append(own if len(own) > 2 else [(run[:1], _TWO_LEVELS)])
    matrix = np.zeros((x.shape[1], sum(map(len, sums))), dtype=np.float32)
    for column, (sources, size) in enumerate(one for own in sums for one in own):
        matrix[sources, column] = size
    return matrix, np.repeat(np.arange(len(sums)), list(map(len, sums)))


def _normal_scores(view: View, sample: Block) -> View:
    """Ranks on a normal scale, by straight lines between a few quantiles. Ties get their middle."""
    x = sample[view]
    knots = np.sort(x, axis=0)[np.rint(ndtr(_NORMAL_SCORES) * (len(x) - 1)).astype(np.intp)]
    middles, half = (knots[1:] + knots[:-1]) / 2, np.float32(np.diff(_NORMAL_SCORES)[0] / 2)
    slopes = 2 * half / np.maximum(np.diff(knots, axis=0), np.float32(1e-6))

    def ranks(block: Block) -> Singles:
        total = np.zeros_like(block[view])
        for middle, slope in zip(middles, slopes, strict=True):
            ramp = (block[view] - middle) * slope
            total += ramp.clip(-half, half, out=ramp)
        return np.asarray(total)

    return ranks
