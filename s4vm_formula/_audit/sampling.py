"""Drawing the rows of an audit, and telling from the rows alone how they were drawn.

`labels` is the inferred class code of each row, and `places` are positions among those rows.
"""

import zlib
from typing import NamedTuple

import numpy as np
import scipy  # it loads `stats`, which is slow, at first use
from scipy import special

from .._base.arrays import NO_ROWS, Floats, Ints, Singles
from .._base.messages import require
from .._base.options import is_count

# The level of each test of a sample. Any of four may call a random sample not random.
_FALSE_ALARM = 0.001
# A draw by class may have been this many times as large as the part of it that was answered.
_DRAWN_PER_ANSWER = (1, 1.05, 1.15, 1.3, 1.6, 2, 4)


class Draw(NamedTuple):
    """What a caller who drew the sample at random knows of it.

    Attributes:
        by_class: Whether any of it was drawn by class. With None, its rows must tell.
        unaskable: The places of all rows that the draw would have passed over, as they had been
            asked before. Those that it did hit are blanks of the sample.
    """

    by_class: bool | None = None
    unaskable: Ints = NO_ROWS


def draw_audit(labels: Ints, n: int, seed: int | None, by_class: bool = False) -> Ints:
    """The places of `n` rows. With one seed, a larger draw holds the smaller."""
    require(is_count(n, 1), "n", "a whole number of at least 1", n)
    require(isinstance(by_class, bool | np.bool_), "by_class", "a truth value", by_class)
    if not len(labels):
        raise ValueError("`audit_rows` chooses among the unlabeled rows, but there are none.")
    random = np.random.default_rng(seed)
    shuffled = random.permutation(len(labels))
    if not by_class:
        return shuffled[:n]
    counts = _even_counts(np.bincount(labels), n)
    in_turn = labels[shuffled]
    drawn = [shuffled[in_turn == label][:count] for label, count in enumerate(counts)]
    return random.permutation(np.concatenate(drawn))  # or the order would give the labels away


def is_drawn_by_class(sizes: Ints, counts: Ints) -> bool:
    """Whether a sample with `counts` of the `sizes` rows of each label must be weighted by label.

    Weights are valid for any sample, but waste much of a simple random one if labels are many. So
    they are used if a draw by class explains the counts better, or a simple one cannot.
    """
    n = int(counts.sum())
    sizes, counts = sizes[sizes > 0], counts[sizes > 0]
    deviance = 2 * special.rel_entr(counts, n * sizes / sizes.sum()).sum()
    if deviance <= 1:  # weights would move no figure by as much as its standard error
        return False
    if special.chdtrc(len(sizes) - 1, deviance) < _FALSE_ALARM:
        return True
    draws = (_even_counts(sizes, round(n * factor)) for factor in _DRAWN_PER_ANSWER)
    return max(_log_chance(counts, drawn) for drawn in draws) > _log_chance(counts, sizes)


def sign_of_choice(labels: Ints, certainty: Singles, places: Ints, asked: Ints) -> str | None:
    """What shows that the rows were not drawn at random, in words; None if nothing does.

    Among the rows of its label, a random row has a uniform rank of certainty and of position. Both
    get a Kolmogorov-Smirnov test. The rows of `next_labels` can pass those, as they are spread out
    on purpose, so they are looked for directly: `asked` has the places of its first rows.
    """
    if _chance_of_overlap(labels, places, asked) < _FALSE_ALARM:
        return "they are those of `next_labels`"
    places = np.sort(places).astype(np.int64)
    random = np.random.default_rng(zlib.crc32(places.tobytes()))  # one sample, one verdict
    ranks = _ranks_within_labels(certainty, labels, places, random)
    if min(scipy.stats.kstest(ranks, "uniform").pvalue, _chance_of_shift(ranks)) < _FALSE_ALARM:
        way = "surer" if ranks.mean() > 0.5 else "less sure"
        return f"the model is {way} of them than of the other rows"
    ranks = _ranks_within_labels(np.arange(len(labels)), labels, places, random)
    if scipy.stats.kstest(ranks, "uniform").pvalue < _FALSE_ALARM:
        return "they crowd in one part of the table"
    return None


def _chance_of_overlap(labels: Ints, places: Ints, asked: Ints) -> float:
    """At most the chance that a random sample with these labels holds so many `asked` rows."""
    if not len(asked):
        return 1.0
    sizes = np.bincount(labels)
    rates = np.bincount(labels[places], minlength=len(sizes))[labels[asked]] / sizes[labels[asked]]
    return float(scipy.stats.binom.sf(np.isin(asked, places).sum() - 1, len(asked), rates.mean()))


def _chance_of_shift(ranks: Floats) -> float:
    """Of so large a mean of the normal scores. It sees the tails, where the other test is weak."""
    return float(2 * special.ndtr(-abs(special.ndtri(ranks).sum()) / np.sqrt(len(ranks))))


def _even_counts(sizes: Ints, n: int) -> Ints:
    """How many of `n` rows each label gets if they take turns, largest first, while they last."""
    available = np.minimum(sizes, min(n, int(sizes.sum())))
    labels = np.repeat(np.arange(len(sizes)), available)
    turns = np.arange(len(labels)) - (np.cumsum(available) - available)[labels]
    return np.bincount(labels[np.lexsort((-sizes[labels], turns))[:n]], minlength=len(sizes))


def _log_chance(counts: Ints, sizes: Ints) -> float:
    """Of finding `counts` in a simple random sample from `sizes` rows of each label."""
    if (counts > sizes).any():
        return -np.inf
    return float(scipy.stats.multivariate_hypergeom.logpmf(counts, sizes, counts.sum()))


def _ranks_within_labels(
    values: Singles | Ints, labels: Ints, places: Ints, random: np.random.Generator
) -> Floats:
    """For each place, the share of its label's rows with a lower value. Ties break at random."""
    ranks = np.empty(len(places))
    for label in np.unique(labels[places]):
        ordered, is_inside = np.sort(values[labels == label]), labels[places] == label
        first = np.searchsorted(ordered, values[places[is_inside]], "left")
        last = np.searchsorted(ordered, values[places[is_inside]], "right")
        ranks[is_inside] = random.uniform(first, last) / len(ordered)
    return ranks
