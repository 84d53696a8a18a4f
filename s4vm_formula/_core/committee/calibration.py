"""From the committee's scores to class shares and probabilities."""

from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from ..arrays import Floats, Singles
from ..options import Options
from ..partition import RowPartition
from ..separators.balance import given_balance
from ..separators.sorting import prices_for
from .committee import Committee

_DOUBT_IN_TEMPERATURE = 0.3  # the prior deviation of its logarithm
_EVEN = 1.2  # the ratio between the classes' numbers of labels
_TRUST_IN_EVEN_SHARES = 6  # as many labels of each class make up half the estimate


class ScoreCalibration(NamedTuple):
    """Arrays are classes by rows, as `Committee.joint`'s are."""

    offsets: Singles  # added to the members' scores, which sets the classes' shares of the rows
    temperature: float
    biases: Singles  # undo weights, which tilt the scores but must not tilt the probabilities

    def logits(self, scores: Singles) -> Singles:
        return np.asarray(self.temperature * scores + self.biases)


def calibrate(committee: Committee, partition: RowPartition, options: Options) -> ScoreCalibration:
    temperature, left_out = _temperature(committee), committee.left_out.T
    opinions = committee.opinions(committee.sample)[:, :, len(committee.labels) :]
    offsets = np.zeros((*opinions.shape[:2], 1), dtype=np.float32)
    biases, counts = 0 * offsets[0], np.bincount(partition.classes)
    if balance := given_balance(partition, options):
        offsets[:, :, 0] = [-prices_for(-own, *balance) for own in opinions]
    elif options.is_balanced:
        # A ridge follows its own rows too closely for weights alone to level the classes.
        offsets -= np.average(left_out, 1, committee.labels.weights)[:, None]
        left_out = left_out + offsets[0]
    elif not partition.is_tilted and counts.max() <= _EVEN * counts.min():
        logits = temperature * committee.joint(opinions)
        offsets += (
            _toward_unlabeled_shares(logits, len(committee.labels) / len(counts)) / temperature
        )
    if partition.class_prior is not None:
        logits = temperature * committee.joint(opinions + offsets)
        biases += _with_shares(logits, partition.class_prior)
    elif partition.is_tilted:
        classes = committee.labels.classes
        biases += _with_shares(temperature * left_out, np.bincount(classes) / len(classes))
    return ScoreCalibration(offsets, temperature, biases)


def probabilities(logits: Singles | Floats) -> Floats:
    """SciPy's softmax is several times slower on so few classes."""
    shares = np.exp(logits - logits.max(axis=0))
    return np.asarray(shares / shares.sum(axis=0))


def _temperature(committee: Committee) -> float:
    """A usual value for such labels and such an error, refitted to the left-out scores."""
    labels, scores = committee.labels, committee.left_out
    usual = 2.4 * (len(labels) / 30) ** 0.11 * (labels.n_classes / 2) ** 0.59
    usual *= (committee.error + 0.1) ** -0.24
    steps = np.linspace(-1.5, 1.5, 31)
    logs = log_softmax(usual * np.exp(steps)[:, None, None] * scores, axis=2)
    fit = logs[:, np.arange(len(labels)), labels.classes] @ labels.weights
    return float(usual * np.exp(steps[np.argmax(fit - (steps / _DOUBT_IN_TEMPERATURE) ** 2 / 2)]))


def _toward_unlabeled_shares(logits: Singles, per_class: float) -> Floats:
    """Labels that are even by class were chosen so, and say little of the classes' shares.

    So the shares are estimated from the unlabeled rows, by expectation maximization.
    """
    trust = _TRUST_IN_EVEN_SHARES / (_TRUST_IN_EVEN_SHARES + per_class)
    shift = np.zeros((len(logits), 1), dtype=np.float32)
    for _ in range(20):
        shares = probabilities(logits + shift).mean(axis=1, keepdims=True)
        shift = np.log(trust + (1 - trust) * len(logits) * shares)
    return np.asarray(shift)


def _with_shares(logits: Singles | Floats, shares: Floats) -> Floats:
    """What to add to the `logits`, for the probabilities to average to the `shares`."""
    shift = np.zeros((len(shares), 1))
    for _ in range(50):
        found = probabilities(logits + shift).mean(axis=1)
        shift[:, 0] += np.log((shares + 1e-12) / (found + 1e-12))
    return shift
