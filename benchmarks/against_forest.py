"""Default fits on all cores, against a forest that is fitted and then labels the other rows."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

from s4vm_formula import S4VM, s4vm

from .data import load
from .draws import draw_labeled
from .runs import hidden, random_for
from .timing import median_seconds

# Rows, columns, classes and labels.
MADE = (
    *((600, 20, 2, 20), (2500, 30, 2, 100), (2500, 64, 10, 100)),
    *((100_000, 20, 2, 100), (100_000, 30, 10, 100)),
)
REAL = "modeldata/credit_data", "optdigits10", "ggplot2/diamonds"


def made(n_rows: int, n_columns: int, n_classes: int) -> tuple[np.ndarray, np.ndarray]:
    shape = {"n_informative": n_columns // 2, "n_classes": n_classes}
    return make_classification(n_rows, n_columns, **shape, random_state=0)


def _fit(x, response: np.ndarray, **arguments) -> S4VM:
    with warnings.catch_warnings(action="ignore"):
        quiet = {"random_state": 0, "progress": False}
        return s4vm(x, response, type="C-classification", **quiet, **arguments)


def _times(x, y: np.ndarray, n_labeled: int) -> np.ndarray:
    """The forest's, ours, and ours with probabilities."""
    labeled = draw_labeled(y, n_labeled, "stratified", random_for("speed"))
    coded, forest = (
        pd.get_dummies(pd.DataFrame(x)).to_numpy(float),
        RandomForestClassifier(n_jobs=2),
    )
    others, ours = np.delete(coded, labeled, axis=0), partial(_fit, x, hidden(y, labeled))
    return median_seconds(
        lambda: forest.fit(coded[labeled], y[labeled]).predict(others),
        ours,
        partial(ours, probability=True),
    )


def default_fits(quick: bool) -> list[dict]:
    cases = [("made", *made(*shape), n_labeled) for *shape, n_labeled in MADE]
    cases += [(name, *load(name), 100) for name in REAL]
    rows, ratios = [], []
    for name, x, y, n_labeled in cases[: 1 if quick else None]:
        forest, ours, with_shares = _times(x, y, n_labeled)
        ratios.append(ours / forest)
        rows.append(
            {"Data": name, "Rows": f"{len(y):,}", "Columns": x.shape[1], "Classes": y.max() + 1}
            | {"Labels": n_labeled, "Forest": f"{forest:.2f} s", "s4vm": f"{ours:.2f} s"}
            | {"Ratio": f"{ratios[-1]:.2f}", "`probability=True`": f"x {with_shares / ours:.2f}"}
        )
    mean = np.exp(np.log(ratios[: len(MADE)]).mean())
    rows.insert(len(MADE), {"Data": "their geometric mean", "Ratio": f"{mean:.2f}"})
    return rows


def past_search_rows() -> str:
    x, y = made(2900, 30, 30)
    response = hidden(y, np.arange(300))
    within, past = median_seconds(*(partial(_fit, x[:n], response[:n]) for n in (2800, 2900)))
    return f"{past / within:.2f} times as long ({past:.2f} s, {within:.2f} s)"


def committee_against_svm() -> dict[str, str]:
    """The time with `predictor="committee"`, over that with "svm", on each of the made tables."""
    fits, answers = [], []
    for *shape, n_labeled in MADE:
        x, y = made(*shape)
        response = hidden(y, draw_labeled(y, n_labeled, "stratified", random_for("speed")))
        both = [partial(_fit, x, response, predictor=name) for name in ("committee", "svm")]
        fits.append(np.divide(*median_seconds(*both, repeats=3)))
        if len(y) == 100_000:
            predictions = (partial(fit().predict, x) for fit in both)
            answers.append(np.divide(*median_seconds(*predictions, repeats=3)))
    return {
        f'{work} with `predictor="committee"`, on the made tables above': (
            ", ".join(f"{ratio:.2f}" for ratio in ratios) + ' times as long as with "svm"'
        )
        for work, ratios in (("A fit", fits), ("`predict` of 100,000 rows", answers))
    }
