"""From the committee's scores to class shares and probabilities.

Scores and logits are (classes, rows) here, as `Committee.average` gives them.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from ..._base.arrays import Floats, Singles
from ..._base.options import Options
from .. import constants
from ..partition import RowPartition
from ..predictors.surrogate import probabilities
from ..separators.balance import given_balance
from ..separators.sorting import prices_for
from .committee import Committee


class ScoreCalibration(NamedTuple):
    offsets: Singles  # (members, classes, 1): added to the scores, to set the classes' shares
    temperature: float
    biases: Singles  # (classes, 1): undo weights, which must not tilt the probabilities


def calibrate(committee: Committee, partition: RowPartition, options: Options) -> ScoreCalibration:
    labeled, left_out = committee.labeled, committee.left_out.T
    temperature = _temperature(committee)
    unlabeled = committee.sample_scores[:, :, len(labeled) :]
    counts = np.bincount(partition.classes)

    offsets = np.zeros((*unlabeled.shape[:2], 1), dtype=np.float32)
    if balance := given_balance(partition, options):
        offsets[:, :, 0] = [-prices_for(-scores, *balance) for scores in unlabeled]
    elif options.is_balanced:
        # A ridge follows its training rows too closely for weights alone to level the classes.
        offsets -= np.average(left_out, 1, labeled.weights)[:, None]
        left_out = left_out + offsets[0]
    elif not partition.is_tilted and counts.max() <= constants.EVEN_LABELS * counts.min():
        logits = temperature * committee.average(unlabeled)
        offsets += _toward_unlabeled_shares(logits, len(labeled) / len(counts)) / temperature

    biases = np.zeros((len(counts), 1), dtype=np.float32)
    if partition.class_prior is not None:
        logits = temperature * committee.average(unlabeled + offsets)
        biases += shift_to_shares(logits, partition.class_prior)
    elif partition.is_tilted:
        shares = np.bincount(labeled.classes) / len(labeled)
        biases += shift_to_shares(temperature * left_out, shares)
    return ScoreCalibration(offsets, temperature, biases)


def _temperature(committee: Committee) -> float:
    """The most probable factor on the scores, from a log-normal prior and the left-out labels.

    This is temperature scaling (Guo et al., ICML 2017), with a prior because the labels are few.
    """
    labeled = committee.labeled
    for_labels, for_classes, for_error = constants.TEMPERATURE_POWERS
    usual = constants.USUAL_TEMPERATURE * (len(labeled) / 30) ** for_labels
    usual *= (labeled.n_classes / 2) ** for_classes
    usual *= (committee.error + constants.MOST_LUCK) ** for_error

    log_ratios = np.linspace(-1.5, 1.5, 31)
    candidates = usual * np.exp(log_ratios)
    log_shares = log_softmax(candidates[:, None, None] * committee.left_out, axis=2)
    log_likelihood = log_shares[:, np.arange(len(labeled)), labeled.classes] @ labeled.weights
    log_prior = -((log_ratios / constants.TEMPERATURE_DEVIATION) ** 2) / 2
    return float(candidates[np.argmax(log_likelihood + log_prior)])


def _toward_unlabeled_shares(logits: Singles, labels_per_class: float) -> Floats:
    """What to add to the `logits` if the labels were chosen evenly by class.

    Such labels say little of the classes' shares, so those are estimated from the unlabeled rows by
    expectation maximization (Saerens et al., Neural Computation 2002), and pulled toward even ones.
    """
    trust = constants.TRUST_IN_EVEN_SHARES / (constants.TRUST_IN_EVEN_SHARES + labels_per_class)
    shift = np.zeros((len(logits), 1), dtype=np.float32)
    for _ in range(20):
        shares = probabilities(logits + shift).mean(axis=1, keepdims=True)
        shift = np.log(trust + (1 - trust) * len(logits) * shares)
    return np.asarray(shift)


def shift_to_shares(logits: Singles | Floats, shares: Floats) -> Floats:
    """What to add to the `logits`, for the probabilities to average to the `shares`."""
    shift = np.zeros((len(shares), 1))
    for _ in range(50):
        found = probabilities(logits + shift).mean(axis=1)
        shift[:, 0] += np.log((shares + 1e-12) / (found + 1e-12))
    return shift
