"""The five steps of a safe semi-supervised classifier. docs/method.md explains them.

1. Fit the baseline, whose labels are protected: a plain SVM on the labeled rows (`baseline.py`).
2. Find separators: plausible labelings of the unlabeled rows.
3. Choose the labels that gain on the baseline's under all of them.
4. Check that gain by exact counts.
5. Fit something that gives new rows such labels too (`new_rows.py`).

There are two ways through steps 2 to 4: `by_committee.py`, the default, and `published.py`.
Where rows come with guesses, those are the baseline: see `guesses/steps.py`.
Within the steps, a class is a position in the partition's `class_codes`.
"""

from dataclasses import replace

import numpy as np

from .._base.arrays import Ints, class_type
from .._base.blocks import blocks
from .._base.options import Options
from .._base.workers import Workers
from .by_committee import improve_by_committee
from .new_rows import PredictorCheck
from .outcome import Improvement, NewRows, Outcome, Safety
from .partition import RowPartition
from .predictors.interface import Baseline
from .published import improve_as_published
from .scaled_rows import ScaledRows


def improve_safely(
    x: ScaledRows, partition: RowPartition, baseline: Baseline, options: Options, workers: Workers
) -> Outcome:
    """Steps 2 to 5."""
    improve = improve_by_committee if options.uses_committee else improve_as_published
    improvement = improve(x, partition, baseline, options, workers)
    new_rows = PredictorCheck(x, partition, baseline, options, workers).for_new_rows(improvement)
    return outcome_of(improvement, new_rows, baseline.class_codes)


def outcome_of(improvement: Improvement, new_rows: NewRows, class_codes: Ints) -> Outcome:
    gain, labels = improvement.gain, improvement.labels
    is_changed = labels != gain.baseline
    worst_case = gain.worst_case(labels) if is_changed.any() else 0.0
    certainty = improvement.certainty
    codes = class_codes.astype(class_type(class_codes.max() + 1))
    return Outcome(
        baseline_transduction=codes[gain.baseline],
        transduction=codes[labels],
        predictor=new_rows.predictor,
        safety=Safety(int(is_changed.sum()), worst_case, new_rows.fell_back, new_rows.reason),
        separators=replace(improvement.found, labels=_as_codes(improvement.found.labels, codes)),
        certainty=None if certainty is None else np.where(is_changed, certainty[1], certainty[0]),
        uncovered=improvement.uncovered,
    )


def _as_codes(separators: Ints, codes: Ints) -> Ints:
    """In place if the codes fit, since with many rows this is the largest array."""
    coded = separators.astype(codes.dtype, copy=False)
    for block in blocks(*coded.shape):
        coded[block] = codes[coded[block]]
    return coded
