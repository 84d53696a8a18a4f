"""Probabilities from decision values, in libsvm's layout."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit, log_expit

from .._core.arrays import Floats, Ints
from .._core.svm.kernels import blocks
from .._core.svm.machine import class_pairs

_USUAL_SLOPE = 2.0  # a row on the margin gets a probability of 0.88
_LEAST_PROBABILITY = 1e-7  # of a class within a pair, as in libsvm


@dataclass(frozen=True, eq=False)
class Calibration:
    """The first class of a pair has the probability 1 / (1 + exp(probA * value + probB)).

    A regression has no pairs, but `sigma`: the scale of a Laplace distribution of its errors,
    in units of the scaled response.
    """

    probA: Floats
    probB: Floats
    sigma: float | None = None

    @classmethod
    def of_classes(cls, values: Floats, classes: Ints, n_classes: int) -> "Calibration":
        """From out-of-fold decision values, which are NaN where a fold lacked one of the pair.

        probB is 0 and probA negative, so each pair favours the class that it votes for.
        """
        slopes = [
            _fit_slope(values[classes == first, pair], -values[classes == second, pair])
            for pair, (first, second) in enumerate(class_pairs(n_classes))
        ]
        return cls(-np.array(slopes), np.zeros(len(slopes)))

    @classmethod
    def of_residuals(cls, residuals: Floats) -> "Calibration":
        """The mean absolute residual, leaving out those beyond five standard deviations."""
        sizes = np.abs(residuals)
        sigma = sizes[sizes <= 5 * np.sqrt(2) * sizes.mean()].mean()
        return cls(np.empty(0), np.empty(0), float(sigma))

    def probabilities(self, values: Floats, n_classes: int) -> Floats:
        """A column for each class, in the order of the SVM's `labels`."""
        wins = expit(-(values * self.probA + self.probB))
        wins = np.clip(wins, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        if n_classes == 2:
            return np.hstack([wins, 1 - wins])
        coupled = np.empty((len(wins), n_classes))
        for rows in blocks(len(wins), n_classes**2):
            coupled[rows] = _couple(wins[rows], n_classes)
        return coupled


def _fit_slope(*margins_by_class: Floats) -> float:
    """Platt's fit with no intercept. A log-normal prior decides when the rows say little."""
    groups = [margins[~np.isnan(margins)] for margins in margins_by_class]
    margins = np.concatenate(groups)
    doubt = np.concatenate([np.full(len(group), 1 / (len(group) + 2)) for group in groups])

    def loss(log_ratio: float) -> float:
        odds = _USUAL_SLOPE * np.exp(log_ratio) * margins
        return float((doubt * odds - log_expit(odds)).sum() + log_ratio**2 / 2)

    return float(_USUAL_SLOPE * np.exp(minimize_scalar(loss, bounds=(-15, 15)).x))


def _couple(wins: Floats, n_classes: int) -> Floats:
    """Wu, Lin and Weng's second method: minimize the sum of (r_ji p_i - r_ij p_j)^2."""
    first, second = class_pairs(n_classes).T
    r = np.zeros((len(wins), n_classes, n_classes))
    r[:, first, second], r[:, second, first] = wins, 1 - wins
    quadratic = np.eye(n_classes) * (r**2).sum(axis=1, keepdims=True) - r * r.transpose(0, 2, 1)
    # Adding 1 throughout changes nothing where p sums to 1, and makes the matrix invertible.
    shares = np.linalg.solve(quadratic + 1, np.ones((len(wins), n_classes, 1)))[:, :, 0]
    shares = np.maximum(shares, 0)
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))
