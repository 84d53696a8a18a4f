"""Views: ways to turn rows into features. Each is learned on the sample, and then fits any row.

A view is a function of a `Block`, and gives an array with a row for each of the block's rows.
`block[view]` keeps the result for other views that build on it. Call `view(block)` only where
nothing else will need it.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from scipy.special import ndtr
from sklearn.utils.extmath import randomized_svd

from ..._base.arrays import Ints, Matrix, Singles, squared_lengths
from ..._base.variables import outside_scores
from .. import constants
from ..scaled_rows import ScaledRows

View: TypeAlias = Callable[["Block"], Any]

_NORMAL_SCORES = np.linspace(
    -constants.WIDEST_NORMAL_SCORE, constants.WIDEST_NORMAL_SCORE, constants.N_NORMAL_SCORES
)


class Block(dict[View, Any]):
    """Some `rows` of `x`. A view of them is computed once, when the first expert asks for it."""

    def __init__(self, x: ScaledRows, rows: Ints) -> None:
        self.x, self.rows = x, rows

    def __missing__(self, view: View) -> Any:
        return self.setdefault(view, view(self))


def scaled(block: Block) -> Matrix:
    """The rows as the model's SVM gets them, less a tuned model's scores.

    Those of one labeled row have seen the labels of others, so no expert may learn from them.
    """
    x = block.x[block.rows]
    is_kept = outside_scores(block.x.variables, x.shape[1])
    return x if is_kept.all() else x[:, is_kept]


def unscaled(block: Block) -> Matrix:
    return block.x.unscaled(block.rows)


def normalized(view: View, sample: Block) -> View:
    """Centered, and with a total variance of 1 on the sample, so that views are comparable."""
    features = view(sample)
    center = features.mean(axis=0)
    features = features - center
    factor = np.float32(max(float(squared_lengths(features).mean()), 1e-30) ** -0.5)

    def normalized_view(block: Block) -> Singles:
        return np.asarray((view(block) - center) * factor)

    sample[normalized_view] = features * factor
    return normalized_view


def stretched(view: View, factors: Singles, sample: Block) -> View:
    """Each feature times its factor, and then normalized."""
    return normalized(lambda block: block[view] * factors, sample)


def principal_axes(view: View, sample: Block) -> tuple[View, Singles]:
    """A centered view's principal components, and each one's spread as a share of the widest."""
    x = sample[view]
    if x.shape[1] > constants.MOST_AXES:
        _, spreads, axes = randomized_svd(
            x, min(constants.MOST_AXES, len(x)), n_iter=2, random_state=0
        )
        variances, axes = spreads**2, axes.T
    else:
        variances, axes = np.linalg.eigh(x.T @ x)
    shares = (np.maximum(variances, 0) + 1e-30) / (variances.max() + 1e-30)
    is_real = shares > 1e-6  # the others are rounding
    axes = axes[:, is_real]
    return (lambda block: block[view] @ axes), np.sqrt(shares[is_real])


def whitened(components: View, spreads: Singles, sample: Block) -> View:
    """Principal components with equal spreads, but for the narrowest, which may be noise."""
    damping = np.mean(spreads**2) / constants.WHITENING_DAMPING
    return stretched(components, (spreads**2 + damping) ** -0.5, sample)


def steps(view: View, sample: Block) -> View:
    """Whether each cell is above each of its column's quantiles: a sum of these is any shape."""
    x = sample[view]
    n_steps = min(constants.STEPS_PER_COLUMN, max(constants.MOST_STEPS // x.shape[1], 2))
    cuts = np.sort(x, axis=0)[(np.arange(1, n_steps + 1) * len(x)) // (n_steps + 1)]

    def above(block: Block) -> Singles:
        # Half a step at the cut itself, so that the top and the bottom value are treated alike.
        return np.hstack([np.sign(block[view] - cut) for cut in cuts])

    return normalized(above, sample)


def normal_scores(view: View, sample: Block) -> View:
    """Ranks on a normal scale, by straight lines between a few quantiles. Ties get their middle."""
    knots = quantiles(sample[view])
    middles, half_rise = (knots[1:] + knots[:-1]) / 2, np.float32(np.diff(_NORMAL_SCORES)[0] / 2)
    slopes = 2 * half_rise / np.maximum(np.diff(knots, axis=0), np.float32(1e-6))

    def ranks(block: Block) -> Singles:
        total = np.zeros_like(block[view])
        for middle, slope in zip(middles, slopes, strict=True):
            ramp = (block[view] - middle) * slope
            total += ramp.clip(-half_rise, half_rise, out=ramp)
        return np.asarray(total)

    return ranks


def quantiles(x: Matrix) -> Matrix:
    """Each column's values at evenly spaced normal scores: (scores, columns)."""
    return np.sort(x, axis=0)[np.rint(ndtr(_NORMAL_SCORES) * (len(x) - 1)).astype(np.intp)]
