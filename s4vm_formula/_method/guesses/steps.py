"""The five steps of `../steps.py`, with guesses as the baseline in place of the plain SVM.

1. The baseline is the first source's guess. A row that has none gets the panel's best class.
2. The separators are the panel's labels under plausible weights of its opinions.
3. A guess changes if another class leads it clearly,
4. and only as many change as gain under every separator.
5. A surrogate of the panel gives new rows such labels, with or without guesses.
"""

from dataclasses import replace

import numpy as np

from ..._base.arrays import NO_ROWS, Ints
from ..._base.options import Options
from ..._base.workers import Workers
from .. import reasons
from ..baseline import choose_kernel
from ..by_committee import weights_by_name
from ..new_rows import checked_places, plain_gain
from ..outcome import Improvement, Labelings, NewRows, Outcome
from ..partition import RowPartition
from ..predictors.by_committee import OUT_OF_REACH
from ..predictors.by_guesses import GuessPredictor
from ..safe.gain import Gain
from ..safe.guard import guarded_labels
from ..scaled_rows import ScaledRows
from ..steps import outcome_of
from .given import Guesses
from .guard import judge_unlabeled, least_lead
from .imitation import fit_predictor, giving_labels
from .panel import Panel, fit_panel


def improve_guesses(
    x: ScaledRows, partition: RowPartition, guesses: Guesses, options: Options, workers: Workers
) -> Outcome:
    kernel = choose_kernel(x, partition.sample_rows, options, workers)
    panel = fit_panel(x, partition, guesses, kernel, options, workers)
    verdicts = judge_unlabeled(panel, partition, workers)

    risk_aversion = options.risk_aversion if guesses.n_sources else 1
    gain = Gain(verdicts.baseline, verdicts.separators, risk_aversion, options.is_balanced)
    margin = least_lead(panel, risk_aversion)
    labels = gain.baseline
    if (verdicts.lead > margin).any():
        labels = guarded_labels(gain, verdicts.best, verdicts.lead, margin)

    keeper = fit_predictor(panel, kernel)
    # New rows need the lead that the guard asked of these rows in the end.
    least = float(verdicts.lead[labels == gain.baseline].max(initial=margin))
    improvement = Improvement(
        gain,
        labels,
        _record(panel, verdicts.separators[:, : options.n_separators], partition, options),
        reasons.GUESSES_UNTESTED if margin == OUT_OF_REACH else reasons.GUESSES_STAND,
        imitate=lambda: replace(keeper, margin=least),
        fallback=keeper,
        certainty=verdicts.certainty,
        uncovered=panel.committee.uncovered if panel.committee else NO_ROWS,
    )
    new_rows = _for_new_rows(improvement, panel, partition, workers)
    return outcome_of(improvement, new_rows, guesses.class_codes)


def _for_new_rows(
    improvement: Improvement, panel: Panel, partition: RowPartition, workers: Workers
) -> NewRows:
    """The predictor that changes guesses as the fit did, if it passes the check."""
    changer, keeper, gain = improvement.imitate(), improvement.fallback, improvement.gain
    assert isinstance(changer, GuessPredictor)
    assert isinstance(keeper, GuessPredictor)
    if not len(partition.unlabeled):
        return NewRows(changer, False, reasons.ALL_LABELED)
    places = checked_places(panel.sample.block.x, partition)
    rows, reason = partition.unlabeled[places], improvement.reason
    if (improvement.labels != gain.baseline).any():
        changer, classes = giving_labels(changer, panel, rows, improvement.labels[places], workers)
        if plain_gain(gain, places).worst_case(classes) > 0:
            return NewRows(changer, False, reasons.GUESSES_IMPROVED)
        reason = reasons.GUESSES_NOT_REPRODUCED
    keeper, _ = giving_labels(keeper, panel, rows, gain.baseline[places], workers)
    return NewRows(keeper, True, reason)


def _record(panel: Panel, separators: Ints, partition: RowPartition, options: Options) -> Labelings:
    """The separators are equally plausible, and come from no search with an objective."""
    n_separators = separators.shape[1]
    return Labelings(
        separators,
        np.full(n_separators, np.nan),
        np.full(n_separators, 1 / n_separators),
        partition.n_searched(options),
        weights_by_name(panel.committee) if panel.committee else None,
    )
