"""Advice as tables under the caller's index, and the way back from that index to the rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..._core.arrays import NO_ROWS, Ints
from ..._core.messages import listed, require, warn
from ..._fitting.advice import certainty_of, labels_to_check
from ..._fitting.fit import Fit
from ..._tables.training import Training
from .audit import Audit, Inferred, draw_audit, read_audit
from .unfamiliar import Familiarity, rows_to_ask


def table_of(training: Training, rows: Ints, **columns: Any) -> pd.DataFrame:
    """For some of the training rows."""
    index = training.rows.index.take(rows)
    _warn_if_shared(index, training.rows.index)
    return pd.DataFrame({**columns, "row": training.positions[rows]}, index)


def next_labels(training: Training, fit: Fit, n: int, exclude: Any) -> pd.DataFrame:
    rows, scores = rows_to_ask(training.rows, fit.options, n, _excluded(training, exclude))
    codes = fit.transduction[np.searchsorted(training.rows.unlabeled, rows)]
    return table_of(training, rows, label=training.response.decode(codes).array, score=scores)


def suspect_labels(training: Training, fit: Fit, n: int) -> pd.DataFrame:
    rows, others, scores = labels_to_check(training.rows, fit.options, n)
    label, suggested = map(training.response.decode, (training.rows.y[rows], others))
    return table_of(training, rows, label=label.array, suggested=suggested.array, score=scores)


def audit_rows(training: Training, n: int, seed: int | None) -> pd.DataFrame:
    unlabeled = training.rows.unlabeled
    return table_of(training, unlabeled[draw_audit(len(unlabeled), n, seed)])


def audit(training: Training, fit: Fit, labels: Any) -> Audit:
    rows = training.rows.unlabeled
    labels = pd.Series(labels) if isinstance(labels, Mapping) else labels
    if isinstance(labels, pd.DataFrame) and set(labels) == {"label", "score", "row"}:
        raise ValueError(
            "`labels` is a table of `next_labels`, whose rows are not random and so prove nothing. "
            "Draw them with `audit_rows`."
        )
    if isinstance(labels, pd.Series):
        keys, asked = training.rows.index.take(rows), labels.index
    elif isinstance(labels, pd.DataFrame) and {"row", "label"} <= set(labels):
        keys, asked = pd.Index(training.positions[rows]), pd.Index(labels["row"])
        labels = labels["label"]
    else:
        raise TypeError(
            "`labels` must be a Series with the index of `audit_rows`, or that table with a column "
            "`label`."
        )
    answers, levels = training.response.column_of(labels), training.response.levels
    unlabeled = training.unlabeled_index, training.unlabeled_complete
    places = _places(keys, asked)
    return read_audit(_inferred(training, fit), places, answers, levels, *unlabeled)


def label_table(training: Training, fit: Fit) -> pd.DataFrame:
    dataset, left_out = training.rows, training.left_out
    index, positions, codes = dataset.index, training.positions, dataset.y.copy()
    if left_out is not None:
        index, positions = index.append(left_out.index), np.r_[positions, left_out["row"]]
        codes = np.r_[codes, left_out["y"]]
    elif training.n_omitted or not training.unlabeled_complete.all():
        warn("The release that saved this model did not keep the rows that lack a predictor.")
    source, changed = 2 * np.isnan(codes), np.zeros(len(codes), bool)
    probability, unfamiliar = np.full((2, len(codes)), np.nan)
    if len(inferred := dataset.unlabeled):
        labels, plain, probability[inferred] = _inferred(training, fit)
        codes[inferred], source[inferred], changed[inferred] = labels, 1, labels != plain
        unfamiliar[inferred] = Familiarity.of(dataset, fit).scores()
    columns = {
        "label": training.response.decode(codes).array,
        "source": pd.Categorical.from_codes(source, pd.Index(["given", "inferred", "left out"])),
        "changed": changed,
        "probability": probability,
        "unfamiliar": unfamiliar,
        "row": positions,
    }
    _warn_if_shared(index, index)
    return pd.DataFrame(columns, index).iloc[np.argsort(positions, kind="stable")]


def _inferred(training: Training, fit: Fit) -> Inferred:
    certainty = fit.certainty
    if certainty is None:
        certainty = certainty_of(training.rows, fit.options, fit.transduction)
    return Inferred(fit.transduction, fit.baseline.transduction, certainty)


def _warn_if_shared(names: "pd.Index[Any]", index: "pd.Index[Any]") -> None:
    if not index.is_unique and len(shared := names[names.isin(index[index.duplicated()])]):
        warn(
            f"The index is not unique: {_shown(shared[:1])} names several rows. Use the column "
            "`row`, or give each row its own index, as pandas.concat(..., ignore_index=True) does."
        )


def _excluded(training: Training, exclude: Any) -> Ints:
    if exclude is None:
        return NO_ROWS
    if isinstance(exclude, pd.DataFrame):
        exclude = exclude.index
    index = training.rows.index
    is_one = not pd.api.types.is_list_like(exclude) or (
        index.nlevels > 1 and isinstance(exclude, tuple)
    )
    names = pd.Index([exclude] if is_one else list(exclude))
    require(names.inferred_type != "boolean", "exclude", "values of the index", list(names[:3]))
    others = training.unlabeled_index if training.left_out is None else training.left_out.index
    if len(unknown := names[~(names.isin(index) | names.isin(others))]):
        raise ValueError(f"`exclude` names a row that is not in the index: {_shown(unknown)}.")
    return np.flatnonzero(index.isin(names))


def _places(keys: "pd.Index[Any]", asked: "pd.Index[Any]") -> Ints:
    """Where each of the audited rows is among the `keys` of the inferred ones."""
    places = np.flatnonzero(keys.isin(asked))
    found = keys[places]
    if len(unknown := asked[~asked.isin(found)]):
        raise ValueError(
            "`labels` names a row that is not one of the unlabeled rows that got a label: "
            f"{_shown(unknown)}."
        )
    if not found.is_unique:
        raise ValueError(
            f"The index names several unlabeled rows {_shown(found[found.duplicated()][:1])}. Pass "
            "the table of `audit_rows` itself, with the answers in a column `label`."
        )
    if not asked.is_unique:
        raise ValueError(f"`labels` names a row twice: {_shown(asked[asked.duplicated()])}.")
    return places[found.get_indexer(asked)]


def _shown(names: "pd.Index[Any]") -> str:
    return listed([str(name) for name in names])
