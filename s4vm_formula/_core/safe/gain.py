"""The gain J of a labeling over the baseline's.

Against one separator, J = earn - lambda * lose. A changed label earns if the separator has the
new label, and loses if it has the baseline's. Both are linear in one-hot labels, so Theorem 1
holds for any number of classes. `separators` is always rows by separators.
"""

import numpy as np

from ..arrays import Floats, Ints


def worst_case_gain(labels: Ints, baseline: Ints, separators: Ints, risk_aversion: float) -> float:
    """The least J over the separators, from exact counts."""
    changed = labels != baseline
    earn = (separators[changed] == labels[changed, None]).sum(axis=0)
    lose = (separators[changed] == baseline[changed, None]).sum(axis=0)
    return float((earn - risk_aversion * lose).min())


def weighted_labels(
    baseline: Ints, separators: Ints, risk_aversion: float, weights: Floats
) -> Ints:
    """Eq. 7 with known alpha: each row takes the label with the greatest expected J."""
    labels, best = baseline.copy(), np.full(len(baseline), 1e-12 * weights.sum())
    for label in np.unique(separators):
        gain = (
            change_gains(np.full_like(baseline, label), baseline, separators, risk_aversion)
            @ weights
        )
        better = (gain > best) & (baseline != label)
        labels[better], best[better] = label, gain[better]
    return labels


def change_gains(new: Ints, old: Ints, separators: Ints, risk_aversion: float) -> Floats:
    """What each change of label adds to J, against each separator."""
    earn, lose = separators == new[:, None], separators == old[:, None]
    return np.asarray(earn - float(risk_aversion) * lose)
