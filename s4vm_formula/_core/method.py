"""The five steps of a safe semi-supervised classifier. docs/method.md explains them.

1. Fit the baseline: a plain SVM on the labeled rows (`baseline.py`).
2. Find separators: plausible labelings of the unlabeled rows.
3. Choose the labels that gain on the baseline's under all of them.
4. Check that gain by exact counts.
5. Fit something that gives new rows such labels too (`new_rows.py`).

There are two ways through steps 2 to 4: `by_committee.py`, the default, and `published.py`.
Within the steps, a class is a position in the partition's `class_codes`.
"""

from dataclasses import replace

import numpy as np

from .arrays import Ints, class_type
from .blocks import blocks
from .by_committee import improve_by_committee
from .new_rows import (
    baseline_for_new_rows,
    committee_for_new_rows,
    follow_the_planes,
    svm_for_new_rows,
)
from .options import Options
from .outcome import Outcome, Safety
from .partition import RowPartition
from .published import improve_as_published
from .scaled_rows import ScaledRows
from .svm.machine import Svm
from .workers import Workers


def improve_safely(
    x: ScaledRows, partition: RowPartition, baseline: Svm, options: Options, workers: Workers
) -> Outcome:
    """Steps 2 to 5."""
    improve = improve_by_committee if options.uses_committee else improve_as_published
    improvement = improve(x, partition, baseline, options, workers)

    is_by_svm = improvement.surrogate is None or improvement.surrogate.margin is None
    has_changes = (improvement.labels != improvement.gain.baseline).any()
    if has_changes and is_by_svm and options.uses_committee and options.predictor == "auto":
        improvement = follow_the_planes(x, partition, baseline, improvement, options, workers)

    gain, labels, surrogate = improvement.gain, improvement.labels, improvement.surrogate
    if (labels == gain.baseline).all():
        predictor = baseline_for_new_rows(baseline, surrogate, improvement.reason)
    else:
        for_new_rows = svm_for_new_rows if is_by_svm else committee_for_new_rows
        predictor = for_new_rows(x, partition, baseline, improvement, options, workers)

    is_changed = labels != gain.baseline
    certainty = improvement.certainty
    codes = baseline.labels.astype(class_type(baseline.labels.max() + 1))
    return Outcome(
        baseline_transduction=codes[gain.baseline],
        transduction=codes[labels],
        svm=predictor.svm,
        safety=Safety(
            int(is_changed.sum()), gain.worst_case(labels), predictor.fell_back, predictor.reason
        ),
        separators=replace(improvement.found, labels=_as_codes(improvement.found.labels, codes)),
        certainty=None if certainty is None else np.where(is_changed, certainty[1], certainty[0]),
        surrogate=predictor.surrogate,
        uncovered=improvement.uncovered,
    )


def _as_codes(separators: Ints, codes: Ints) -> Ints:
    """In place if the codes fit, since with many rows this is the largest array."""
    coded = separators.astype(codes.dtype, copy=False)
    for block in blocks(*coded.shape):
        coded[block] = codes[coded[block]]
    return coded
