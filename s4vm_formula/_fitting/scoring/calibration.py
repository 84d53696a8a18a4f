"""Probabilities from decision values, in libsvm's layout.

Each pair of classes has a sigmoid, after Platt, "Probabilistic Outputs for Support Vector
Machines" (1999). The pairs are coupled as by Wu, Lin and Weng, "Probability Estimates for
Multi-class Classification by Pairwise Coupling" (JMLR 2004).
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..._base.arrays import Floats, Ints
from ..._base.blocks import blocks
from ..._method.svm.machine import class_pairs
from .sigmoids import fit_sigmoids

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
    def of_classes(
        cls, values: Floats, classes: Ints, population: Floats | None = None
    ) -> "Calibration":
        """From the out-of-fold decision `values` of rows with these `classes`.

        A row has a value for each of the `pairs_of` its class, or NaN if its fold lacked the pair.
        probA is negative, so a higher value always favours the first class. probB is 0, unless
        the probabilities are to average to the class sizes of a `population`.
        """
        slopes, intercepts = fit_sigmoids(values, classes, population)
        return cls(-slopes, 0.0 - intercepts)

    @classmethod
    def following(cls, values: Floats, shares: Floats, has_intercept: bool) -> "Calibration":
        """The sigmoids that come nearest to given probabilities, by weighted least squares.

        Each pair's log odds in `shares`, (rows, classes), are regressed on its decision `values`,
        (rows, pairs). A row counts by its probability of being in the pair.
        """
        pairs = class_pairs(shares.shape[1])
        probA, probB = np.empty(len(pairs)), np.empty(len(pairs))
        for run in blocks(len(pairs), len(values)):
            first, second = (shares[:, side] + _LEAST_PROBABILITY for side in pairs[run].T)
            probA[run], probB[run] = _regress(values[:, run], first, second, has_intercept)
        return cls(probA, probB)

    @classmethod
    def of_residuals(cls, residuals: Floats) -> "Calibration":
        """The mean absolute residual, leaving out those beyond five standard deviations."""
        sizes = np.abs(residuals)
        sigma = sizes[sizes <= 5 * np.sqrt(2) * sizes.mean()].mean()
        return cls(np.empty(0), np.empty(0), float(sigma))

    def probabilities(self, values: Floats, n_classes: int) -> Floats:
        """From `values`, (rows, pairs), to (rows, classes) in the order of the SVM's `labels`."""
        wins = expit(-(values * self.probA + self.probB))
        wins = np.clip(wins, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        if n_classes == 2:
            return np.hstack([wins, 1 - wins])
        coupled = np.empty((len(wins), n_classes))
        for rows in blocks(len(wins), 8 * n_classes**2):  # several square arrays for each row
            coupled[rows] = _couple(wins[rows], n_classes)
        return coupled


def _regress(
    values: Floats, first: Floats, second: Floats, has_intercept: bool
) -> tuple[Floats, Floats]:
    """probA and probB, from the probabilities of each pair's classes. All are (rows, pairs)."""
    odds, weights = np.log(first / second), first + second
    value_center = np.average(values, 0, weights) * has_intercept
    odds_center = np.average(odds, 0, weights) * has_intercept
    weighted = weights * (values - value_center)
    slopes = (weighted * odds).sum(axis=0) / ((weighted * values).sum(axis=0) + 1e-30)
    slopes = slopes.clip(1e-3, 1e6)
    return -slopes, slopes * value_center - odds_center + 0.0


def _couple(wins: Floats, n_classes: int) -> Floats:
    """Wu, Lin and Weng's second method: the p that minimizes the sum of (r_ji p_i - r_ij p_j)^2.

    `wins`, (rows, pairs), holds r_ij, the probability of class i within the pair of i and j.
    """
    first, second = class_pairs(n_classes).T
    r = np.zeros((len(wins), n_classes, n_classes))
    r[:, first, second], r[:, second, first] = wins, 1 - wins
    quadratic, diagonal = -r * r.transpose(0, 2, 1), np.arange(n_classes)
    quadratic[:, diagonal, diagonal] = (r**2).sum(axis=1)
    # Adding 1 throughout changes nothing where p sums to 1, and makes the matrix invertible.
    shares = np.linalg.solve(quadratic + 1, np.ones((len(wins), n_classes, 1)))[:, :, 0]
    shares = np.maximum(shares, 0)
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))
