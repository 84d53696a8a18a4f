"""The view in which rows are close if a chain of near neighbours joins them."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from ..._base import cholesky
from ..._base.arrays import Ints, Matrix, Singles
from ..._base.compiled import compiled
from .. import constants
from ..svm.kernels import distances_in_runs
from .views import Block, View, normalized

_ALL_BUT_SIGN = 2**31 - 1  # rounding can make a squared distance negative


class Graph(NamedTuple):
    """The size of a graph expert."""

    nodes: Ints  # positions in the sample
    n_axes: int  # eigenvectors; it takes about one to set a cluster apart


def graph_features(view: View, sample: Block, graph: Graph) -> View:
    """Features for the kernel (L + t)^-2, from the normalized Laplacian L of the nodes' graph.

    Any row takes the weighted mean of its nearest nodes.
    """
    nodes = graph.nodes
    points = sample[view][nodes]
    n_nearest = min(constants.GRAPH_NEIGHBOURS + 1, len(nodes))  # a node is its own nearest

    def nearest(block: Block) -> tuple[Ints, Singles]:
        return nearest_points(block[view], points, n_nearest)

    def reach(squared: Singles) -> Singles:
        return np.asarray(np.sqrt(squared.max(axis=1)) + 1e-3)

    node_reach = reach(sample[nearest][1][nodes])

    def links(block: Block) -> Matrix:
        """(rows, nodes). Widths are local, as in Zelnik-Manor and Perona (NIPS 2004)."""
        neighbours, squared = block[nearest]
        widths = reach(squared)[:, None] * node_reach[neighbours]
        return as_links(neighbours, np.exp(-np.minimum(squared / widths, 14)), len(nodes))

    node_features = _smoothest_axes(sample[links][nodes], graph.n_axes)

    def features(block: Block) -> Singles:
        return np.asarray((block[links] @ node_features) / block[links].sum(axis=1)[:, None])

    return normalized(features, sample)


def nearest_points(x: Singles, points: Singles, n: int) -> tuple[Ints, Singles]:
    """Each row's `n` nearest points, the nearest first, and their squared distances: (rows, n)."""
    mask = 2 ** len(points).bit_length() - 1
    keys = np.vstack([_least(squared, n, mask) for _, squared in distances_in_runs(x, points)])
    return keys & mask, (keys & ~mask).view(np.float32)


def as_links(neighbours: Ints, weights: Singles, n_nodes: int) -> Matrix:
    """The sparse matrix (rows, nodes) that has each row's `weights` at its `neighbours`."""
    starts = np.arange(len(neighbours) + 1) * neighbours.shape[1]
    shape = len(neighbours), n_nodes
    return sparse.csr_array((weights.ravel(), neighbours.ravel(), starts), shape)


@compiled
def _least(distances: Singles, n: int, mask: int) -> Ints:
    """Each row's `n` least, as integers that have the column in their last bits."""
    least = np.empty((len(distances), n), np.int32)
    for row in range(len(distances)):
        keys, found = distances[row].view(np.int32), np.int32(-1)
        for column in range(len(keys)):
            keys[column] = keys[column] & _ALL_BUT_SIGN & ~mask | column
        for turn in range(n):
            # Compilers vectorize a minimum. Unsigned, the keys found so far wrap around to the top.
            gap = np.uint32(2**32 - 1)
            for column in range(len(keys)):
                gap = min(gap, np.uint32(np.int32(keys[column] - np.int32(found + 1))))
            least[row, turn] = found = np.int32(found + 1 + gap)
    return least


def _smoothest_axes(links: Matrix, n_axes: int) -> Singles:
    """(nodes, axes): the Laplacian's first eigenvectors, each times the root of its kernel value.

    Inverse iteration finds them at a third of an eigensolver's cost.
    """
    n_nodes, weights = links.shape[0], links.maximum(links.T)
    identity = sparse.eye_array(n_nodes, dtype=np.float32, format="csr")
    weights = weights - weights * identity + np.float32(1e-6) * identity
    per_degree = weights.sum(axis=1) ** -0.5
    neighbours = weights * per_degree * per_degree[:, None]
    shifted_laplacian = np.float32(1 + constants.GRAPH_SHIFT) * identity - neighbours

    lower = cholesky.factor(shifted_laplacian.toarray())
    assert lower is not None
    shape = n_nodes, min(n_axes, n_nodes)
    axes = np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
    for _ in range(2):
        for _ in range(2):
            axes = cholesky.solve(lower, axes)
        axes = linalg.qr(axes, mode="economic", check_finite=False)[0]
    values, rotation = np.linalg.eigh(axes.T @ (shifted_laplacian @ axes))

    roughness = values - values[0]
    # Along long chains, even the third smoothest axis is smoother than the usual shift.
    shift = np.clip(roughness[:3][-1], constants.GRAPH_SHIFT / 20, constants.GRAPH_SHIFT)
    spectrum = (roughness + shift) ** -2
    return np.asarray(axes @ rotation * per_degree[:, None] * np.sqrt(spectrum - spectrum[-1]))
