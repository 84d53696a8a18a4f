"""The models that people would try instead, and the scores that all methods get."""

import warnings

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from threadpoolctl import threadpool_limits

from .protocol import Rows, draw_case, fit, scaled
from .runs import accuracy

_LEAST_PROBABILITY = 0.001  # or one vote of zero would give a forest an infinite loss


def score(method: str, rows: Rows, response: np.ndarray, given, new, shares=None) -> dict:
    """`given` and `new` are labels. `shares` are the new rows' probabilities."""
    found = {
        method: accuracy(given, rows.y[np.isnan(response)]),
        f"{method}, new": accuracy(new, rows.new_y),
    }
    figures = {} if shares is None else probability_scores(np.asarray(shares), rows.new_y)
    return found | {f"{method}, {name}": figure for name, figure in figures.items()}


def probability_scores(shares: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """AUC is the mean over classes, each against the rest. Calibration has ten equal bins."""
    shares = np.nan_to_num(shares, nan=1 / shares.shape[1])
    is_true = truth[:, None] == np.arange(shares.shape[1])
    sizes, rank_sums = is_true.sum(axis=0), (rankdata(shares, axis=0) * is_true).sum(axis=0)
    wins, pairs = rank_sums - sizes * (sizes + 1) / 2, sizes * (len(truth) - sizes)
    top, right = shares.max(axis=1), shares.argmax(axis=1) == truth
    gaps = np.bincount(np.minimum(top * 10, 9).astype(int), top - right)
    return {
        "AUC": float(np.mean(wins[pairs > 0] / pairs[pairs > 0])),
        "log loss": float(-np.log(np.maximum(shares[is_true], _LEAST_PROBABILITY)).mean()),
        "calibration error": float(np.abs(gaps).sum() / len(truth)),
    }


def measure_rivals(name: str, size: str, scheme: str, draw: int) -> dict[str, float]:
    """scikit-learn's models get the same columns, scaled in the same way."""
    rows, response = draw_case(name, size, scheme, draw)
    (x, new), known = scaled(rows), ~np.isnan(response)
    marked = np.where(known, rows.y, -1)
    supervised = {
        "Logistic regression": LogisticRegression(max_iter=1000),
        "Random forest": RandomForestClassifier(random_state=0),
        # Its usual leaves of 20 rows could not split few labels at all.
        "Gradient boosting": HistGradientBoostingClassifier(
            min_samples_leaf=3 if size == "few" else 5, max_bins=32, random_state=0
        ),
    }
    semi_supervised = {
        # On an SVM's probabilities, it does far worse with few labels.
        "Self-training": SelfTrainingClassifier(LogisticRegression(max_iter=1000)),
        "Label spreading": LabelSpreading("knn"),
    }
    found, both = {}, np.vstack([x[~known], new])
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        for method, model in (supervised | semi_supervised).items():
            used = known if method in supervised else slice(None)
            shares = model.fit(x[used], marked[used]).predict_proba(both)
            labels = np.split(shares.argmax(axis=1), [-len(new)])
            found |= score(method, rows, response, *labels, shares[-len(new) :])
    alone = fit(rows.x[known], response[known])
    labels = map(alone.predict, (rows.x[~known], rows.new_x))
    return found | score("SVM, scaled from labeled rows alone", rows, response, *labels)


def fit_catboost(x: pd.DataFrame, y: np.ndarray):
    """With its defaults, and its own handling of factors."""
    from catboost import CatBoostClassifier

    factors = list(x.select_dtypes("category"))
    quiet = {"verbose": False, "allow_writing_files": False}
    return CatBoostClassifier(cat_features=factors, thread_count=1, **quiet).fit(x, y)


def measure_catboost(name: str, size: str, scheme: str, draw: int) -> dict[str, float]:
    rows, response = draw_case(name, size, scheme, draw)
    known = ~np.isnan(response)
    model = fit_catboost(rows.x[known], rows.y[known])
    given, new = (model.predict_proba(x) for x in (rows.x[~known], rows.new_x))
    return score("CatBoost", rows, response, given.argmax(axis=1), new.argmax(axis=1), new)
