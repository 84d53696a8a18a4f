"""An SVM that follows given scores: the least-squares SVM of Suykens and Vandewalle (1999)."""

from dataclasses import replace

import numpy as np
from scipy.linalg import lapack

from ..._base.arrays import Floats, Ints, Matrix
from .. import constants
from .kernels import squared_distances
from .machine import Svm, class_pairs
from .quick_kernel import quickened


def least_squares_svm(x: Matrix, classes: Ints, scores: Floats, like: Svm) -> Svm:
    """Its decision values follow the differences of the `scores`, which say more than labels do.

    It has the kernel and the labels of `like`. `classes` are positions in those, and `scores` are
    (rows, classes). As in any SVM, a pair of classes uses the rows of those two alone.
    """
    kernel, pairs = like.kernel, class_pairs(len(like.labels))
    quick = quickened(kernel)
    gram = squared_distances(x, x) / -2 if kernel.name == "linear" else quick.between(x, x)
    variance = gram.diagonal().mean() - gram.mean()
    noise = constants.IMITATING_SVM_NOISE * max(
        abs(variance), 1e-9 * abs(gram.diagonal()).max(), 1e-100
    )
    members = [np.flatnonzero(classes == k) for k in range(len(like.labels))]
    coefs, at_first_row = np.zeros((len(classes), len(members) - 1)), np.empty(len(pairs))
    for pair, (first, second) in enumerate(pairs.tolist()):
        rows = np.concatenate([members[first], members[second]])
        targets = scores[rows, first] - scores[rows, second]
        weights, bias = _solve(gram[rows][:, rows], noise, targets)
        coefs[members[first], second - 1] = weights[: len(members[first])]
        coefs[members[second], first] = weights[len(members[first]) :]
        at_first_row[pair] = gram[0, rows] @ weights + bias
    svm = Svm.from_coefs(kernel, x, classes, coefs, np.zeros(len(pairs)), like.labels)
    # Reading rho off a row's decision values also undoes the shift in a linear kernel matrix.
    return replace(svm, rho=svm.decision_values(x[:1])[0] - at_first_row)


def _solve(gram: Floats, noise: float, targets: Floats) -> tuple[Floats, float]:
    """The rows' weights, which sum to 0, and a free bias. It overwrites the `gram` matrix."""
    n_rows = len(gram)
    gram.flat[:: n_rows + 1] += noise
    # By Cholesky. The bias is what makes the weights sum to 0.
    _, solved, is_indefinite = lapack.dposv(gram.T, np.c_[targets, np.ones(n_rows)], lower=True)
    if not is_indefinite:
        for_targets, for_ones = solved.T
        bias = for_targets.sum() / for_ones.sum()
        return for_targets - bias * for_ones, bias

    # Cholesky takes under half the time, but fails on the sigmoid and the shifted linear kernel.
    system = np.ones((n_rows + 1, n_rows + 1))
    system[:-1, :-1] = gram
    system[-1, -1] = 0
    solved = np.linalg.solve(system, np.append(targets, 0))
    return solved[:-1], solved[-1]
