"""scikit-learn's `y`, in which a marker such as -1 stands for an unlabeled row."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, column_or_1d

from .._core.arrays import Flags, Floats
from .._tables.input.columns import Column, level_name
from .._tables.input.containers import without_mask
from .._tables.input.misreads.labels import warn_of_non_answers, warn_of_unused_marker
from .._tables.input.misreads.spellings import warn_of_twins


def read_labels(y: Any, marker: Any) -> tuple[Flags, Any]:
    """Which rows are labeled, and their labels."""
    if y is None:
        raise ValueError("S4VMClassifier requires y to be passed, but the target y is None.")
    y = without_mask(y.astype(object) if np.ma.isMaskedArray(y) else y)  # integers stay so
    y = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    y = column_or_1d(y, warn=True)
    labeled = ~pd.isna(y)
    labeled[labeled] = [not _means_unlabeled(label, marker) for label in y[labeled].tolist()]
    return labeled, pd.Series(y[labeled]).infer_objects().to_numpy()


def read_classes(y: Any, marker: Any) -> tuple[Any, Floats]:
    """The sorted classes, and each row's position among them, or NaN."""
    labeled, labels = read_labels(y, marker)
    assert_all_finite(labels, input_name="y")
    check_classification_targets(labels)
    classes, known = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        found = "one class" if len(classes) else "no labeled row"
        raise ValueError(
            f"`y` must have labeled rows of two classes or more, but has {found} "
            f"(with unlabeled_label={marker!r}); label a few rows of each."
        )
    codes = np.full(len(labeled), np.nan)
    codes[labeled] = known
    _warn_of_doubts(y, marker, classes, codes)
    return classes, codes


def _warn_of_doubts(y: Any, marker: Any, classes: Any, codes: Floats) -> None:
    """Of `s4vm`'s warnings on labels, those that are about rows meant to be unlabeled or alike."""
    labels = classes.tolist()
    if any(isinstance(label, str) for label in labels):
        is_declared = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
        column = Column(codes, "factor" if is_declared else "text", tuple(labels))
        warn_of_non_answers(column, "y")
        warn_of_twins(column, "y")
    # The default is no sign that any row is unlabeled, and blanks are unlabeled anyway.
    if pd.isna(marker) or marker in (-1, ""):
        return
    if read_labels(y, None)[0].sum() == np.sum(~np.isnan(codes)):
        warn_of_unused_marker(level_name(marker), labels, "y")


def _means_unlabeled(label: Any, marker: Any) -> bool:
    """Among text labels, NumPy and CSV files turn the marker into text."""
    if isinstance(label, str):
        return not label.strip() or (marker is not None and label == str(marker))
    return marker is not pd.NA and bool(label == marker)
