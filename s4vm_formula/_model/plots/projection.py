"""Many predictors in one picture: the rows on their first two principal components."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import KernelCenterer
from sklearn.utils.extmath import randomized_svd

from ..._base.arrays import Floats, Ints, Matrix
from ..._base.plot_style import as_label
from ..._method.svm.kernels import squared_distances
from .plane import Dimension

_REACH = 0.035  # of a row's shade, as a share of each axis
_JITTER = 0.015  # likewise


def principal_axes(
    x: Matrix, columns: Sequence[str], predicted: Ints, grid: int
) -> tuple[Dimension, Dimension, list[str]]:
    """The axes, and notes on them. Found from distances, so that sparse rows stay sparse."""
    # Classical scaling: the centered matrix of products has the components as its eigenvectors.
    products = (
        KernelCenterer().set_output(transform="default").fit_transform(squared_distances(x, x) / -2)
    )
    vectors, squares, _ = randomized_svd(products, 2, random_state=0)
    shares = (squares / (np.trace(products) or 1)).round(10)  # less than that is rounding error
    scores = vectors * np.sqrt(squares) * (shares > 0)
    notes = [_heaviest(n, np.abs(x.T @ scores[:, n]), columns) for n in range(2) if shares[n]]
    if len(scores) > 20 and _are_mixed(scores, predicted):  # fewer are all close neighbours
        notes.append("This view mixes classes that the model separates: try naming two predictors.")
    # Equal rows, as factors make them, would hide each other.
    repeats = pd.DataFrame((scores / (abs(scores).max() or 1)).round(9)).duplicated().to_numpy()
    noise = np.random.default_rng(0).normal(0, _JITTER * np.ptp(scores, axis=0), scores.shape)
    scores[repeats] += noise[repeats]
    names = (f"principal component {n + 1} ({shares[n]:.0%} of variance)" for n in range(2))
    across, up = (Dimension.continuous(name, scores[:, n], grid) for n, name in enumerate(names))
    return across, up, notes


def shade_nearby(x: Dimension, y: Dimension, predicted: Ints) -> tuple[Ints, Floats]:
    """At each point, the commonest prediction for the rows nearby, and its lead from 0 to 1.

    Predicting on the plane itself would mislead: it can pass far from every row, through
    mixtures of a factor's levels, and show a class that none of the rows drawn there has.
    """
    across, up = (
        np.exp(-0.5 * ((axis.grid[:, None] - axis.rows) / (_REACH * np.ptp(axis.grid))) ** 2)
        for axis in (x, y)
    )
    winner, most = np.full((len(up), len(across)), -1), np.zeros((len(up), len(across)))
    for code in np.unique(predicted):
        votes = up[:, predicted == code] @ across[:, predicted == code].T
        winner[votes > most], most = code, np.maximum(votes, most)
    total = up @ across.T
    # The half vote for no class fades the shade where the rows end.
    return winner, np.maximum(2 * most - total, 0) / (total + 0.5)


def _heaviest(component: int, weights: Floats, columns: Sequence[str]) -> str:
    """The note on a component with these `weights`. Columns of one name count together."""
    squares = pd.Series((weights / weights.max()) ** 2).groupby(list(columns), sort=False).sum()
    top = squares[squares > squares.max() / 4].nlargest(2)  # with over half the greatest weight
    names = " and ".join(as_label(str(name).replace("`", "")) for name in top.index)
    return f"Component {component + 1} gives most weight to {names}."


def _are_mixed(scores: Floats, classes: Ints) -> bool:
    """Whether nearest neighbours differ in class over half as often as random pairs do."""
    by_chance = 1 - np.sum((np.bincount(classes) / len(classes)) ** 2)
    nearest = NearestNeighbors(n_neighbors=1).fit(scores).kneighbors()[1][:, 0]
    return bool(np.mean(classes != classes[nearest]) > by_chance / 2)
