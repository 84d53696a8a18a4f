"""Each class's true share, from the inferred labels of all rows and the true ones of a sample.

How many rows have each label is known, so only the model's errors are left to estimate. This is
post-stratification: the fewer errors there are, the narrower the intervals.
"""

import math
from dataclasses import replace

import numpy as np
from scipy import special

from .._base.arrays import Flags, Floats, Ints
from .intervals import RISK, Interval, Sample, joint_distance


def class_rates(sample: Sample, true: Ints, otherwise: Floats) -> Floats:
    """(n_labels, n_classes) How the answers under each label divide among the classes.

    A label without an answer gets its row of `otherwise`.
    """
    counts, is_answered = np.zeros_like(otherwise), ~sample.is_blank
    np.add.at(counts, (sample.labels[is_answered], true[is_answered]), 1)
    n_answers = counts.sum(axis=1, keepdims=True)
    return np.where(n_answers > 0, counts / np.maximum(n_answers, 1), otherwise)


def class_shares(sample: Sample, true: Ints, usual_rates: Floats) -> list[Interval]:
    """The estimates add up to 1. Only they use `usual_rates`, for a label without an answer."""
    estimates = sample.sizes @ class_rates(sample, true, usual_rates) / sample.sizes.sum()
    shares = []
    for code, estimate in enumerate(estimates.tolist()):
        low = 1 - _upper_end(sample, code, true != code)
        high = _upper_end(sample, code, true == code)
        shares.append(Interval(estimate, min(low, estimate), max(high, estimate)).clipped(0, 1))
    return shares


def _upper_end(sample: Sample, code: int, is_hit: Flags) -> float:
    """Of the share of hits, counted apart among the rows with the label `code` and the others."""
    is_hit = is_hit | sample.is_blank
    filled = replace(sample, is_blank=np.zeros_like(is_hit))
    has_label = np.arange(len(sample.sizes)) == code
    n_hits, distances, n_sampled = 0.0, [], []
    for in_part in has_label, ~has_label:
        is_inside = in_part[sample.labels]
        part = filled.within(sample.sizes * in_part, is_inside)
        # All rows of a label for which no sampled row stands may be hits.
        n_hits += part.sizes[part.is_unchecked].sum()
        if is_inside.any():
            part = replace(part, sizes=part.sizes * ~part.is_unchecked)
            estimate, _, high = part.share(is_hit[is_inside])
            n_hits += part.sizes.sum() * estimate
            distances.append(part.sizes.sum() * (high - estimate) * _finite_correction(part))
            n_sampled.append(len(part.labels))
    share = float(n_hits / sample.sizes.sum())
    distance = joint_distance(np.array(distances), np.array(n_sampled)) / int(sample.sizes.sum())
    if len(distances) == 2 and not sample.by_class:
        distance = min(distance, _distance_without_labels(sample, share))
    return share + distance


def _distance_without_labels(sample: Sample, share: float) -> float:
    """From a simple sample's share to Clopper and Pearson's upper end.

    Counting in parts adds no variance. But each part's interval allows for one more hit, which
    would make their sum wider than this where the labels tell nothing.
    """
    n = len(sample.labels)
    high = special.betaincinv(n * share + 1, n * (1 - share), 1 - RISK / 2) if share < 1 else share
    return float(high - share) * _finite_correction(sample)


def _finite_correction(sample: Sample) -> float:
    """The sampled rows are known, so an interval narrows as they become a large part of all."""
    return math.sqrt(1 - 1 / sample.weights[sample.sizes > 0].max())
