"""Probabilities from decision values, in libsvm's layout.

Each pair of classes has a sigmoid, after Platt, "Probabilistic Outputs for Support Vector
Machines" (1999). The pairs are coupled as by Wu, Lin and Weng, "Probability Estimates for
Multi-class Classification by Pairwise Coupling" (JMLR 2004).
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq, minimize_scalar
from scipy.special import expit, log_expit

from ..._core.arrays import Floats, Ints
from ..._core.blocks import blocks
from ..._core.svm.machine import class_pairs
from ..._core.tuned import SIGMOID_PRIOR_SLOPE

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
        cls, values: Floats, classes: Ints, n_classes: int, population: Floats | None = None
    ) -> "Calibration":
        """From the out-of-fold decision `values`, (rows, pairs), of rows with these `classes`.

        A value is NaN where its fold lacked one of the pair.
        probA is negative, so a higher value always favours the first class. probB is 0, unless
        the probabilities are to average to the class sizes of a `population`.
        """
        lines, rows_of = [], [np.flatnonzero(classes == each) for each in range(n_classes)]
        for pair, (first, second) in enumerate(class_pairs(n_classes)):
            sides = values[rows_of[first], pair], values[rows_of[second], pair]
            high, low = (side[~np.isnan(side)] for side in sides)
            if population is None:
                lines.append((_fit_slope(high, low, has_intercept=False), 0.0))
                continue
            # A class with one label has no held-out value, and is taken to lie on its margin.
            high, low = high if len(high) else np.ones(1), low if len(low) else -np.ones(1)
            slope = _fit_slope(high, low, has_intercept=True)
            log_odds = np.log(population[first]) - np.log(population[second])
            lines.append((slope, _intercept(slope * high, slope * low, log_odds)))
        probA, probB = 0.0 - np.array(lines).T
        return cls(probA.copy(), probB.copy())

    @classmethod
    def following(cls, values: Floats, shares: Floats, has_intercept: bool) -> "Calibration":
        """The sigmoids that come nearest to given probabilities, by weighted least squares.

        Each pair's log odds in `shares`, (rows, classes), are regressed on its decision `values`,
        (rows, pairs). A row counts by its probability of being in the pair.
        """
        first_class, second_class = class_pairs(shares.shape[1]).T
        first = shares[:, first_class] + _LEAST_PROBABILITY
        second = shares[:, second_class] + _LEAST_PROBABILITY
        odds, weights = np.log(first / second), first + second
        value_center = np.average(values, 0, weights) * has_intercept
        odds_center = np.average(odds, 0, weights) * has_intercept
        weighted = weights * (values - value_center)
        slopes = (weighted * odds).sum(axis=0) / ((weighted * values).sum(axis=0) + 1e-30)
        slopes = slopes.clip(1e-3, 1e6)
        return cls(-slopes, slopes * value_center - odds_center + 0.0)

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


def _fit_slope(high: Floats, low: Floats, has_intercept: bool) -> float:
    """The slope of Platt's sigmoid for the values of a pair's first (`high`) and second class.

    Platt's target for a class of n rows is not 1 but (n + 1) / (n + 2). The loss is the cross
    entropy with those targets, plus a log-normal prior that decides when the rows say little.
    """
    one_less_target = np.concatenate(
        [np.full(len(side), 1 / (len(side) + 2)) for side in (high, low)]
    )

    def loss(log_ratio: float) -> float:
        up, down = (SIGMOID_PRIOR_SLOPE * np.exp(log_ratio) * side for side in (high, low))
        shift = _intercept(up, down, np.log(len(up) / len(down))) if has_intercept else 0.0
        odds = np.concatenate([up + shift, -down - shift])
        return float((one_less_target * odds - log_expit(odds)).sum() + log_ratio**2 / 2)

    return float(SIGMOID_PRIOR_SLOPE * np.exp(minimize_scalar(loss, bounds=(-15, 15)).x))


def _intercept(high: Floats, low: Floats, log_odds: float) -> float:
    """What makes the mean probability right, where the first class has these `log_odds`.

    There, the probability that its rows lose is what the other class's rows give it.
    """

    def excess(shift: float) -> float:
        given, lost = (
            np.logaddexp.reduce(log_expit(odds)) - np.log(len(odds))
            for odds in (low + shift, -high - shift)
        )
        return float(given - lost - log_odds)

    reach = 2 * max(abs(high).max(), abs(low).max()) + abs(log_odds) + 2
    return float(brentq(excess, -reach, reach, disp=False))


def _couple(wins: Floats, n_classes: int) -> Floats:
    """Wu, Lin and Weng's second method: the p that minimizes the sum of (r_ji p_i - r_ij p_j)^2.

    `wins`, (rows, pairs), holds r_ij, the probability of class i within the pair of i and j.
    """
    first, second = class_pairs(n_classes).T
    r = np.zeros((len(wins), n_classes, n_classes))
    r[:, first, second], r[:, second, first] = wins, 1 - wins
    quadratic = np.eye(n_classes) * (r**2).sum(axis=1, keepdims=True) - r * r.transpose(0, 2, 1)
    # Adding 1 throughout changes nothing where p sums to 1, and makes the matrix invertible.
    shares = np.linalg.solve(quadratic + 1, np.ones((len(wins), n_classes, 1)))[:, :, 0]
    shares = np.maximum(shares, 0)
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))
