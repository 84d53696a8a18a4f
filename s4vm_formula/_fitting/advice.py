"""Advice on labels. It learns the kernel afresh, so it needs the rows and nothing of the fit."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from .._core.arrays import NO_ROWS, Floats, Ints, Singles, spaced
from .._core.committee.advice import most_informative
from .._core.committee.mixture import Mixture, learn_mixture
from .._core.messages import require
from .._core.options import Options, is_count
from .._core.roles import MOST_ANCHORS, Roles
from .._core.svm.geometry import Geometry
from .._core.workers import start_workers
from .rows.dataset import Dataset

MOST_ASKED = 1000
_POOL = 2000  # unlabeled rows to choose among


def rows_to_label(
    dataset: Dataset, options: Options, n: int, exclude: Ints = NO_ROWS, first: Ints = NO_ROWS
) -> tuple[Ints, Floats]:
    """Rows of the dataset, best first, and their scores. The batch opens with the `first` rows."""
    require(is_count(n, 1) and n <= MOST_ASKED, "n", f"a whole number from 1 to {MOST_ASKED}", n)
    x, roles = _read(dataset, options, "next_labels")
    if not len(roles.searched):
        raise ValueError("`next_labels` chooses among the unlabeled rows, but there are none.")
    first = first[~np.isin(first, exclude)][:n]
    allowed = np.flatnonzero(~np.isin(roles.unlabeled, np.r_[exclude, first, x.wild]))
    pool = np.r_[np.searchsorted(roles.unlabeled, first), allowed[spaced(len(allowed), _POOL)]]
    if not len(pool):
        raise ValueError("`exclude` leaves no unlabeled row to ask about.")
    with start_workers(1, progress=False):
        learned = _learn(x, replace(roles, searched=pool), options)
        picks, scores = most_informative(learned, n, options.is_balanced, len(first))
    return roles.unlabeled[pool[picks]], scores


def certainty_of(dataset: Dataset, options: Options, transduction: Ints) -> Singles:
    """The probability of each unlabeled row's label, for a fit that has no `certainty`."""
    x, roles = _read(dataset, options, "label_table")
    own = np.argsort(roles.labels)[np.searchsorted(np.sort(roles.labels), transduction)]
    certainty = np.empty(len(own), dtype=np.float32)
    with start_workers(1, progress=False):
        for part in np.array_split(np.arange(len(own)), -(-len(own) // _POOL)):
            scores = _learn(x, replace(roles, searched=part), options).scores[-len(part) :]
            certainty[part] = softmax(4 * scores, axis=1)[np.arange(len(part)), own[part]]
    return certainty


def labels_to_check(dataset: Dataset, options: Options, n: int) -> tuple[Ints, Ints, Floats]:
    """Rows of the dataset, most doubtful first, the class that others suggest, and their scores."""
    require(is_count(n, 1), "n", "a whole number of at least 1", n)
    x, roles = _read(dataset, options, "suspect_labels")
    scores = np.zeros((len(roles.known), len(roles.labels)))
    by_class, n_parts = np.argsort(roles.known, kind="stable"), -(-len(scores) // MOST_ANCHORS)
    with start_workers(1, progress=False):
        for part in (by_class[first::n_parts] for first in range(n_parts)):
            found = _learn(x, replace(roles, anchors=part), options).left_out_scores
            scores[part, : found.shape[1]] = found
    is_given = np.eye(len(roles.labels), dtype=bool)[roles.known]
    doubt = np.where(is_given, -np.inf, scores).max(axis=1) - scores[is_given]
    ranked = np.argsort(-doubt, kind="stable")[:n]
    return roles.labeled[ranked], roles.labels[scores.argmax(axis=1)[ranked]], doubt[ranked]


def _read(dataset: Dataset, options: Options, asked: str) -> tuple[Geometry, Roles]:
    if not options.classifies:
        raise ValueError(f"`{asked}` needs classes, and {options.type} has none.")
    x = dataset.scaled(options.scale)[1]
    # One model always gives one answer, even if it was fitted without a seed.
    options = replace(options, search_kernel="learned", search_rows=_POOL, random_state=0)
    return x, Roles.read(dataset.y, dataset.weights, x.wild, dataset.level_names, options)


def _learn(x: Geometry, roles: Roles, options: Options) -> Mixture:
    known = roles.known[roles.anchors]
    return learn_mixture(
        x[roles.in_search], known, roles.anchor_weights, options.kernel == "linear"
    )
