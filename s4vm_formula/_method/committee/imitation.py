"""Fits the `Surrogate`, which stands in for the committee."""

from dataclasses import replace

import numpy as np

from ..._base import cholesky
from ..._base.arrays import Floats, Ints, Matrix, Singles, dense, sampled, top_leads
from ..._base.variables import Variable, of_kind
from .. import constants
from ..predictors.surrogate import Features, Surrogate, likeness
from ..scaled_rows import ScaledRows
from ..svm.kernels import squared_distances
from .metric import gradient_form
from .ridge import left_out_residuals
from .views import quantiles


def surrogate_of(
    table: ScaledRows, rows: Ints, columns: Ints, outputs: Singles | Floats, n_logits: int
) -> Surrogate:
    """It gives these `rows` their `outputs`. `columns` are the numbers and indicators that count.

    It measures distances between the scaled rows, or between their weighted ranks if those follow
    the first `n_logits` outputs better. It is curved even for a linear model: planes that were
    fitted to the search's scores would lose a class that lies between two others.
    """
    x, outputs = table[rows], outputs.astype(np.float32, copy=False)
    trial = sampled(len(rows), constants.SURROGATE_TRIAL_ROWS)
    some, logits = x[trial], outputs[trial, :n_logits]
    features = _even_features(x, columns, of_kind(table.variables, "text", "vector"))
    features = _weighted(features, some, logits)
    if _left_out_error(features.of(some), logits) < _left_out_error(some, logits):
        return replace(_laplace_surrogate(features.of(x), outputs), features=features)
    return _laplace_surrogate(x, outputs)


def telling_rows(n_labeled: int, logits: Singles | Floats, table: ScaledRows) -> Ints:
    """Of a sample that opens with the labeled rows: those, some others, and some near a boundary.

    The experts' scores peak at the labeled rows, so no imitation can do without them.
    """
    n_drawn, n_doubtful = _n_unlabeled_landmarks(table)
    drawn = n_labeled + sampled(len(logits) - n_labeled, n_drawn)
    others = np.setdiff1d(np.arange(n_labeled, len(logits)), drawn)
    nearest = np.argsort(top_leads(logits[others]), kind="stable")
    return np.concatenate([np.arange(n_labeled), drawn, others[nearest[:n_doubtful]]])


def _n_unlabeled_landmarks(table: ScaledRows) -> tuple[int, int]:
    """Among many dimensions a row has no near neighbours, so it takes more to follow the logits."""
    width = np.where(table.scalable, 1, constants.INDICATOR_WIDTH).sum()
    if of_kind(table.variables, "text", "vector"):
        width = np.inf
    factor = np.interp(width, constants.WIDE_TABLE_COLUMNS, [1, constants.WIDE_TABLE_FACTOR])
    return (
        round(factor * constants.SURROGATE_DRAWN_ROWS),
        round(factor * constants.SURROGATE_BOUNDARY_ROWS),
    )


def _even_features(x: Matrix, columns: Ints, embeddings: list[Variable]) -> Features:
    """The ranks of the `columns`, and the embeddings as they are. Each counts the same."""
    knots = quantiles(dense(x[:, columns]))
    least_step = np.maximum(1e-6 * (knots[-1] - knots[0]), 1e-9 * (1 + abs(knots).max(axis=0)))
    slopes = 2 / np.maximum(np.diff(knots, axis=0), least_step)
    groups = [columns, *(np.arange(variable.start, variable.stop) for variable in embeddings)]
    columns, sizes = np.concatenate(groups), list(map(len, groups))
    features = Features(columns, (knots[1:] + knots[:-1]) / 2, slopes, np.ones(len(columns)))
    group_of = np.repeat(np.arange(len(groups)), sizes)
    variances = np.bincount(group_of, features.of(x).var(axis=0))
    return replace(features, weights=np.where(variances > 0, variances, 1)[group_of] ** -0.5)


def _weighted(features: Features, x: Matrix, logits: Singles) -> Features:
    """Each feature counts by how fast the logits change along it, as in `metric.py`."""
    mapped = features.of(x)
    mapped -= mapped.mean(axis=0)
    surrogate, distances = _laplace_surrogate(mapped, logits), squared_distances(mapped, mapped)
    slopes = likeness(distances.copy(), surrogate.reach)
    form = gradient_form(np.sqrt(distances), slopes, surrogate.weights)
    squared_gradients = (mapped * (form @ mapped)).sum(axis=0)
    relative = squared_gradients.clip(0) / (abs(squared_gradients.mean()) + 1e-300)
    factors = (relative + constants.SURROGATE_FLOOR) ** constants.SURROGATE_POWER
    return replace(features, weights=features.weights * factors)


def _laplace_surrogate(x: Matrix, logits: Singles) -> Surrogate:
    gram, reach = _laplace_gram(x)
    biases = logits.mean(axis=0, dtype=np.float64)
    return Surrogate(reach, x, _ridge_duals(gram, logits - biases), biases)


def linear_surrogate(x: Matrix, logits: Singles) -> Surrogate:
    """For the probabilities of a linear SVM. Its `rows` are a hyperplane for each class."""
    squared, biases = squared_distances(x, x), logits.mean(axis=0, dtype=np.float64)
    means, usual = squared.mean(axis=0), max(float(squared.mean()), 1e-100)
    centered_products = (means + means[:, None] - squared - means.mean()) / usual
    duals = _ridge_duals(centered_products, logits - biases)
    planes = x.T @ (duals - duals.mean(axis=0)) * (2 / usual)
    return Surrogate(0.0, planes.T, np.eye(len(biases)), biases - (x @ planes).mean(axis=0))


def _left_out_error(x: Matrix, logits: Singles) -> float:
    """The squared error of a Laplace surrogate at rows left out in turn."""
    root = cholesky.inverse(_noisy_factor(_laplace_gram(x)[0]))
    residuals = left_out_residuals(root, root.T @ (root @ (logits - logits.mean(axis=0))))
    return float(np.vdot(residuals, residuals))


def _laplace_gram(x: Matrix) -> tuple[Floats, float]:
    """The rows' likeness to each other, and its reach."""
    squared = squared_distances(x, x)
    reach = constants.SURROGATE_REACH * max(float(squared.mean()), 1e-100) ** 0.5
    return likeness(squared, reach), reach


def _ridge_duals(gram: Floats, targets: Floats) -> Floats:
    """The duals of a kernel ridge regression. It overwrites the `gram`."""
    return np.ascontiguousarray(cholesky.solve(_noisy_factor(gram), targets))


def _noisy_factor(gram: Floats) -> Floats:
    gram[np.diag_indices(len(gram))] += constants.SURROGATE_NOISE
    lower = cholesky.factor(gram)
    assert lower is not None
    return np.asarray(lower)
