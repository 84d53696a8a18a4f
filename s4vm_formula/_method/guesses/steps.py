"""The five steps of `../steps.py`, with guesses as the baseline in place of the plain SVM.

1. The baseline is the first source's guess. A row that has none gets the panel's best class.
2. The separators are the panel's labels under plausible weights of its opinions.
3. A guess changes if another class leads it clearly,
4. and only as many change as gain under every separator.
5. The surrogate of the panel that gave those labels answers for new rows, with or without guesses.
"""

from dataclasses import replace

import numpy as np

from ..._base.arrays import NO_ROWS, Ints
from ..._base.options import Options
from ..._base.workers import Workers
from .. import reasons
from ..baseline import choose_kernel
from ..committee.consensus import weights_by_name
from ..outcome import Improvement, Labelings, NewRows, Outcome
from ..partition import RowPartition
from ..predictors.by_committee import OUT_OF_REACH
from ..safe.guard import guard
from ..scaled_rows import ScaledRows
from ..steps import outcome_of
from .given import Guesses
from .guard import least_lead
from .imitation import imitate_panel
from .panel import Panel, fit_panel


def improve_guesses(
    x: ScaledRows, partition: RowPartition, guesses: Guesses, options: Options, workers: Workers
) -> Outcome:
    kernel = choose_kernel(x, partition.sample_rows, options, workers)
    panel = fit_panel(x, partition, guesses, kernel, options, workers)
    keeper, judge = imitate_panel(panel, kernel, partition.unlabeled, workers)

    risk_aversion = options.risk_aversion if guesses.n_sources else 1
    margin = least_lead(panel, risk_aversion)
    verdicts, gain, labels, least = guard(judge, margin, risk_aversion, options.is_balanced)

    changer = replace(keeper, margin=least)
    improvement = Improvement(
        gain,
        labels,
        _record(panel, verdicts.separators[:, : options.n_separators], partition, options),
        reasons.GUESSES_UNTESTED if margin == OUT_OF_REACH else reasons.GUESSES_STAND,
        imitate=lambda: changer,
        fallback=keeper,
        certainty=verdicts.certainty,
        uncovered=panel.committee.uncovered if panel.committee else NO_ROWS,
    )
    if not len(labels):
        new_rows = NewRows(changer, False, reasons.ALL_LABELED)
    elif (labels != gain.baseline).any():
        new_rows = NewRows(changer, False, reasons.GUESSES_IMPROVED)
    else:
        new_rows = NewRows(keeper, True, improvement.reason)
    return outcome_of(improvement, new_rows, guesses.class_codes)


def _record(panel: Panel, separators: Ints, partition: RowPartition, options: Options) -> Labelings:
    """The separators are equally plausible, and come from no search with an objective."""
    n_separators = separators.shape[1]
    return Labelings(
        separators,
        np.full(n_separators, np.nan),
        np.full(n_separators, 1 / n_separators),
        partition.n_searched(options),
        weights_by_name(panel.committee.weights) if panel.committee else None,
    )
