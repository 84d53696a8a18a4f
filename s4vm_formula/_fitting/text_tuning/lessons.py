"""How much is tuned: the steps of a lesson, and the labels that it takes to begin."""

from collections.abc import Sequence

import numpy as np

from ..._base.arrays import Ints
from ..._method import constants


def share_of_tuning(n_texts: int, n_classes: int) -> float:
    """From 0 to 1, a factor on a tuned model's weight. It rises in small steps with the labels."""
    in_all = np.interp(n_texts, constants.TUNING_LABELS, [0, 1])
    for_each = np.interp(n_texts / n_classes, constants.TUNING_LABELS_PER_CLASS, [0, 1])
    return float(min(in_all, for_each))


def plan_batches(texts: Sequence[str], random: np.random.Generator) -> list[Ints]:
    """The texts of each step. With many labels the batches grow, and then the rounds get fewer.

    A batch is padded to its longest text, so its texts are of about one length.
    """
    wanted = constants.TUNING_ROUNDS * len(texts) / constants.MOST_TUNING_STEPS
    n_batches = max(round(len(texts) / np.clip(wanted, *constants.TUNING_BATCH_SIZES)), 1)
    lengths = np.log([min(len(text), constants.TUNING_CHARACTERS) for text in texts])
    batches: list[Ints] = []
    for _ in range(constants.TUNING_ROUNDS):
        by_length = np.argsort(lengths + random.normal(0, constants.TUNING_BLUR, len(texts)))
        parts = np.array_split(by_length, n_batches)
        batches += [parts[i] for i in random.permutation(n_batches)]
    return batches[: constants.MOST_TUNING_STEPS]
