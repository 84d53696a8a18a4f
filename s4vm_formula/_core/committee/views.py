"""The candidate kernels. Each stands for one kind of structure that the classes may have."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import linalg, sparse
from sklearn.utils.extmath import randomized_svd

from ..arrays import Floats, Ints, Matrix, Singles, dense, spaced
from ..blocks import blocks
from .candidate import LANDMARKS, Candidate, View

# How a summary describes each candidate.
STRUCTURES = {
    "linear": "a flat boundary",
    "whitened linear": "a flat boundary",
    "radial": "a curved boundary",
    "narrow radial": "small patches",
    "whitened radial": "a curved boundary",
    "main axes": "the directions in which the rows spread most",
    "first axes": "the directions in which the rows spread most",
    "main axes radial": "the directions in which the rows spread most",
    "clusters": "broad clusters",
    "shells": "the distance from the center",
    "steps": "thresholds on single columns",
    "steps radial": "combinations of thresholds",
    "near graph": "chains of close neighbours",
    "wide graph": "chains of close neighbours",
    "chosen columns": "a few of the columns",
    "chosen columns radial": "a few of the columns",
}

_MOST_AXES = 256
_MOST_STEPS, _STEPS_PER_COLUMN = 512, 7
_GRAPH_ROWS, _GRAPH_AXES, _GRAPH_SHIFT = 700, 48, 0.003
_NEIGHBOURS = {"near graph": 8, "wide graph": 14}
_MOST_CHOSEN = 32


def unsupervised_candidates(x: Matrix, linear_only: bool) -> Iterator[Candidate]:
    plain = View.of(x)
    scores, spreads = _principal_axes(plain.features)
    main = View.of(scores * spreads)
    whitened = View.of(scores / np.sqrt(spreads**2 + np.mean(spreads**2) / 10))
    yield Candidate("linear", plain)
    yield Candidate("whitened linear", whitened)
    yield Candidate("main axes", main)
    yield Candidate("first axes", View.of((scores * spreads**3)[:, spreads > 0.1]))
    if linear_only:
        return
    yield (radial := Candidate("radial", plain, 2))
    yield Candidate("narrow radial", plain, 8)
    yield Candidate("whitened radial", whitened, 1)
    yield Candidate("main axes radial", main, 2)
    # The radial kernel times itself, which keeps its broad shapes alone.
    likeness = radial.raw(slice(None), spaced(x.shape[0], LANDMARKS))
    yield Candidate("clusters", View.of(likeness - likeness.mean(axis=1, keepdims=True)))
    radius = View.of(np.sqrt(plain.norms)[:, None])
    yield Candidate("shells", View.of(np.hstack([scores, radius.features])))
    if not sparse.issparse(x) and x.shape[1] <= _MOST_STEPS:
        steps = View.of(_steps(plain.features))
        yield Candidate("steps", steps)
        yield Candidate("steps radial", steps, 1)
    nodes = spaced(x.shape[0], _GRAPH_ROWS)
    distances = plain.norms[:, None] + plain.norms[nodes] - 2 * plain.products(slice(None), nodes)
    for name, n_neighbours in _NEIGHBOURS.items():
        yield Candidate(name, View.of(_smooth_axes(distances, nodes, n_neighbours)))


def supervised_candidates(
    x: Matrix, labeled: Ints, targets: Floats, linear_only: bool
) -> Iterator[Candidate]:
    """Columns count by how much of their variance lies between the `labeled` rows' classes."""
    own, some_columns = (
        x[labeled],
        blocks(x.shape[1], len(labeled), cached=True),
    )  # sparse rows can be wide
    strength = np.concatenate([_strength(own[:, some], targets) for some in some_columns])
    chosen = np.argsort(-strength, kind="stable")[:_MOST_CHOSEN]
    view = View.of(dense(x[:, chosen]) * strength[chosen])
    yield Candidate("chosen columns", view)
    if not linear_only:
        yield Candidate("chosen columns radial", view, 1)


def _strength(x: Matrix, targets: Floats) -> Floats:
    """The share of each column's variance that lies between the classes, beyond chance."""
    own = dense(x)
    own = own - own.mean(axis=0)
    sizes = targets.sum(axis=0)
    between = ((targets.T @ own) ** 2 / np.maximum(sizes, 1)[:, None]).sum(axis=0)
    by_chance = (np.count_nonzero(sizes) - 1) / max(len(own) - 1, 1)
    return np.asarray(np.maximum(between / ((own**2).sum(axis=0) + 1e-30) - by_chance, 1e-6))


def _principal_axes(x: Matrix) -> tuple[Singles, Singles]:
    """The rows' coordinates on the axes, and the spread along each as a share of the widest."""
    if x.shape[1] > max(_MOST_AXES, x.shape[0]):  # the rows' products are the smaller matrix
        axes, variances, _ = _leading(dense(x @ x.T))
        x = axes * np.sqrt(variances)
    elif x.shape[1] > _MOST_AXES:
        x = x @ _leading(x)[2].T
    x = dense(x)
    x = x - x.mean(axis=0)
    variances, axes = np.linalg.eigh(x.T @ x)
    shares = (np.maximum(variances, 0) + 1e-30) / (variances[-1] + 1e-30)
    return x @ axes[:, shares > 1e-6], np.sqrt(shares[shares > 1e-6])


def _leading(x: Matrix) -> Any:
    return randomized_svd(x, min(_MOST_AXES, x.shape[0]), n_iter=2, random_state=0)


def _steps(x: Singles) -> Singles:
    """Whether each cell is above each of its column's quantiles: a sum of these is any shape."""
    n_steps = min(_STEPS_PER_COLUMN, max(_MOST_STEPS // x.shape[1], 2))
    places = (np.arange(1, n_steps + 1) * len(x)) // (n_steps + 1)
    cuts = np.sort(x, axis=0)[places]
    # Half a step at the cut itself, so that the top and the bottom value are treated alike.
    return np.hstack([np.sign(x - cut) for cut in cuts])


def _smooth_axes(distances: Singles, nodes: Ints, n_neighbours: int) -> Singles:
    """Features for the kernel (L + t)^-2, from the normalized Laplacian L of a neighbour graph.

    `distances` are squared, from every row to the rows that are `nodes`. A row that is not one
    takes the mean of its neighbours.
    """
    n_rows, n_nodes = distances.shape
    n_near = min(n_neighbours + 1, n_nodes)  # a node is its own nearest
    near = np.argpartition(distances, n_near - 1, axis=1)[:, :n_near]
    squared = np.maximum(np.take_along_axis(distances, near, axis=1), 0)
    reach = np.sqrt(squared.max(axis=1)) + 1e-3
    closeness = np.exp(-squared / (reach[:, None] * reach[nodes][near])) + 1e-6
    starts = np.arange(n_rows + 1) * n_near
    links = sparse.csr_array((closeness.ravel(), near.ravel(), starts), (n_rows, n_nodes))
    graph = links[nodes].toarray()
    graph = np.maximum(graph, graph.T)
    np.fill_diagonal(graph, 1e-6)
    shrink = graph.sum(axis=1) ** -0.5
    n_axes = min(_GRAPH_AXES, n_nodes)
    graph *= shrink * shrink[:, None]
    # LAPACK's solver for a few eigenvectors fails among many equal eigenvalues.
    np.fill_diagonal(graph, np.linspace(0, 1e-4, n_nodes))
    values, axes = linalg.eigh(graph, subset_by_index=(n_nodes - n_axes, n_nodes - 1))
    roughness = values[-1] - values
    # Along long chains, even the third smoothest axis is smoother than the usual shift.
    shift = np.clip(roughness[-min(3, n_axes)], _GRAPH_SHIFT / 20, _GRAPH_SHIFT)
    spectrum = (roughness + shift) ** -2
    on_nodes = axes * shrink[:, None] * np.sqrt(np.maximum(spectrum - spectrum[0], 0))
    features = (links @ on_nodes) / closeness.sum(axis=1, keepdims=True)
    features[nodes] = on_nodes
    return np.asarray(features)
