"""How far to trust each opinion: a multinomial regression of the labels on the opinions.

All classes share an opinion's one weight, so a few labels can learn it. The weights have normal
priors, and their posterior is taken to be normal too (Bishop, "Pattern Recognition and Machine
Learning", section 4.5). Arrays of `opinions` are (opinions, rows, classes).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from ..._base.arrays import Floats, Ints, Singles
from .. import constants
from .opinions import usual_temperature
from .smoother import Smoother


class Prior(NamedTuple):
    """Of a weight. A `deviation` of 0 leaves the opinion out."""

    mean: float
    deviation: float


class SampleLabels(NamedTuple):
    rows: Ints  # positions in the sample
    classes: Ints
    weights: Floats


@dataclass(frozen=True, eq=False)
class Blend:
    """Logits are a weighted sum of *terms*: the `used` opinions, and then a correction.

    The correction is a ridge regression of what the others miss on the opinions. It learns which
    classes a source confuses, and which it names too often.
    """

    used: Ints
    correction: Singles  # (used opinions, classes, classes)
    intercept: Singles  # (classes,)
    weights: Floats
    covariance: Floats
    left_out: Singles  # the terms of the sample, in which no label has corrected itself

    def terms(self, opinions: Singles) -> Singles:
        used = opinions[self.used]
        return np.concatenate([used, [(used @ self.correction).sum(axis=0) + self.intercept]])

    def logits(self, terms: Singles) -> Singles:
        return np.tensordot(self.weights.astype(np.float32), terms, 1)

    def logits_of(self, opinions: Singles) -> Singles:
        return self.logits(self.terms(opinions))

    @cached_property
    def plausible_weights(self) -> Singles:
        """(2 * terms, terms): on both sides of the best weights, along each axis of their doubt."""
        variances, axes = np.linalg.eigh(self.covariance)
        steps = constants.PLAUSIBLE_DEVIATIONS * (axes * np.sqrt(variances.clip(0))).T
        return np.asarray((self.weights + np.vstack([steps, -steps])).clip(0), np.float32)


def fit_blend(
    opinions: Singles, priors: list[Prior], may_err: list[bool], labels: SampleLabels
) -> Blend:
    """`opinions` are the sample's, left out. `priors` has one more, for the correction.

    Only the opinions that `may_err` in a pattern are corrected.
    """
    used = np.flatnonzero([prior.deviation for prior in priors[:-1]])
    opinions, priors = opinions[used], [*(priors[place] for place in used), priors[-1]]
    n_used, n_rows, n_classes = opinions.shape
    seen, temperature = opinions[:, labels.rows], usual_temperature(n_classes)

    rough = _posterior(seen, priors[:-1], labels)[0]
    missed = np.eye(n_classes)[labels.classes] - softmax(np.tensordot(rough, seen, 1), axis=1)
    sizes = (opinions**2).sum(axis=(1, 2)) / n_rows + constants.FAINT_OPINION * temperature**2
    factors = np.sqrt(constants.CORRECTION_VARIANCE / sizes) * np.array(may_err)[used]
    factors = np.append(np.repeat(factors, n_classes), constants.CORRECTION_VARIANCE**0.5)
    features = np.column_stack([*seen, np.ones(len(missed))]) * factors
    roots = np.sqrt(labels.weights)[:, None]
    fit = Smoother(roots * features).fit(roots * temperature * missed, noise=1)
    planes = (fit.planes * factors[:, None]).astype(np.float32)

    correction, intercept = planes[:-1].reshape(n_used, n_classes, n_classes), planes[-1]
    left_out = np.concatenate([opinions, [(opinions @ correction).sum(axis=0) + intercept]])
    left_out[-1, labels.rows] = fit.left_out / roots
    weights, covariance = _posterior(left_out[:, labels.rows], priors, labels)
    return Blend(used, correction, intercept, weights, covariance, left_out)


def _posterior(terms: Singles, priors: list[Prior], labels: SampleLabels) -> tuple[Floats, Floats]:
    """The most probable weights of the labels' `terms`, and their covariance.

    No weight is negative: leaving a label out of a few sets its row's scores against it.
    """
    means, deviations = np.array(priors).T
    scores, is_true = terms.astype(np.float64), np.eye(terms.shape[2])[labels.classes]
    row_weights = labels.weights[:, None]

    def loss(weights: Floats) -> tuple[float, Floats]:
        log_chances = log_softmax(np.tensordot(weights, scores, 1), axis=1)
        excess, strays = (
            row_weights * (np.exp(log_chances) - is_true),
            (weights - means) / deviations,
        )
        value = strays @ strays / 2 - np.sum(row_weights * is_true * log_chances)
        return float(value), np.tensordot(scores, excess, 2) + strays / deviations

    best = minimize(loss, means, jac=True, bounds=[(0, None)] * len(means), tol=1e-7).x
    chances = softmax(np.tensordot(best, scores, 1), axis=1)
    centered = scores - (scores * chances).sum(axis=2, keepdims=True)
    curvature = np.tensordot(centered * (row_weights * chances), centered, ([1, 2], [1, 2]))
    return best, np.linalg.inv(curvature + np.diag(deviations**-2))
