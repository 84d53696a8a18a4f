"""Hide labels again and again, and score the SVM and the S4VM on them. R calls this too."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..._base.arrays import Ints
from ..._base.messages import require
from ..._base.options import Options, is_count
from ..._fitting.folds import each_class_first, rows_outside, with_feasible_nu
from ..._fitting.grouped_copies import with_copies_grouped
from ..._fitting.parallel import jobs_per_task, run_tasks
from ..._fitting.pipeline import fit_part
from ..._fitting.rows.dataset import Dataset
from ..._fitting.scoring.scores import percent
from ..._fitting.text_tuning.for_fits import retuned

_LABELS_PER_CLASS = (4, 10, 25)


@dataclass(frozen=True, eq=False)
class _Draw:
    """One fit of an evaluation."""

    dataset: Dataset
    options: Options
    number: int
    n_labeled: int
    order: Ints  # the labeled rows; the first `n_labeled` keep their labels


def score_draws(
    dataset: Dataset,
    options: Options,
    n_labeled: int | Iterable[int] | None = None,
    repeats: int = 30,
) -> pd.DataFrame:
    """A row for each size and draw, with the percent scores of the plain SVM and the S4VM.

    `options.type` must be set. Within a draw, each larger set of labels holds the smaller.
    """
    if not options.classifies:
        raise ValueError(
            f"`evaluate` needs a classification, as {options.type} does not learn from unlabeled "
            'rows. If the response holds classes, pass type="C-classification".'
        )
    require(is_count(repeats, 2), "repeats", "a whole number of at least 2", repeats)
    sizes, dataset = _checked_sizes(n_labeled, dataset), with_copies_grouped(dataset)
    random = np.random.default_rng(options.random_state)
    inner = replace(options, n_jobs=jobs_per_task(repeats, options.n_jobs))
    draws = []
    for number in range(repeats):
        order = _group_by_group(dataset, each_class_first(dataset, random))
        if not len(_scored(dataset, order[: sizes[-1]])):
            raise ValueError(
                f"{sizes[-1]} labels leave no row to score but their copies and the rows of their "
                "`groups`: lower `n_labeled`."
            )
        seeded = replace(inner, random_state=int(random.integers(2**32)))
        draws += [_Draw(dataset, seeded, number, size, order) for size in sizes]
    scores = run_tasks(_score, draws, options.n_jobs, options.progress, "Evaluating")
    return pd.DataFrame(scores).sort_values(["n_labeled", "draw"], ignore_index=True)


def _checked_sizes(n_labeled: int | Iterable[int] | None, dataset: Dataset) -> list[int]:
    n_known, n_classes = len(dataset.labeled), len(np.unique(dataset.y[dataset.labeled]))
    if n_known <= n_classes:
        raise ValueError("`evaluate` needs a class with two labeled rows, to hide one of them.")
    if n_labeled is None:
        most = max(n_known * 2 // 3, n_classes)
        return sorted({min(n_classes * each, most) for each in _LABELS_PER_CLASS})
    sizes = list(n_labeled) if isinstance(n_labeled, Iterable) else [n_labeled]
    require(
        sizes and all(is_count(size, n_classes) and size < n_known for size in sizes),
        "n_labeled",
        f"whole numbers from {n_classes} (one for each class) to {n_known - 1} "
        "(all but one of the labeled rows)",
        n_labeled,
    )
    return sorted(set(map(int, sizes)))


def _group_by_group(dataset: Dataset, order: Ints) -> Ints:
    """Still one row of each class first, but then the rest of one group before the next."""
    if dataset.groups is None:
        return order
    n_classes = len(np.unique(dataset.y[order]))
    turns = pd.factorize(dataset.groups[order])[0]
    turns[:n_classes] = -1
    return order[np.argsort(turns, kind="stable")]


def _scored(dataset: Dataset, kept: Ints) -> Ints:
    """The hidden labels, but for those in a group that kept one."""
    rows = rows_outside(dataset, kept)
    return rows[~np.isnan(dataset.y[rows])]


def _score(draw: _Draw) -> dict[str, float]:
    y = draw.dataset.y.copy()
    y[draw.order[draw.n_labeled :]] = np.nan
    (few,) = retuned(replace(draw.dataset, y=y), draw.options)
    fit = fit_part(few, with_feasible_nu(few, draw.options, draw.dataset))
    scored = _scored(draw.dataset, draw.order[: draw.n_labeled])
    truth, places = draw.dataset.y[scored], np.searchsorted(few.unlabeled, scored)
    return {
        "n_labeled": draw.n_labeled,
        "draw": draw.number,
        "svm": percent(draw.options.measure, truth, fit.baseline.transduction[places]),
        "s4vm": percent(draw.options.measure, truth, fit.transduction[places]),
    }
