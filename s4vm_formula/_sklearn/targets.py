"""scikit-learn's `y`, in which a marker such as -1 stands for an unlabeled row."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, column_or_1d

from .._base.arrays import Flags, Floats
from .._tables.input.columns import Column, level_name
from .._tables.input.containers import without_mask
from .._tables.input.misreads.labels import warn_of_unused_marker
from .._tables.input.sources import check_not_among
from .._tables.input.table import as_table, check_same_order
from .._tables.response.cells import respelled, settled
from .._tables.response.inferred import check_not_inferred


def read_labels(y: Any, marker: Any, classes: Any = None) -> tuple[Flags, Any]:
    """Which rows are labeled, and their labels. Text gets the spelling of a fit's `classes`."""
    labeled, labels = _unmarked(y, marker)
    if pd.api.types.infer_dtype(labels) != "string" or not len(labels):
        return labeled, labels
    codes, distinct = np.full(len(labeled), np.nan), np.unique(labels, return_inverse=True)
    codes[labeled] = distinct[1]
    is_declared = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    column = Column(codes, "factor" if is_declared else "text", tuple(distinct[0].tolist()))
    column = settled(column, "y") if classes is None else respelled(column, list(map(str, classes)))
    labeled = ~column.missing
    return labeled, np.array(column.levels, dtype=labels.dtype)[column.values[labeled].astype(int)]


def check_pairing(X: Any, y: Any, marker: Any) -> None:
    """Refuse a data frame whose rows are in another order than `y`, or that gives `y` away."""
    if not hasattr(X, "columns") or np.ndim(y) != 1 or len(y) != len(X):
        return
    table, labels = as_table(X, "X"), pd.Series(np.asarray(y, dtype=object), dtype=object)
    labeled = _unmarked(y, marker)[0]
    check_same_order(y, table, "`y`")
    check_not_among(labels.where(labeled).rename(getattr(y, "name", None)), table)
    check_not_inferred(table, np.flatnonzero(labeled), str(getattr(y, "name", "y")))


def _unmarked(y: Any, marker: Any) -> tuple[Flags, Any]:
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
    # The default is no sign that any row is unlabeled, and blanks are unlabeled anyway.
    is_named = not (pd.isna(marker) or marker in (-1, ""))
    if is_named and np.array_equal(_unmarked(y, None)[0], _unmarked(y, marker)[0]):
        warn_of_unused_marker(level_name(marker), classes.tolist(), "y")
    return classes, codes


def _means_unlabeled(label: Any, marker: Any) -> bool:
    """Among text labels, NumPy and CSV files turn the marker into text."""
    if isinstance(label, str):
        return not label.strip() or (marker is not None and label == str(marker))
    return marker is not pd.NA and bool(label == marker)
