"""Corrects a surrogate until it gives the rows of the fit their safe labels.

A surrogate follows the committee closely, but a row near a boundary can still fall on its other
side. Such a row becomes one more landmark, with logits that are just clear of the boundary.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..._base.arrays import Floats, Ints, Matrix, stacked
from ..._base.blocks import blocks
from ..._base.workers import Workers
from .. import constants
from ..predictors.surrogate import Surrogate, likeness
from ..scaled_rows import ScaledRows
from ..svm.kernels import squared_distances
from .imitation import ridge_duals

_SAME_POINT = 1e-6  # a distance, as a share of the surrogate's reach


def agreeing(
    surrogate: Surrogate,
    x: ScaledRows,
    rows: Ints,
    changes_for: Callable[[Floats, float], Floats],
    workers: Workers,
) -> tuple[Surrogate, Floats]:
    """The corrected surrogate, and its logits of the `rows`.

    `changes_for` takes those logits and a slack, and gives what they lack, as `corrections` does.
    """
    most_landmarks = len(surrogate.weights) + constants.MOST_AGREEMENT_ROWS

    def answers(answer: Callable[[Matrix], Floats], some: Ints) -> Floats:
        runs = blocks(len(some), max(x.shape[1], most_landmarks))
        return np.vstack(workers.map(lambda run: answer(x[some[run]]), runs, "Checking"))

    def logits_by(surrogate: Surrogate) -> Floats:
        """Exact where a row may lack something."""
        logits = answers(surrogate.rough_logits, rows)
        if surrogate.roughness:
            unsure = changes_for(logits, surrogate.roughness).any(axis=1)
            logits[unsure] = answers(surrogate.logits, rows[unsure])
        return logits

    logits = logits_by(surrogate)
    for _ in range(constants.AGREEMENT_ROUNDS if surrogate.reach else 0):  # planes have none
        changes = changes_for(logits, 0)
        worst_first = np.argsort(-changes.max(axis=1), kind="stable")
        n_missed = min(changes.any(axis=1).sum(), most_landmarks - len(surrogate.weights))
        if not len(missed := worst_first[:n_missed]):
            break
        surrogate = corrected(surrogate, x[rows[missed]], changes[missed])
        logits = logits_by(surrogate)
    return surrogate, logits


def corrections(
    logits: Floats, slack: float, baseline: Ints, safe: Ints, margin: float | Floats
) -> Floats:
    """What each row's `logits` lack, (rows, classes), for the guard to give it its `safe` class.

    They are 0 for a row that gets that class already, with a lead of `slack` to spare.
    """
    each, guarded = np.arange(len(safe)), logits.copy()
    guarded[each, baseline] += margin
    guarded[each, safe] -= slack
    is_wrong = guarded.argmax(axis=1) != safe
    excess = (guarded - guarded[each, safe][:, None] + constants.AGREEMENT_CLEARANCE).clip(0)
    excess[each, safe] = 0
    # The safe class rises by half of the way, and each rival falls by what is left for it.
    rise = excess.max(axis=1, keepdims=True) / 2
    changes = -(excess - rise).clip(0)
    changes[each, safe] = rise[:, 0]
    return np.asarray(changes * is_wrong[:, None])


def corrected(surrogate: Surrogate, x: Matrix, changes: Floats) -> Surrogate:
    """With the logits of the scaled rows `x` moved by `changes`, and those of its landmarks not."""
    points, reach = surrogate.points_of(x), surrogate.reach
    landmarks = stacked([surrogate.rows, points])
    squared = squared_distances(landmarks, landmarks)
    first_copy = (squared <= (_SAME_POINT * reach) ** 2).argmax(axis=1)
    n_old = len(surrogate.weights)
    targets = np.zeros((len(squared), changes.shape[1]))
    targets[first_copy[n_old:]] = changes
    kept = np.union1d(np.arange(n_old), first_copy)
    weights = ridge_duals(likeness(squared[np.ix_(kept, kept)], reach), targets[kept])
    weights[:n_old] += surrogate.weights
    return replace(surrogate, rows=landmarks[kept], weights=weights)
