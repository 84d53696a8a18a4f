"""Fits the `Surrogate`, which stands in for the committee on new rows."""

from dataclasses import replace

import numpy as np
from scipy import linalg

from ..._base.arrays import Floats, Ints, Matrix, Singles, dense, sampled, top_leads
from ..._base.variables import Variable, of_kind
from .. import constants
from ..predictors.surrogate import Features, Surrogate, likeness
from ..scaled_rows import ScaledRows
from ..svm.kernels import squared_distances
from .committee import Committee
from .metric import gradient_form
from .views import quantiles


def fit_surrogate(committee: Committee, logits: Singles, is_linear: bool) -> Surrogate:
    """`logits` are the committee's, (rows of its sample, classes)."""
    chosen, sample = telling_rows(committee.nodes, logits), committee.sample
    return surrogate_of(sample.x, sample.rows[chosen], committee.columns, logits[chosen], is_linear)


def surrogate_of(
    table: ScaledRows, rows: Ints, columns: Ints, logits: Singles | Floats, is_linear: bool
) -> Surrogate:
    """It gives these `rows` their `logits`. `columns` are the numbers and indicators that count.

    The surrogate is linear if the model is. Otherwise it measures distances between the scaled
    rows, or between their weighted ranks if those follow the logits better.
    """
    x, logits = table[rows], logits.astype(np.float32, copy=False)
    if is_linear:
        return _linear_surrogate(x, logits)

    trial = sampled(len(rows), constants.SURROGATE_TRIAL_ROWS)
    features = _even_features(x, columns, of_kind(table.variables, "text", "vector"))
    features = _weighted(features, x[trial], logits[trial])
    errors = [_left_out_error(each, logits[trial]) for each in (features.of(x[trial]), x[trial])]
    if errors[0] < errors[1]:
        return replace(_laplace_surrogate(features.of(x), logits), features=features)
    return _laplace_surrogate(x, logits)


def telling_rows(nodes: Ints, logits: Singles | Floats) -> Ints:
    """The `nodes`, which cover the sample, and the other rows that lie nearest to a boundary."""
    others = np.delete(np.arange(len(logits)), nodes)
    leads = top_leads(logits[others])
    nearest = np.argsort(leads, kind="stable")[: constants.SURROGATE_BOUNDARY_ROWS]
    return np.concatenate([nodes, others[nearest]])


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
    return Surrogate(reach, x, ridge_duals(gram, logits - biases), biases)


def _linear_surrogate(x: Matrix, logits: Singles) -> Surrogate:
    """Its `rows` are a hyperplane for each class."""
    squared, biases = squared_distances(x, x), logits.mean(axis=0, dtype=np.float64)
    means, usual = squared.mean(axis=0), max(float(squared.mean()), 1e-100)
    centered_products = (means + means[:, None] - squared - means.mean()) / usual
    duals = ridge_duals(centered_products, logits - biases)
    planes = x.T @ (duals - duals.mean(axis=0)) * (2 / usual)
    return Surrogate(0.0, planes.T, np.eye(len(biases)), biases - (x @ planes).mean(axis=0))


def _left_out_error(x: Matrix, logits: Singles) -> float:
    """The squared error of a Laplace surrogate at rows left out in turn, as in `ridge.py`."""
    inverse = ridge_duals(_laplace_gram(x)[0], np.eye(len(logits)))
    residuals = inverse @ (logits - logits.mean(axis=0)) / inverse.diagonal()[:, None]
    return float(np.vdot(residuals, residuals))


def _laplace_gram(x: Matrix) -> tuple[Floats, float]:
    """The rows' likeness to each other, and its reach."""
    squared = squared_distances(x, x)
    reach = constants.SURROGATE_REACH * max(float(squared.mean()), 1e-100) ** 0.5
    return likeness(squared, reach), reach


def ridge_duals(gram: Floats, targets: Floats) -> Floats:
    """The duals of a kernel ridge regression. It overwrites the `gram`."""
    gram[np.diag_indices(len(gram))] += constants.SURROGATE_NOISE
    factor = linalg.cho_factor(gram.T, overwrite_a=True, check_finite=False)
    return np.ascontiguousarray(linalg.cho_solve(factor, targets, check_finite=False))
