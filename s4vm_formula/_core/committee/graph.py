"""The view in which rows are close if a chain of near neighbours joins them."""

import numpy as np
from scipy import linalg, sparse

from ..arrays import Ints, Matrix, Singles
from ..blocks import blocks
from ..compiled import compiled
from ..svm.kernels import distance_factors
from .views import Block, View, unit

_NEIGHBOURS, _AXES, _SHIFT = 8, 40, 0.003
_NO_SIGN = 2**31 - 1  # rounding can pass 0


def graph(view: View, sample: Block, nodes: Ints) -> View:
    """Features for the kernel (L + t)^-2, from the normalized Laplacian L of the `nodes`' graph.

    Any row takes the mean of its nearest nodes.
    """
    points = sample[view][nodes]
    n_near = min(_NEIGHBOURS + 1, len(nodes))  # a node is its own nearest
    mask = 2 ** len(nodes).bit_length() - 1

    def nearest(block: Block) -> tuple[Ints, Singles]:
        left, right = distance_factors(block[view], points)
        runs = blocks(len(left), len(nodes), cached=True)
        keys = np.vstack([_least(left[run] @ right, n_near, mask) for run in runs])
        return keys & mask, (keys & ~mask).view(np.float32)

    reach = np.sqrt(sample[nearest][1][nodes].max(axis=1)) + 1e-3

    def links(block: Block) -> Matrix:
        near, squared = block[nearest]
        own_reach = np.sqrt(squared.max(axis=1, keepdims=True)) + 1e-3
        closeness = np.exp(-np.minimum(squared / (own_reach * reach[near]), 14))
        starts = np.arange(len(near) + 1) * n_near
        return sparse.csr_array((closeness.ravel(), near.ravel(), starts), (len(near), len(nodes)))

    on_nodes = _smooth_axes(sample[links][nodes])
    return unit(lambda block: (block[links] @ on_nodes) / block[links].sum(axis=1)[:, None], sample)


@compiled
def _least(distances: Singles, n: int, mask: int) -> Ints:
    """Each row's `n` least, as integers that have the column in their last bits."""
    least = np.empty((len(distances), n), np.int32)
    for row in range(len(distances)):
        keys, found = distances[row].view(np.int32), np.int32(-1)
        for column in range(len(keys)):
            keys[column] = keys[column] & _NO_SIGN & ~mask | column
        for turn in range(n):
            # Compilers vectorize a minimum. Unsigned, the keys found so far wrap around to the top.
            gap = np.uint32(2**32 - 1)
            for column in range(len(keys)):
                gap = min(gap, np.uint32(np.int32(keys[column] - np.int32(found + 1))))
            least[row, turn] = found = np.int32(found + 1 + gap)
    return least


def _smooth_axes(links: Matrix) -> Singles:
    """Inverse iteration finds the smoothest eigenvectors at a third of an eigensolver's cost."""
    weights = links.maximum(links.T).toarray()
    np.fill_diagonal(weights, 1e-6)
    shrink = weights.sum(axis=1) ** -0.5
    shifted = weights * -shrink * shrink[:, None]
    shifted[np.diag_indices(len(shifted))] += 1 + _SHIFT
    factor = linalg.cho_factor(shifted, check_finite=False)
    shape = len(shifted), min(_AXES, len(shifted))
    axes = np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
    for _ in range(2):
        for _ in range(2):
            axes = linalg.cho_solve(factor, axes, check_finite=False)
        axes = linalg.qr(axes, mode="economic", check_finite=False)[0]
    values, turn = np.linalg.eigh(axes.T @ (shifted @ axes))
    roughness = values - values[0]
    # Along long chains, even the third smoothest axis is smoother than the usual shift.
    spectrum = (roughness + np.clip(roughness[:3][-1], _SHIFT / 20, _SHIFT)) ** -2
    return np.asarray(axes @ turn * shrink[:, None] * np.sqrt(spectrum - spectrum[-1]))
